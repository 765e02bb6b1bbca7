/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/replay/cluster.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

/* The node gets arrays of its own, with room for a job on each GPU if `runs_jobs`. */
static int clone_node(struct gc_node *node, const struct gc_node *idle, bool plain, bool runs_jobs)
{
    size_t holdings = runs_jobs ? (size_t)idle->gpu_count * (idle->socket_count + 2U) : 0;

    *node = *idle;
    node->gpus = calloc(idle->gpu_count + 1U, sizeof(*node->gpus));
    node->sockets = calloc(idle->socket_count, sizeof(*node->sockets));
    node->holdings = calloc(holdings + 1, sizeof(*node->holdings));
    if (!node->gpus || !node->sockets || !node->holdings)
        return -1;
    memcpy(node->gpus, idle->gpus, idle->gpu_count * sizeof(*node->gpus));
    memcpy(node->sockets, idle->sockets, idle->socket_count * sizeof(*node->sockets));
    if (plain)
        node->layout = NULL;
    gc_node_count_gpus(node);
    return 0;
}

static void free_nodes(struct gc_node *nodes, unsigned count)
{
    for (unsigned i = 0; nodes && i < count; i++) {
        free(nodes[i].gpus);
        free(nodes[i].sockets);
        free(nodes[i].holdings);
    }
    free(nodes);
}

static void withhold_other_types(struct gc_node *node, const char *const *types, const char *type)
{
    for (unsigned i = 0; type && i < node->gpu_count; i++)
        node->gpus[i].withheld |= !types || !types[i] || strcasecmp(types[i], type) != 0;
    gc_node_count_gpus(node);
}

static int open_reach(const struct gc_replay_cluster *cluster, struct gc_reach *reach,
                      const struct gc_replay_target *target, bool plain)
{
    const struct gc_history *history = cluster->history;

    reach->partition = calloc(3 * (size_t)cluster->words, sizeof(uint64_t));
    reach->supplies = calloc(history->kind_count + 1, sizeof(*reach->supplies));
    reach->idle = calloc(history->kind_count + 1, sizeof(*reach->idle));
    if (!reach->partition || !reach->supplies || !reach->idle)
        return -1;
    reach->nodes = reach->partition + cluster->words;
    reach->mixed = reach->nodes + cluster->words;
    for (unsigned k = 0; k < history->kind_count; k++) {
        if (clone_node(&reach->idle[k], history->kinds[k].node, plain, false))
            return -1;
        withhold_other_types(&reach->idle[k], history->kinds[k].types, target->type);
        reach->supplies[k].node = &reach->idle[k];
    }
    for (unsigned i = 0; i < history->node_count; i++) {
        unsigned kind = history->nodes[i].kind;
        uint64_t bit = UINT64_C(1) << (i % 64);

        if (target->nodes && !target->nodes[i])
            continue;
        reach->partition[i / 64] |= bit;
        if (!reach->idle[kind].free_gpus)
            continue;
        reach->nodes[i / 64] |= bit;
        reach->supplies[kind].count++;
        if (reach->idle[kind].free_gpus < reach->idle[kind].gpu_count)
            reach->mixed[i / 64] |= bit;
    }
    return 0;
}

int gc_replay_cluster_open(struct gc_replay_cluster *cluster, const struct gc_history *history,
                           bool plain)
{
    *cluster = (struct gc_replay_cluster){
        .history = history,
        .words = MAX(howmany(history->node_count, 64), 1),
        .nodes = calloc(history->node_count + 1, sizeof(*cluster->nodes)),
        .reaches = calloc(history->target_count + 1, sizeof(*cluster->reaches)),
        .index.node_count = history->node_count,
    };
    if (!cluster->nodes || !cluster->reaches)
        return -1;
    for (unsigned i = 0; i < history->node_count; i++) {
        struct gc_node *node = &cluster->nodes[i];

        if (clone_node(node, history->kinds[history->nodes[i].kind].node, plain, true) ||
            gc_index_update(&cluster->index, i, node))
            return -1;
        cluster->free_gpus += node->free_gpus;
    }
    for (unsigned t = 0; t < history->target_count; t++)
        if (open_reach(cluster, &cluster->reaches[t], &history->targets[t], plain))
            return -1;
    return 0;
}

