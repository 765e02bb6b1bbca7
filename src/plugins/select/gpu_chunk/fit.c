/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/fit.h"

#include "plugins/select/gpu_chunk/topology.h"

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

/* The leaf with the fewest nodes of this weight that holds the job, or 0. `sizes` starts as zeros.
 */
static unsigned tightest_leaf(const struct gc_queued *nodes, unsigned count, uint64_t weight,
                              unsigned needed, unsigned *sizes)
{
    unsigned best = 0;

    for (unsigned i = 0; i < count; i++)
        if (nodes[i].weight == weight && !(nodes[i].fit & FIT_LACKS_CPUS))
            sizes[gc_topology_leaf(nodes[i].site->node)]++;
    for (unsigned leaf = gc_topology_leaf_count(); leaf && !sizes[0]; leaf--)
        if (sizes[leaf] >= needed && (!best || sizes[leaf] <= sizes[best]))
            best = leaf;
    return best;
}

/*
 * In a tree, cons_tres takes the lightest nodes, from the tightest leaf that holds the job. Returns
 * how many nodes lead, up to the last of that leaf; or 0. On entry `fit` is idle CPUs.
 */
static unsigned fit_leaf(struct gc_queued *nodes, unsigned count, unsigned needed)
{
    unsigned *sizes = xcalloc(gc_topology_leaf_count() + 1, sizeof(*sizes));
    unsigned leaf, leading = 0;
    uint64_t weight = UINT64_MAX;

    for (unsigned i = 0; i < count; i++)
        if (!(nodes[i].fit & FIT_LACKS_CPUS))
            weight = MIN(weight, nodes[i].weight);
    leaf = tightest_leaf(nodes, count, weight, needed, sizes);
    xfree(sizes);
    for (unsigned i = 0; leaf && i < count; i++) {
        nodes[i].fit = gc_topology_leaf(nodes[i].site->node) != leaf;
        leading += nodes[i].weight < weight || (nodes[i].weight == weight && !nodes[i].fit);
    }
    return leading;
}

static void fit_cpus(const struct gc_round *round, struct gc_queued *nodes, unsigned count,
                     bool least_loaded)
{
    unsigned cpus = gc_round_cpus(round);

    for (unsigned i = 0; i < count; i++) {
        const node_record_t *node = nodes[i].site->node;
        uint64_t idle = round->stage == GC_STAGE_EVER
                            ? node->cpus
                            : MIN(gc_cores_idle_cpus(&round->search->cores, node), UINT16_MAX);

        if (idle < cpus)
            nodes[i].fit = FIT_LACKS_CPUS | (UINT16_MAX - idle);
        else
            nodes[i].fit = least_loaded ? UINT32_MAX - (idle << 16) / MAX(node->cpus, 1) : idle;
    }
}

static bool has_own_order(const job_record_t *job)
{
    return job->details->contiguous || (job->bit_flags & SPREAD_JOB) ||
           gc_compat_has_size_list(job) ||
           (job->details->min_cpus == 1 &&
            xstrcasestr(slurm_conf.sched_params, "pack_serial_at_end"));
}

struct gc_fit gc_fit_nodes(const struct gc_round *round, struct gc_queued *nodes, unsigned count)
{
    const job_record_t *job = round->search->call->job;
    bool least_loaded = gc_compat_least_loaded(job), own_order = has_own_order(job);
    struct gc_fit fit = {
        .is_rough = round->stage != GC_STAGE_EVER && (own_order || gc_topology_matters()),
    };

    fit_cpus(round, nodes, count, least_loaded);
    if (least_loaded)
        return fit;
    if (gc_compat_takes_first_node(job, round->search->call->max_nodes)) {
        for (unsigned i = 0; i < count; i++)
            nodes[i].fit &= FIT_LACKS_CPUS;
        return (struct gc_fit){0};
    }
    if (round->stage == GC_STAGE_NOW && !own_order && !job->details->req_node_bitmap &&
        gc_topology_leaf_count())
        fit.leading = fit_leaf(nodes, count, gc_round_preferred_nodes(round));
    if (!fit.leading)
        fit_runs(nodes, count, gc_round_nodes(round));
    return fit;
}
