/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/notice.h"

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

/* Whether the node could give the job a chunk, and has as many GPUs free. */
static bool has_enough_gpus(const struct gc_round *round, const struct gc_site *site,
                            struct gc_cost_memo *memo)
{
    const struct gc_request *request = &round->search->request;
    uint64_t vacant = site->gpus->gres_cnt_avail - site->gpus->gres_cnt_alloc, needed = 0;

    for (unsigned w = 0; w < request->count; w++)
        needed += gc_want_share(&request->wants[w], round->plan.nodes);
    return site->chunks && site->trusted && vacant >= needed &&
           gc_offer_cost(round, site, memo) != GC_COST_NEVER;
}

/* Whether plain Slurm would start the job now, on nodes that have enough free GPUs. */
static bool would_start_unaligned(const struct gc_round *round)
{
    const struct gc_search *search = round->search;
    struct gc_call call = *search->call;
    uint64_t flags = call.job->bit_flags;
    time_t start_time = call.job->start_time;
    unsigned count = 0, nodes = gc_round_nodes(round);
    struct gc_cost_memo memo = {0};
    bool starts = false;

    call.nodes = bit_alloc(bit_size(call.nodes));
    for (unsigned i = 0; i < search->site_count; i++) {
        const struct gc_site *site = &search->sites[i];

        if ((count < nodes + SPARE_NODES || gc_search_requires(search, site)) &&
            has_enough_gpus(round, site, &memo)) {
            bit_set(call.nodes, site->node->index);
            count++;
        }
    }
    if (count >= nodes) {
        call.mode = SELECT_MODE_WILL_RUN;
        call.candidates = NULL;
        call.job->bit_flags |= TEST_NOW_ONLY;
        starts = gc_call_stock(&call) == SLURM_SUCCESS;
        call.job->bit_flags = flags;
        call.job->start_time = start_time;
    }
    FREE_NULL_BITMAP(call.nodes);
    return starts;
}

void gc_notice_update(const struct gc_search *search, struct gc_plan plan)
{
    const struct gc_round round = {search, GC_STAGE_EVER, plan, 0};
    job_record_t *job = search->call->job;

    /* Backfill tests a job on what other jobs leave it, which is no ground to take a notice back.
     */
    if (job->system_comment && (!is_ours(job) || search->call->mode != SELECT_MODE_RUN_NOW))
        return;
    if (!would_start_unaligned(&round)) {
        gc_notice_clear(job);
    } else if (!job->system_comment) {
        job->system_comment = xstrdup(NOTICE);
        last_job_update = time(NULL);
    }
}