void gc_replay_cluster_close(struct gc_replay_cluster *cluster)
{
    for (unsigned t = 0; cluster->reaches && t < cluster->history->target_count; t++) {
        free(cluster->reaches[t].partition);
        free(cluster->reaches[t].supplies);
        free_nodes(cluster->reaches[t].idle, cluster->history->kind_count);
    }
    free(cluster->reaches);
    free_nodes(cluster->nodes, cluster->history->node_count);
    gc_index_clear(&cluster->index);
}

const struct gc_node *gc_replay_cluster_view(struct gc_replay_cluster *cluster,
                                             const struct gc_reach *reach, unsigned number)
{
    const struct gc_node *idle;
    struct gc_node *view;

    if (!gc_bitmap_has(reach->mixed, number))
        return &cluster->nodes[number];
    idle = &reach->idle[cluster->history->nodes[number].kind];
    view = gc_node_copy(&cluster->view, &cluster->nodes[number]);
    for (unsigned i = 0; i < view->gpu_count; i++)
        view->gpus[i].withheld = idle->gpus[i].withheld;
    gc_node_count_gpus(view);
    return view;
}

static void hold(struct gc_node *node, const struct gc_share *share, enum gc_resource resource,
                 unsigned index, uint32_t amount)
{
    struct gc_holding *holding = &node->holdings[node->holding_count++];

    *holding = (struct gc_holding){share->job, share->end, amount, (uint16_t)index, resource};
    gc_node_take(node, holding);
}

/* Takes up to `cores` on the sockets that have a bit, and returns how many are still to find. */
static unsigned hold_cores(struct gc_node *node, const struct gc_share *share, uint64_t sockets,
                           unsigned cores)
{
    for (unsigned s = 0; cores && s < node->socket_count; s++) {
        unsigned taken = sockets >> s & 1 ? MIN(cores, node->sockets[s].idle) : 0;

        if (taken)
            hold(node, share, GC_HOLDS_CORES, s, taken);
        cores -= taken;
    }
    return cores;
}

int gc_replay_cluster_take(struct gc_replay_cluster *cluster, unsigned number,
                           const struct gc_share *share, bool *remote)
{
    struct gc_node *node = &cluster->nodes[number];
    uint64_t sockets = 0;
    unsigned missing;

    for (unsigned i = 0; i < node->gpu_count; i++) {
        if (!gc_set_has(&share->gpus, i))
            continue;
        hold(node, share, GC_HOLDS_GPU, i, 1);
        sockets |= node->gpus[i].sockets ? node->gpus[i].sockets : UINT64_MAX;
        cluster->free_gpus--;
    }
    missing = hold_cores(node, share, sockets, share->cores);
    *remote = missing;
    hold_cores(node, share, ~sockets, missing);
    if (share->memory)
        hold(node, share, GC_HOLDS_MEMORY, 0, share->memory);
    gc_node_set_ends(node);
    return gc_index_update(&cluster->index, number, node);
}

int gc_replay_cluster_release(struct gc_replay_cluster *cluster, unsigned number, uint32_t job)
{
    struct gc_node *node = &cluster->nodes[number];
    unsigned kept = 0;

    for (unsigned h = 0; h < node->holding_count; h++) {
        const struct gc_holding *holding = &node->holdings[h];

        if (holding->job == job) {
            cluster->free_gpus += holding->resource == GC_HOLDS_GPU;
            gc_node_release(node, holding);
        } else {
            node->holdings[kept++] = *holding;
        }
    }
    node->holding_count = kept;
    return gc_index_update(&cluster->index, number, node);
}
