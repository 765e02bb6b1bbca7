/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/place/choice.h"

#include <string.h>
#include <sys/param.h>

#define NEVER UINT32_MAX

/* Jobs with one time limit that start moments apart must count as ending together. */
enum {
    DELAY_LEAST_STEP = 60
};

/* When all the GPUs of each chunk of a domain are free: 0 if they are now. */
struct whole_times {
    uint32_t *level[GC_MAX_SIZES];
    uint32_t all[2 * GC_MAX_DEVICES];
};

/* NOLINTBEGIN(clang-analyzer-core.*): it does not know that each size divides the next. */
static void find_whole_times(struct whole_times *times, const struct gc_node *node,
                             const struct gc_domain *domain)
{
    const struct gc_tree *tree = domain->tree;
    const uint16_t *index = domain->at, *last = index + tree->positions;
    uint32_t *next = times->level[0] = times->all;

    while (index < last) {
        uint32_t whole_at = 0;

        for (unsigned left = tree->size[0]; left; left--, index++) {
            const struct gc_gpu *gpu = *index == GC_NO_GPU ? NULL : &node->gpus[*index];

            if (gpu && !gc_gpu_is_free(gpu))
                whole_at = MAX(whole_at, gpu->withheld ? NEVER : MAX(gpu->end, 1));
        }
        *next++ = whole_at;
    }
    for (unsigned level = 1; level < tree->levels; level++) {
        const uint32_t *part = times->level[level - 1];

        times->level[level] = next;
        while (part < times->level[level]) {
            uint32_t whole_at = 0;

            for (unsigned size = 0; size < tree->size[level]; size += tree->size[level - 1], part++)
                whole_at = MAX(whole_at, *part);
            *next++ = whole_at;
        }
    }
}

uint64_t gc_chunk_delay(const struct gc_chunk_need *need, unsigned size, uint32_t whole_at)
{
    uint32_t from = MAX(whole_at, need->start);
    uint32_t step = MAX((need->end - need->start) / GC_DELAY_STEPS, DELAY_LEAST_STEP);

    return whole_at && need->end > from ? (uint64_t)size * ((need->end - from) / step) : 0;
}

/* Lists the chunk's free GPUs, in whole chunks of the smallest size unless the job takes `all`. */
static unsigned list_free(const struct gc_domain *domain, const struct whole_times *times,
                          unsigned first, unsigned span, bool all, uint16_t *gpus)
{
    unsigned unit = domain->tree->size[0], listed = 0;
    const uint32_t *whole_at = times->level[0] + first / unit;

    for (unsigned position = first; position < first + span; position += unit) {
        if (*whole_at++ || (!all && gc_tree_gpus_in(domain->tree, position, unit) < unit))
            continue;
        for (unsigned i = position; i < position + unit; i++)
            if (domain->at[i] != GC_NO_GPU)
                gpus[listed++] = domain->at[i];
    }
    return listed;
}

/* NOLINTEND(clang-analyzer-core.*) */

/* Keeps the job's count of GPUs from each socket that has so many, and returns how many are left.
 */
static unsigned keep_by_socket(const struct gc_node *node, const struct gc_chunk_need *need,
                               uint16_t *gpus, unsigned count)
{
    unsigned vacant[GC_MAX_SOCKETS] = {0}, taken[GC_MAX_SOCKETS] = {0}, kept = 0;

    for (unsigned i = 0; i < count; i++)
        if (node->gpus[gpus[i]].sockets)
            vacant[__builtin_ctzll(node->gpus[gpus[i]].sockets)]++;
    for (unsigned i = 0; i < count; i++) {
        uint64_t sockets = node->gpus[gpus[i]].sockets;
        int socket = sockets ? __builtin_ctzll(sockets) : 0;

        if (!sockets || (vacant[socket] >= need->per_socket && taken[socket]++ < need->per_socket))
            gpus[kept++] = gpus[i];
    }
    return kept;
}

/* Lists each free GPU of the chunk that the job could use. */
static unsigned list_each_free(const struct gc_node *node, const struct gc_chunk_need *need,
                               const uint16_t *chunk, unsigned span, uint16_t *gpus)
{
    unsigned listed = 0;

    for (const uint16_t *at = chunk; at < chunk + span; at++)
        if (*at != GC_NO_GPU && gc_gpu_is_free(&node->gpus[*at]) &&
            (!need->bound_cores || gc_node_idle_cores(node, node->gpus[*at].sockets)))
            gpus[listed++] = *at;
    return need->sockets ? keep_by_socket(node, need, gpus, listed) : listed;
}

/* GPUs with no Cores are on every socket, and so suit any count. */
bool gc_has_counts_by_socket(const struct gc_node *node, const struct gc_chunk_need *need,
                             const uint16_t *gpus, unsigned count)
{
    unsigned on_socket[GC_MAX_SOCKETS] = {0}, anywhere = 0, served = 0;

    for (unsigned i = 0; need->sockets && i < count; i++) {
        uint64_t sockets = node->gpus[gpus[i]].sockets;

        if (sockets)
            served += ++on_socket[__builtin_ctzll(sockets)] == need->per_socket;
        else
            served += ++anywhere % need->per_socket == 0;
    }
    return served >= need->sockets;
}

