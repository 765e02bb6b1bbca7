/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/replay/demand.h"

#include <sys/param.h>

#include "common/place/advice.h"

/* What Slurm plans with for a job that has no time limit. */
enum {
    YEAR = 365 * 24 * 3600
};

struct gc_query gc_demand_query(const struct gc_demand *demand, struct gc_request *request,
                                uint32_t now)
{
    request->want_count = 1;
    request->wants[0].per_node = demand->gpus;
    request->min_nodes = request->max_nodes = request->asked_nodes = demand->nodes;
    request->cpus_per_task = demand->cpus;
    request->memory_per_node = demand->memory;
    request->seconds = demand->seconds;
    return gc_query_make(request, (struct gc_split){0}, now);
}

static struct gc_demand spread(const struct gc_replay_job *job, uint32_t nodes)
{
    return (struct gc_demand){
        .nodes = nodes,
        .gpus = (uint32_t)howmany((uint64_t)job->gpus, nodes),
        .cpus = MAX((uint32_t)howmany((uint64_t)job->cpus, nodes), 1),
        .memory = (uint32_t)howmany((uint64_t)job->memory, nodes),
        .seconds = job->limit ? job->limit : YEAR,
        .target = job->target,
    };
}

static struct gc_stock stock_of(const struct gc_replay_cluster *cluster, uint32_t target)
{
    return (struct gc_stock){.supplies = cluster->reaches[target].supplies,
                             .count = cluster->history->kind_count};
}

static bool runs(const struct gc_stock *stock, const struct gc_demand *demand)
{
    struct gc_request request = {0};
    struct gc_query query = gc_demand_query(demand, &request, 0);

    return gc_supplies_serving(stock->supplies, stock->count, &query) >= demand->nodes;
}

/* The nodes over which chunks would split the total, or 0 if they would not. */
static uint32_t split_nodes(const struct gc_stock *stock, const struct gc_replay_job *job)
{
    struct gc_request request = {.cpus = job->cpus};
    struct gc_split split;

    gc_request_add(&request, &(struct gc_want){.total = job->gpus});
    gc_request_complete(&request);
    return gc_chunks_serve(stock, &request, &split) ? split.nodes : 0;
}

struct gc_demand gc_demand_of(const struct gc_replay_cluster *cluster,
                              const struct gc_replay_job *job)
{
    struct gc_stock stock = stock_of(cluster, job->target);
    uint32_t largest = 1, nodes;
    bool chunked = false;
    struct gc_demand demand;

    for (unsigned k = 0; k < stock.count; k++) {
        if (!stock.supplies[k].count)
            continue;
        largest = MAX(largest, stock.supplies[k].node->free_gpus);
        chunked |= stock.supplies[k].node->layout != NULL;
    }
    nodes = job->nodes ? job->nodes : (job->gpus - 1) / largest + 1;
    demand = spread(job, nodes);
    if ((!chunked || job->gpus % nodes == 0) && runs(&stock, &demand))
        return demand;

    /* A job that had unequal counts on its nodes can only have asked for a total. */
    if (chunked && (!job->nodes || job->gpus % nodes) && (nodes = split_nodes(&stock, job))) {
        struct gc_demand even = spread(job, nodes);

        if (runs(&stock, &even))
            return even;
    }
    demand.refused = chunked;
    for (; chunked && demand.gpus <= largest; demand.gpus++)
        if (runs(&stock, &demand))
            return demand;
    demand.nodes = 0;
    return demand;
}

uint64_t gc_demand_granted(const struct gc_replay_cluster *cluster, const struct gc_demand *demand)
{
    struct gc_stock stock = stock_of(cluster, demand->target);
    struct gc_request request = {0};
    struct gc_query query;

    if (!demand->nodes)
        return 0;
    query = gc_demand_query(demand, &request, 0);
    return demand->nodes * gc_supplies_least_grant(stock.supplies, stock.count, &query);
}
