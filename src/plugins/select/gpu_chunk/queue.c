/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/queue.h"

enum {
    SPARE_NODES = 3,
    WIDENING = 8,
};

static bool precedes(const struct gc_queued *a, const struct gc_queued *b)
{
    if (a->cost != b->cost)
        return a->cost < b->cost;
    if (a->weight != b->weight)
        return a->weight < b->weight;
    return a->fit != b->fit ? a->fit < b->fit : a->site < b->site;
}

static void sift_down(struct gc_queued *heap, unsigned count, unsigned at)
{
    struct gc_queued moving = heap[at];

    for (unsigned child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && precedes(&heap[child + 1], &heap[child]))
            child++;
        if (!precedes(&heap[child], &moving))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static uint64_t weight_of(const struct gc_round *round, const node_record_t *node)
{
    /* The scheduler has just set this. cons_tres uses the low byte for its own ends. */
    if (round->search->call->mode == SELECT_MODE_RUN_NOW)
        return node->sched_weight >> 8;
    return (uint64_t)gc_node_is_asleep(node) << 32 | node->weight;
}

void gc_queue_open(struct gc_queue *queue, const struct gc_round *round)
{
    const struct gc_search *search = round->search;
    struct gc_cost_memo memo = {0};

    *queue = (struct gc_queue){
        .round = round,
        .waiting = xcalloc_nz(search->site_count + 1, sizeof(*queue->waiting)),
    };
    for (unsigned i = 0; i < search->site_count; i++) {
        const struct gc_site *site = &search->sites[i];
        uint64_t cost = gc_offer_cost(round, site, &memo);

        if (cost != GC_COST_NEVER)
            queue->waiting[queue->waiting_count++] = (struct gc_queued){
                .cost = gc_search_requires(search, site) ? 0 : cost + 1,
                .weight = weight_of(round, site->node),
                .site = site,
            };
    }
    queue->fit = gc_fit_nodes(round, queue->waiting, queue->waiting_count);
    for (unsigned i = queue->waiting_count / 2; i--;)
        sift_down(queue->waiting, queue->waiting_count, i);
}

void gc_queue_close(struct gc_queue *queue)
{
    xfree(queue->waiting);
    xfree(queue->offers);
}

bool gc_queue_suffices(const struct gc_queue *queue)
{
    return queue->count + queue->waiting_count >= gc_round_nodes(queue->round);
}

static void admit_next(struct gc_queue *queue)
{
    const struct gc_site *site = queue->waiting[0].site;

    queue->waiting[0] = queue->waiting[--queue->waiting_count];
    sift_down(queue->waiting, queue->waiting_count, 0);
    if (!(queue->count & (queue->count - 1)))
        xrealloc_nz(queue->offers, 2 * MAX(queue->count, 1) * sizeof(*queue->offers));
    gc_offer_make(queue->round, site, &queue->offers[queue->count++]);
}

void gc_queue_admit(struct gc_queue *queue, unsigned count)
{
    uint64_t last_cost = 0;

    while (queue->waiting_count && (queue->count < count || !queue->waiting[0].cost ||
                                    (queue->fit.is_rough && queue->waiting[0].cost == last_cost))) {
        last_cost = queue->waiting[0].cost;
        admit_next(queue);
    }
}

void gc_queue_start(struct gc_queue *queue)
{
    /* Some releases of cons_tres see all nodes as equally loaded once a job asks for GPUs. */
    unsigned spare = gc_compat_least_loaded(queue->round->search->call->job) ? 0 : SPARE_NODES;

    if (!queue->fit.leading)
        gc_queue_admit(queue, gc_round_preferred_nodes(queue->round) + spare);
    while (queue->count < queue->fit.leading)
        admit_next(queue);
}

bool gc_queue_widen(struct gc_queue *queue)
{
    unsigned all = queue->count + queue->waiting_count, next = MAX(queue->count, 1) * WIDENING;

    if (!queue->waiting_count)
        return false;
    /* So that a search that fails throughout costs little more than one look at every node. */
    gc_queue_admit(queue, next > all / 4 ? all : next);
    return true;
}

uint32_t gc_queue_next_level(const struct gc_queue *queue)
{
    return queue->waiting_count ? gc_cost_level(MAX(queue->waiting[0].cost, 1) - 1)
                                : GC_PRICE_NEVER;
}
