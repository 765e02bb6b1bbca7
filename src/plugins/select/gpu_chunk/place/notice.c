/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/place/notice.h"

#include "plugins/select/gpu_chunk/place/attempt.h"
#include "plugins/select/gpu_chunk/place/pool.h"

#define NOTICE "Waiting for a whole GPU chunk: enough GPUs are free, but not side by side"

/* How many more nodes than the job needs are tried, so that a notice costs little. */
enum {
    SPARE_NODES = 3
};

static bool is_ours(const job_record_t *job)
{
    return !xstrcmp(job->system_comment, NOTICE);
}

void gc_notice_clear(job_record_t *job)
{
    if (!is_ours(job))
        return;
    xfree(job->system_comment);
    last_job_update = time(NULL);
}

/* Whether the node could give the job a chunk, and has as many GPUs and CPUs free. */
static bool has_enough(const struct gc_pool *pool, const struct gc_query *query, unsigned index)
{
    uint64_t weight;
    const struct gc_node *node =
        pool->weigh(index, &weight, pool->arg) ? pool->node(index, false, pool->arg) : NULL;
    struct gc_merit merit;

    return node && node->layout && node->free_gpus >= query->gpus &&
           (query->cpu_rule == GC_CPUS_SHARED ||
            gc_node_idle_cores(node, 0) * node->threads >= query->need.least_cpus) &&
           gc_offer_when_idle(query, node, &merit, NULL) == GC_OFFERED;
}

/* Whether plain Slurm would start the job now, on nodes that have enough free GPUs. */
static bool would_start_unaligned(struct gc_job_test *test, struct gc_split split)
{
    struct gc_query query = gc_job_test_query(test, split);
    struct gc_attempt attempt = {test, &query, GC_WORDING_AS_SLURM, GC_ASK_IF_NOW,
                                 .unmasked = true};
    unsigned nodes = gc_job_test_least_nodes(test, &query);
    bitstr_t *required = test->call->job->details->req_node_bitmap;
    uint32_t total_cpus = test->call->job->total_cpus;
    struct gc_job_pool pool;
    bool starts;

    gc_job_pool_open(&pool, test, &query, NULL, false);
    for (unsigned r = 0; r < test->required_count; r++)
        if (has_enough(&pool.pool, &query, test->required[r]))
            gc_attempt_show(&attempt, test->required[r]);
    for (int i = 0; i < test->cluster->node_count && attempt.count < nodes + SPARE_NODES; i++)
        if (!(required && bit_test(required, i)) && has_enough(&pool.pool, &query, (unsigned)i))
            gc_attempt_show(&attempt, (unsigned)i);
    starts = attempt.count >= nodes && gc_attempt_run(&attempt) == SLURM_SUCCESS;
    test->call->job->total_cpus = total_cpus;
    gc_attempt_clear(&attempt);
    gc_job_pool_close(&pool);
    return starts;
}

void gc_notice_update(struct gc_job_test *test, struct gc_split split)
{
    job_record_t *job = test->call->job;

    /* Backfill tests a job on what other jobs leave it, which is no ground to take a notice back.
     */
    if (job->system_comment && (!is_ours(job) || test->call->mode != SELECT_MODE_RUN_NOW))
        return;
    if (!would_start_unaligned(test, split)) {
        gc_notice_clear(job);
    } else if (!job->system_comment) {
        job->system_comment = xstrdup(NOTICE);
        last_job_update = time(NULL);
    }
}