/* Sets the sockets that the GPUs are on, and returns whether the job may run there. */
static bool suits_sockets(const struct gc_node *node, const struct gc_chunk_need *need,
                          const uint16_t *gpus, uint64_t *sockets)
{
    bool anywhere = false;

    *sockets = 0;
    for (unsigned i = 0; i < need->gpus; i++) {
        uint64_t own = node->gpus[gpus[i]].sockets;

        if (need->bound_cores && !gc_node_idle_cores(node, own))
            return false;
        anywhere |= !own;
        *sockets |= own;
    }
    if (anywhere)
        *sockets = 0;
    for (unsigned i = 0; i < need->passed_count; i++)
        if (need->passed_sockets[i] == *sockets)
            return false;
    if (need->bound_cores && gc_node_idle_cores(node, *sockets) < need->bound_cores)
        return false;
    return !need->sockets || gc_has_counts_by_socket(node, need, gpus, need->gpus);
}

/*
 * Judges the chunks above `level` that hold the position. Returns what `broken` would be without
 * the top level: with empty positions, the parts of an idle domain are not all alike.
 */
static unsigned weigh_enclosing(const struct gc_tree *tree, const struct whole_times *times,
                                const struct gc_chunk_need *need, unsigned level, unsigned position,
                                struct gc_fit *fit)
{
    unsigned below_top = fit->broken;

    while (++level < tree->levels) {
        unsigned chunk = position / tree->size[level];
        unsigned size = gc_tree_whole(tree, level, chunk * tree->size[level]);
        uint32_t whole_at = times->level[level][chunk];

        below_top = fit->broken;
        if (!size)
            continue;
        if (!whole_at)
            fit->broken = (uint16_t)size;
        fit->delay += gc_chunk_delay(need, size, whole_at);
    }
    return below_top;
}

/* Takes the GPUs from one chunk that is `spread` levels above the smallest that holds them. */
static bool choose_in_level(const struct gc_node *node, const struct gc_domain *domain,
                            const struct gc_chunk_need *need, const struct whole_times *times,
                            unsigned spread, struct gc_choice *choice)
{
    const struct gc_tree *tree = domain->tree;
    unsigned level = gc_tree_level(tree, need->gpus) + spread, span = tree->size[level],
             least_part = 0;
    const uint32_t *whole_at = times->level[level];
    uint16_t gpus[GC_MAX_DEVICES];

    choice->count = 0;
    for (unsigned first = 0; first < tree->positions; first += span, whole_at++) {
        struct gc_fit fit = {.spread = (uint8_t)spread};
        unsigned room, part;
        uint64_t sockets;
        int order;

        if (*whole_at && need->gpus == span)
            continue;
        if (tree->prefers)
            room = list_each_free(node, need, domain->at + first, span, gpus);
        else
            room = list_free(domain, times, first, span, need->gpus == tree->gpus, gpus);
        if (room < need->gpus || !suits_sockets(node, need, gpus, &sockets))
            continue;
        fit.remote = gc_node_idle_cores(node, sockets) < need->cores;
        fit.broken = (uint16_t)room;
        part = weigh_enclosing(tree, times, need, level, first, &fit);
        if (tree->prefers ? spread : *whole_at)
            fit.broken = (uint16_t)(tree->positions + room);
        order = choice->count ? gc_fit_compare(&fit, &choice->fit) : -1;
        if (order > 0 || (!order && part >= least_part))
            continue;
        least_part = part;
        choice->fit = fit;
        choice->sockets = sockets;
        choice->count = need->gpus;
        memcpy(choice->gpus, gpus, need->gpus * sizeof(*gpus));
    }
    return choice->count;
}

bool gc_choose_chunk(const struct gc_node *node, const struct gc_domain *domain,
                     const struct gc_chunk_need *need, struct gc_choice *choice)
{
    const struct gc_tree *tree = domain->tree;
    unsigned levels = tree->prefers ? tree->levels - gc_tree_level(tree, need->gpus) : 1;
    struct whole_times times;

    find_whole_times(&times, node, domain);
    for (unsigned spread = 0; spread < levels; spread++)
        if (choose_in_level(node, domain, need, &times, spread, choice))
            return true;
    return false;
}

void gc_choose_closer(const struct gc_node *node, struct gc_set *gpus)
{
    struct gc_chunk_need need = {.gpus = gc_set_count(gpus)};
    struct gc_set positions;
    struct gc_choice choice;

    for (unsigned d = 0; need.gpus && d < node->layout->count; d++) {
        const struct gc_domain *domain = &node->layout->domains[d];

        gc_domain_positions(domain, gpus, &positions);
        if (gc_set_count(&positions) != need.gpus || gc_tree_allows(domain->tree, &positions) ||
            !gc_choose_chunk(node, domain, &need, &choice))
            continue;
        *gpus = (struct gc_set){0};
        for (unsigned i = 0; i < choice.count; i++)
            gc_set_add(gpus, choice.gpus[i]);
    }
}
