/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/queue.h"

#include "plugins/select/gpu_chunk/lifecycle.h"

enum {
    SPARE_NODES = 3,
    WIDENING = 8,
};

/* Compared in this order; lower is better. */
struct gc_queued {
    uint64_t cost; /* 0 for a node that the job requires, and one more than its cost for others */
    uint64_t weight;
    uint64_t fit;
    const struct gc_site *site;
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

static bool continues_run(const struct gc_queued *previous, const struct gc_queued *next)
{
    return next->site->node->index == previous->site->node->index + 1 &&
           next->cost == previous->cost && next->weight == previous->weight;
}

#define FIT_LACKS_CPUS (UINT64_C(1) << 63)
#define FIT_SHORT_RUN (UINT64_C(1) << 62)

/*
 * cons_tres takes the tightest run of neighbouring nodes that holds the job, or else the longest
 * runs; and for a job on one node, the tightest node of that run. On entry `fit` is idle CPUs.
 */
static void fit_runs(struct gc_queued *nodes, unsigned count, unsigned needed)
{
    for (unsigned first = 0, end; first < count; first = end) {
        uint64_t cpus = nodes[first].fit;

        end = first + 1;
        if (cpus & FIT_LACKS_CPUS)
            continue;
        while (end < count && !(nodes[end].fit & FIT_LACKS_CPUS) &&
               continues_run(&nodes[end - 1], &nodes[end]))
            cpus += nodes[end++].fit;
        for (unsigned i = first; i < end; i++)
            nodes[i].fit = end - first < needed ? FIT_SHORT_RUN | (UINT32_MAX - (end - first))
                                                : cpus << 16 | (needed == 1 ? nodes[i].fit : 0);
    }
}

static void fit_cpus(struct gc_queue *queue)
{
    const struct gc_round *round = queue->round;
    bool least_loaded = gc_compat_least_loaded(round->search->call->job);
    unsigned cpus = gc_round_cpus(round);

    for (unsigned i = 0; i < queue->waiting_count; i++) {
        struct gc_queued *queued = &queue->waiting[i];
        const node_record_t *node = queued->site->node;
        uint64_t idle = round->stage == GC_STAGE_EVER
                            ? node->cpus
                            : MIN(gc_cores_idle_cpus(&round->search->cores, node), UINT16_MAX);

        if (idle < cpus)
            queued->fit = FIT_LACKS_CPUS | (UINT16_MAX - idle);
        else
            queued->fit = least_loaded ? UINT32_MAX - (idle << 16) / MAX(node->cpus, 1) : idle;
    }
    if (!least_loaded)
        fit_runs(queue->waiting, queue->waiting_count, gc_round_nodes(round));
}

static bool order_is_slurms_alone(const struct gc_round *round)
{
    const job_record_t *job = round->search->call->job;

    if (round->stage == GC_STAGE_EVER)
        return false;
    return gc_lifecycle_has_topology() || job->details->contiguous ||
           (job->bit_flags & SPREAD_JOB) || gc_compat_has_size_list(job) ||
           (job->details->min_cpus == 1 &&
            xstrcasestr(slurm_conf.sched_params, "pack_serial_at_end"));
}

void gc_queue_open(struct gc_queue *queue, const struct gc_round *round)
{
    const struct gc_search *search = round->search;
    struct gc_cost_memo memo = {0};

    *queue = (struct gc_queue){
        .round = round,
        .waiting = xcalloc_nz(search->site_count + 1, sizeof(*queue->waiting)),
        .keeps_ties = order_is_slurms_alone(round),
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
    fit_cpus(queue);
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

void gc_queue_admit(struct gc_queue *queue, unsigned count)
{
    uint64_t last_cost = 0;

    while (queue->waiting_count && (queue->count < count || !queue->waiting[0].cost ||
                                    (queue->keeps_ties && queue->waiting[0].cost == last_cost))) {
        const struct gc_site *site = queue->waiting[0].site;

        last_cost = queue->waiting[0].cost;
        queue->waiting[0] = queue->waiting[--queue->waiting_count];
        sift_down(queue->waiting, queue->waiting_count, 0);
        if (!(queue->count & (queue->count - 1)))
            xrealloc_nz(queue->offers, 2 * MAX(queue->count, 1) * sizeof(*queue->offers));
        gc_offer_make(queue->round, site, &queue->offers[queue->count++]);
    }
}

void gc_queue_start(struct gc_queue *queue)
{
    /* Some releases of cons_tres see all nodes as equally loaded once a job asks for GPUs. */
    unsigned spare = gc_compat_least_loaded(queue->round->search->call->job) ? 0 : SPARE_NODES;

    gc_queue_admit(queue, gc_round_preferred_nodes(queue->round) + spare);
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
