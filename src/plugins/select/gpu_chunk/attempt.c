/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/attempt.h"

#include "plugins/select/gpu_chunk/tenants.h"
#include "plugins/select/gpu_chunk/topology.h"

struct cut {
    gc_list_t *kept;
    time_t horizon;
    bitstr_t *nodes; /* NULL if jobs on other nodes matter too */
};

static bool is_near(const job_record_t *job, bitstr_t *nodes)
{
    return !nodes || job->het_job_id || !job->node_bitmap ||
           bit_overlap_any(job->node_bitmap, nodes);
}

static void keep_early_jobs(const struct cut *cut)
{
    const struct gc_tenants *tenants = gc_tenants_get();

    for (unsigned t = 0; t < tenants->count; t++) {
        const struct gc_tenant *tenant = &tenants->jobs[t];
        job_record_t *job;

        if (tenant->end > cut->horizon ||
            (cut->nodes && tenant->node >= 0 && tenant->node < node_record_count &&
             !bit_test(cut->nodes, tenant->node)))
            continue;
        job = find_job_record(tenant->job_id);
        if (job && gc_job_is_tenant(job) && job->end_time <= cut->horizon &&
            is_near(job, cut->nodes))
            list_append(cut->kept, job);
    }
}

static int keep_late_candidate(void *item, void *arg)
{
    job_record_t *job = item;
    const struct cut *cut = arg;

    if (job->end_time > cut->horizon && is_near(job, cut->nodes))
        list_append(cut->kept, job);
    return 0;
}

/*
 * The caller holds the job write lock, so no other thread walks job_list meanwhile. Some count it
 * with no lock, which is why the stand-in is never freed.
 */
static int call_with_horizon(const struct gc_call *call, time_t horizon)
{
    static gc_list_t *early_jobs;
    gc_list_t *all_jobs = job_list;
    struct cut cut = {.horizon = horizon};
    int rc;

    if (!early_jobs)
        early_jobs = list_create(NULL);
    cut.kept = early_jobs;
    if (!call->job->license_list && !gc_topology_matters())
        cut.nodes = call->nodes;
    keep_early_jobs(&cut);
    if (call->candidates)
        list_for_each_ro(call->candidates, keep_late_candidate, &cut);
    job_list = early_jobs;
    rc = gc_call_stock(call);
    job_list = all_jobs;
    list_flush(early_jobs);
    return rc;
}

static int call_for_stage(const struct gc_attempt *attempt, struct gc_call *call)
{
    enum gc_stage stage = attempt->round->stage;
    uint64_t now_only = call->job->bit_flags & TEST_NOW_ONLY;
    int rc;

    if (stage == GC_STAGE_EVER)
        call->mode = SELECT_MODE_TEST_ONLY;
    if (call->mode != SELECT_MODE_WILL_RUN)
        return gc_call_stock(call);
    if (stage != GC_STAGE_LATER)
        call->job->bit_flags |= TEST_NOW_ONLY;
    /* Reservations are placed under the job read lock. */
    if (attempt->horizon && !gc_call_is_reservation(call) && !gc_compat_caches_job_list())
        rc = call_with_horizon(call, attempt->horizon);
    else
        rc = gc_call_stock(call);
    call->job->bit_flags = (call->job->bit_flags & ~TEST_NOW_ONLY) | now_only;
    return rc;
}

static bool falls_short(const struct gc_attempt *attempt)
{
    const struct gc_request *request = &attempt->round->search->request;

    for (const struct gc_want *want = request->wants; want < request->wants + request->count;
         want++) {
        const uint64_t *selected = want->state->gres_cnt_node_select;
        uint64_t share = gc_want_share(want, attempt->round->plan.nodes);

        for (unsigned i = 0; selected && i < attempt->count; i++) {
            const struct gc_offer *offer = &attempt->offers[i];
            uint32_t index = offer->site->node->index;

            if (gc_attempt_chose(attempt, offer) && index < want->state->total_node_cnt &&
                selected[index] < share)
                return true;
        }
    }
    return false;
}

