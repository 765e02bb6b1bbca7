/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/outlook.h"

#include "cli/asked.h"
#include "cli/eligible.h"
#include "cli/kinds.h"

struct gc_cluster {
    const node_info_msg_t *nodes;
    const partition_info_msg_t *partitions;
    struct gc_node_kinds kinds;
};

struct gc_cluster *gc_cluster_create(const node_info_msg_t *nodes,
                                     const partition_info_msg_t *partitions,
                                     const struct gc_node_lines *lines)
{
    struct gc_cluster *cluster = xmalloc(sizeof(*cluster));

    cluster->nodes = nodes;
    cluster->partitions = partitions;
    gc_node_kinds_find(&cluster->kinds, nodes, lines);
    return cluster;
}

void gc_cluster_destroy(struct gc_cluster *cluster)
{
    gc_node_kinds_clear(&cluster->kinds);
    xfree(cluster);
}

/* Whether any of the nodes have chunks for the request; or, with `refusing`, ones that refuse it.
 */
static bool any_chunks(const struct gc_stock *stock, const struct gc_request *request,
                       bool refusing)
{
    for (unsigned i = 0; i < stock->count; i++) {
        const struct gc_stock alone = {.supplies = &stock->supplies[i], .count = 1};

        if (refusing ? gc_chunks_refuse(&alone, request)
                     : gc_request_meets_chunks(request, alone.supplies->node->layout))
            return true;
    }
    return false;
}

/* Whether chunks would refuse the job if it has that limit, where Slurm would have accepted it. */
static bool refused_if_limited(const struct gc_stock *stock, const struct gc_asked *asked)
{
    struct gc_request limited = asked->request;
    uint64_t largest = 0;

    if (asked->possible_max_nodes < limited.min_nodes)
        return false;
    limited.max_nodes = MIN(limited.max_nodes, asked->possible_max_nodes);
    for (unsigned i = 0; i < stock->count; i++)
        largest = MAX(largest, stock->supplies[i].node->gpu_count);
    return limited.wants[0].total <= largest * limited.max_nodes &&
           gc_chunks_refuse(stock, &limited);
}

/* Sets `cause`, to xfree(), unless the job runs. */
static enum gc_outlook judge_on(const struct gc_cluster *cluster,
                                const struct gc_eligible *eligible, const struct gc_asked *asked,
                                char **cause)
{
    const struct gc_request *request = &asked->request;
    struct gc_stock stock = {.has_other_limits = eligible->is_too_wide};
    bool known = gc_node_kinds_stock(&stock, &cluster->kinds, eligible->nodes, request);
    enum gc_outlook outlook = GC_JOB_UNSURE;
    struct gc_split split;

    if (!known) {
        *cause = xstrdup("gres.conf here does not tell the chunks of some of their nodes");
    } else if (gc_chunks_refuse(&stock, request)) {
        *cause = gc_stock_advice(&stock, request);
        outlook = GC_JOB_HELD;
    } else if (eligible->is_too_wide && any_chunks(&stock, request, true)) {
        *cause = xstrdup("it depends on the nodes that their reservation or constraint leaves");
    } else if (refused_if_limited(&stock, asked)) {
        *cause = xstrdup("they are if they limit their nodes with -N, which Slurm does not show");
    } else if (any_chunks(&stock, request, false) && !gc_chunks_serve(&stock, request, &split)) {
        *cause = xstrdup("it depends on how Slurm spreads their CPUs, memory and GPUs over nodes");
    } else {
        outlook = GC_JOB_RUNS;
    }
    xfree(stock.supplies);
    return outlook;
}

/* A job runs if any of its partitions serves it. */
static enum gc_outlook judge(const struct gc_cluster *cluster, const slurm_job_info_t *job,
                             const struct gc_asked *asked, char **cause)
{
    const partition_info_t *partition = NULL;
    enum gc_outlook best = GC_JOB_HELD;

    while (best != GC_JOB_RUNS && gc_next_partition(&partition, cluster->partitions, job)) {
        struct gc_eligible eligible = gc_eligible_find(job, partition, cluster->nodes);
        enum gc_outlook outlook = GC_JOB_RUNS;
        char *own = NULL;

        if (!eligible.whole_nodes)
            outlook = judge_on(cluster, &eligible, asked, &own);
        FREE_NULL_BITMAP(eligible.nodes);
        if (!*cause || outlook > best) {
            xfree(*cause);
            *cause = xstrdup(own);
            best = outlook;
        }
        xfree(own);
    }
    return *cause ? best : GC_JOB_RUNS;
}

enum gc_outlook gc_outlook_of(const struct gc_cluster *cluster, const slurm_job_info_t *job,
                              char **cause)
{
    enum gc_outlook outlook = GC_JOB_RUNS;
    struct gc_asked asked;

    *cause = NULL;
    if (!gc_asked_read(&asked, job)) {
        *cause = xstrdup("their GRES cannot be read with this slurm.conf");
        outlook = GC_JOB_UNSURE;
    } else if (asked.request.want_count) {
        outlook = judge(cluster, job, &asked, cause);
    }
    gc_asked_clear(&asked);
    return outlook;
}
