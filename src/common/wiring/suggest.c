/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/wiring/suggest.h"

#include <stdlib.h>
#include <string.h>

#include "common/chunk/tree.h"
#include "common/wiring/pairing.h"
#include "common/wiring/search.h"

struct plan {
    struct gc_levels levels;
    struct gc_numbers order;
    int64_t damage;
};

struct choice {
    const struct gc_wiring *wiring;
    const struct gc_groups *groups;
    unsigned chains; /* that share the effort */
    struct plan best;
};

/* Orders the devices, and gives up the smallest size that stays unsound until none does. */
static int settle(const struct choice *choice, struct plan *plan)
{
    struct gc_levels *levels = &plan->levels;

    for (long effort = GC_SEARCH_EFFORT / choice->chains;; effort /= 2) {
        unsigned level = 0;

        if (gc_search_order(choice->wiring, levels, effort, &plan->order))
            return -1;
        while (level < levels->count &&
               gc_groups_find_unsound(choice->groups, plan->order.value, levels->size[level]) < 0)
            level++;
        if (level == levels->count)
            return 0;
        levels->count--;
        memmove(levels->size + level, levels->size + level + 1,
                (levels->count - level) * sizeof(levels->size[0]));
    }
}

/* Chains come with the smaller sizes first, which so win a tie. */
static int try_chain(struct choice *choice, const struct gc_levels *levels)
{
    struct plan plan = {.levels = *levels}, *best = &choice->best;

    if (best->order.count && levels->count < best->levels.count + !best->damage)
        return 0;
    if (settle(choice, &plan))
        return -1;
    for (unsigned level = 0; level < plan.levels.count; level++)
        plan.damage += gc_groups_damage(choice->groups, plan.order.value, plan.levels.size[level]);
    if (!best->order.count || plan.levels.count > best->levels.count ||
        (plan.levels.count == best->levels.count && plan.damage < best->damage))
        *best = plan;
    return 0;
}

static int count_chain(struct choice *choice, const struct gc_levels *levels)
{
    (void)levels;
    choice->chains++;
    return 0;
}

static bool is_prime(unsigned number)
{
    for (unsigned factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0)
            return false;
    return true;
}

/* Visits each way from `size` to the whole domain in prime steps, less the hopeless sizes. */
static int each_chain(struct choice *choice, struct gc_levels levels, unsigned size,
                      int (*visit)(struct choice *, const struct gc_levels *))
{
    unsigned left = choice->wiring->count / size;

    if (left == 1)
        return visit(choice, &levels);
    if (size > 1 && gc_groups_allow(choice->groups, size))
        levels.size[levels.count++] = size;
    for (unsigned step = 2; step <= left; step++)
        if (left % step == 0 && is_prime(step) && each_chain(choice, levels, size * step, visit))
            return -1;
    return 0;
}

static int write_out(struct gc_suggestion *suggestion, const struct plan *plan)
{
    struct gc_numbers *sizes = &suggestion->sizes;
    struct gc_tree *tree;

    *sizes = (struct gc_numbers){1, {1}};
    for (unsigned level = 0; level < plan->levels.count; level++)
        sizes->value[sizes->count++] = (uint16_t)plan->levels.size[level];
    if (plan->order.count > 1)
        sizes->value[sizes->count++] = (uint16_t)plan->order.count;
    suggestion->order = plan->order;
    suggestion->reordered = false;
    for (unsigned i = 0; i < plan->order.count; i++)
        suggestion->reordered |= plan->order.value[i] != i;
    suggestion->round_up = false;
    tree = gc_tree_create(&(struct gc_settings){.sizes = *sizes, .order = plan->order},
                          gc_numbers_devices(&plan->order));
    if (!tree)
        return -1;
    suggestion->whole_sizes = gc_tree_sizes(tree, suggestion->whole_size);
    free(tree);
    return 0;
}

/* Whether jobs for 2 and for 4 GPUs get a chunk, as far as there are so many. */
static bool serves_usual_jobs(const struct gc_suggestion *suggestion, unsigned devices)
{
    unsigned served = 0;

    for (unsigned i = 0; i < suggestion->whole_sizes; i++)
        served += suggestion->whole_size[i] == 2 || suggestion->whole_size[i] == 4;
    return served == (unsigned)(devices >= 2) + (devices >= 4);
}

/*
 * Whether a size such as 3 or 5 is that of the hardware's own groups, and so is worth keeping. It
 * is not if the hardware also has pairs that the sizes pass over, since rounding would split those.
 */
static bool follows_odd_groups(const struct choice *choice)
{
    const struct gc_levels *levels = &choice->best.levels;

    if (levels->count && levels->size[0] != 2 && gc_groups_devices_in(choice->groups, 2))
        return false;
    for (const unsigned *size = levels->size; size < levels->size + levels->count; size++)
        if ((*size & (*size - 1)) &&
            gc_groups_devices_in(choice->groups, *size) == choice->wiring->count)
            return true;
    return false;
}

/* Replaces the suggestion with one of the sizes 1,2,4,... if that serves more jobs. */
static int try_empty_positions(const struct choice *choice, struct gc_suggestion *suggestion)
{
    bool serves = serves_usual_jobs(suggestion, choice->wiring->count);
    struct gc_suggestion paired;
    struct plan plan = {0};

    if (!gc_groups_uneven(choice->groups) && (serves || follows_odd_groups(choice)))
        return 0;
    if (gc_pairing_order(choice->wiring, choice->groups, &plan.order))
        return -1;
    if (!plan.order.count)
        return 0;
    for (unsigned size = 2; size < plan.order.count; size *= 2)
        plan.levels.size[plan.levels.count++] = size;
    if (write_out(&paired, &plan))
        return -1;
    if (!serves || paired.whole_sizes > suggestion->whole_sizes)
        *suggestion = paired;
    return 0;
}

int gc_suggest(struct gc_suggestion *suggestion, const struct gc_wiring *wiring,
               struct gc_error *err)
{
    struct gc_groups *groups = gc_groups_create(wiring);
    struct choice choice = {.wiring = wiring, .groups = groups};
    const struct gc_levels none = {0};
    bool failed = !groups || each_chain(&choice, none, 1, count_chain) ||
                  each_chain(&choice, none, 1, try_chain) || write_out(suggestion, &choice.best) ||
                  try_empty_positions(&choice, suggestion);

    free(groups);
    if (failed)
        return gc_fail(err, "out of memory");
    suggestion->round_up = !serves_usual_jobs(suggestion, wiring->count);
    return 0;
}