/*
 * With enforce-binding, cons_tres checks that each GPU's socket has cores. From 24.05 it may then
 * take all the cores from one socket, and leave out the GPUs of the others. Asked again for those
 * nodes without the flag, it prefers the same cores and selects every GPU.
 */
static int call_for_all_gpus(struct gc_attempt *attempt, struct gc_call *call)
{
    job_record_t *job = call->job;
    int rc = call_for_stage(attempt, call);

    if (rc != SLURM_SUCCESS || call->mode != SELECT_MODE_RUN_NOW || !job->job_resrcs ||
        !(job->bit_flags & GRES_ENFORCE_BIND) || !falls_short(attempt))
        return rc;
    FREE_NULL_LIST(attempt->victims);
    job->bit_flags &= ~(uint64_t)GRES_ENFORCE_BIND;
    rc = gc_call_stock(call);
    job->bit_flags |= GRES_ENFORCE_BIND;
    return rc;
}

static bool shows_unchunked(const struct gc_attempt *attempt, const struct gc_offer *offer)
{
    for (unsigned w = 0; w < attempt->round->search->request.count; w++)
        if (offer->domain[w] == GC_UNCHUNKED)
            return true;
    return false;
}

int gc_attempt_run(struct gc_attempt *attempt)
{
    const struct gc_search *search = attempt->round->search;
    struct gc_hidden *hidden = xcalloc_nz(attempt->count + 1, sizeof(*hidden));
    unsigned nodes = attempt->round->plan.nodes;
    struct gc_call call = *search->call;
    struct gc_pinned pinned;
    int rc;

    gc_attempt_clear(attempt);
    call.nodes = attempt->nodes = bit_alloc(bit_size(search->call->nodes));
    call.candidates = attempt->candidates;
    call.victims = &attempt->victims;
    for (unsigned i = 0; i < attempt->count; i++) {
        const struct gc_offer *offer = &attempt->offers[i];

        bit_set(call.nodes, offer->site->node->index);
        if (offer->site->chunks)
            gc_nodegpus_hide(offer->site->gpus, &offer->shown, shows_unchunked(attempt, offer),
                             &hidden[i]);
    }
    if (nodes) {
        call.min_nodes = call.max_nodes = call.req_nodes = nodes;
        gc_request_pin(&search->request, call.job, nodes, &pinned);
    }

    rc = call_for_all_gpus(attempt, &call);

    if (nodes)
        gc_request_unpin(&search->request, call.job, &pinned);
    for (unsigned i = 0; i < attempt->count; i++)
        if (attempt->offers[i].site->chunks)
            gc_nodegpus_reveal(attempt->offers[i].site->gpus, &hidden[i]);
    xfree(hidden);
    return rc;
}

int gc_attempt_widening(struct gc_attempt *attempt, struct gc_queue *queue)
{
    const struct gc_round *round = queue->round;
    int rc;

    if (!gc_queue_suffices(queue))
        return SLURM_ERROR;
    gc_queue_start(queue);
    for (;;) {
        attempt->offers = queue->offers;
        attempt->count = queue->count;
        rc = gc_attempt_run(attempt);
        if (rc != SLURM_SUCCESS) {
            if (!gc_queue_widen(queue))
                return rc;
        } else if (round->stage == GC_STAGE_EVER || !queue->waiting_count ||
                   bit_set_count(attempt->nodes) == (int)gc_round_preferred_nodes(round)) {
            return rc;
        } else {
            /* Among all nodes it may find the number that it prefers. */
            gc_queue_admit(queue, UINT_MAX);
        }
    }
}

void gc_attempt_clear(struct gc_attempt *attempt)
{
    FREE_NULL_BITMAP(attempt->nodes);
    FREE_NULL_LIST(attempt->victims);
}

bool gc_attempt_chose(const struct gc_attempt *attempt, const struct gc_offer *offer)
{
    return bit_test(attempt->nodes, offer->site->node->index);
}
