/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/place/stages.h"

#include "plugins/select/gpu_chunk/place/drained.h"
#include "plugins/select/gpu_chunk/place/notice.h"
#include "plugins/select/gpu_chunk/place/plans.h"
#include "plugins/select/gpu_chunk/place/preempt.h"
#include "plugins/select/gpu_chunk/place/shortlist.h"
#include "plugins/select/gpu_chunk/quirks/binding.h"
#include "plugins/select/gpu_chunk/quirks/features.h"
#include "slurm/limits.h"

/* Tries each plan until one succeeds. */
static void run_stage(struct gc_plans *plans, gc_placer *place, struct gc_outcome *best)
{
    struct gc_plan *plan;

    for (unsigned i = 0; best->rc != SLURM_SUCCESS && (plan = gc_plans_get(plans, i)); i++)
        if (gc_plans_may_run(plans, i))
            gc_plans_try(plans, plan, place, best);
}

/* Words that cons_tres takes on some nodes can fail on others, so a split has a second chance. */
static void run_now(struct gc_plans *plans, struct gc_outcome *best)
{
    const struct gc_job_test *test = plans->test;

    run_stage(plans, gc_shortlist_now, best);
    for (unsigned i = 0; best->rc != SLURM_SUCCESS && !test->part_nodes && i < plans->count; i++) {
        struct gc_plan plan = plans->found[i];
        struct gc_query query = gc_job_test_query(test, plan.split);

        if (!plan.is_turned_down || plan.verdict != GC_RUNS || !plan.split.nodes ||
            plan.wording >= GC_WORDING_UNTIED)
            continue;
        plan.wording = gc_wording_of_last_resort(test->call->job, &query);
        gc_plans_try(plans, &plan, gc_shortlist_best, best);
    }
}

/* Which plans there are does not depend on drains, so this leaves their verdicts as they are. */
static void run_idle_with_drains(struct gc_plans *plans, struct gc_outcome *best)
{
    struct gc_plan *plan;

    gc_outcome_clear(best);
    *best = (struct gc_outcome){.rc = SLURM_ERROR};
    for (unsigned i = 0; best->rc != SLURM_SUCCESS && (plan = gc_plans_get(plans, i)); i++) {
        plans->test->idle_heeds_drains = true;
        if (gc_plans_may_run(plans, i))
            gc_plans_try(plans, plan, gc_shortlist_idle, best);
        plans->test->idle_heeds_drains = false;
    }
}

static void find_earliest(struct gc_plans *plans, struct gc_outcome *best)
{
    /* A reservation keeps the selection that was made last. */
    bool takes_first = gc_call_is_reservation(plans->test->call);

    for (unsigned i = 0; gc_plans_get(plans, i);)
        i++;
    for (unsigned i = 0; i < plans->count && !(takes_first && best->rc == SLURM_SUCCESS); i++)
        if (gc_plans_may_run(plans, i))
            gc_plans_try(plans, &plans->found[i], gc_shortlist_later, best);
}

static void run_stages(struct gc_plans *plans, struct gc_outcome *best)
{
    struct gc_job_test *test = plans->test;
    const struct gc_call *call = test->call;
    bool in_future = gc_compat_window_start(&call->tail) > test->cluster->now;

    if (call->min_nodes > call->max_nodes)
        return;
    if (call->mode == SELECT_MODE_TEST_ONLY) {
        run_stage(plans, gc_shortlist_idle, best);
        if (best->rc == SLURM_SUCCESS && call->heeds_drains &&
            gc_table_has_drains(call->table, best->nodes))
            run_idle_with_drains(plans, best);
        return;
    }
    if (!in_future)
        run_now(plans, best);
    if (best->rc == SLURM_SUCCESS)
        return;
    gc_candidates_open(&test->candidates, call->candidates);
    if (!in_future && test->candidates.count)
        run_stage(plans, gc_preempt, best);
    if (best->rc == SLURM_SUCCESS)
        return;
    if (!in_future && plans->count && !gc_call_is_reservation(call))
        gc_notice_update(test, plans->found[0].split);
    if (call->mode == SELECT_MODE_WILL_RUN &&
        (in_future || !(call->job->bit_flags & TEST_NOW_ONLY)))
        find_earliest(plans, best);
}

/* Slurm has checked the count that was asked for. With the raised one the job would wait for ever.
 */
static bool rounding_is_denied(const struct gc_job_test *test, struct gc_split split)
{
    const job_record_t *job = test->call->job;
    const struct gc_job_owner owner = {job->user_id, job->part_ptr, job->assoc_ptr, job->qos_ptr};
    struct gc_query query;
    uint64_t raised;

    if (!job->assoc_ptr || test->call->mode == SELECT_MODE_WILL_RUN)
        return false;
    query = gc_job_test_query(test, split);
    raised = gc_supplies_least_grant(test->supplies, test->supply_count, &query);
    if (!gc_limits_deny_rounding(&owner, &query, raised))
        return false;
    info("gpu_chunk: JobId=%u cannot run: ChunkRound=up raises its %" PRIu64 " GPUs on a node to "
         "%" PRIu64 ", which is over a limit of its QOS or association",
         job->job_id, query.gpus, raised);
    return true;
}

static bool is_chunk_size(const struct gc_job_test *test)
{
    const struct gc_want *want = &test->request.wants[0];
    uint64_t share = gc_want_share(want, test->request.min_nodes);

    for (unsigned k = 0; share && k < test->supply_count; k++) {
        const struct gc_layout *layout =
            test->supplies[k].count ? test->supplies[k].node->layout : NULL;

        for (unsigned d = 0; layout && d < layout->count; d++)
            if (gc_want_accepts(want, &layout->domains[d]) &&
                gc_tree_grant(layout->domains[d].tree, share) == share)
                return true;
    }
    return false;
}

/* A reservation may hold any number of GPUs, but one of a chunk's size must be a chunk. */
static int reserve_unaligned(struct gc_job_test *test)
{
    struct gc_query query = gc_job_test_query(test, (struct gc_split){0});
    struct gc_attempt attempt = {test, &query, GC_WORDING_AS_SLURM, GC_ASK_WHEN, .unmasked = true};
    int rc;

    if (is_chunk_size(test))
        return SLURM_ERROR;
    gc_attempt_show_all(&attempt, test->call->nodes);
    rc = gc_attempt_run(&attempt);
    bit_copybits(test->call->nodes, attempt.nodes);
    gc_attempt_clear(&attempt);
    return rc;
}

static void hand_over(const struct gc_call *call, struct gc_outcome *best)
{
    bit_copybits(call->nodes, best->nodes);
    if (call->mode == SELECT_MODE_WILL_RUN)
        call->job->start_time = best->start_time;
    if (best->victims && call->victims) {
        if (!*call->victims)
            *call->victims = list_create(NULL);
        list_transfer(*call->victims, best->victims);
    }
}

/* Preferring refuses nothing: a job that no plan could ever start is left to plain Slurm. */
static bool is_left_to_slurm(struct gc_plans *plans)
{
    const struct gc_call *call = plans->test->call;
    struct gc_outcome idle = {.rc = SLURM_ERROR};

    /* Slurm can crash on one with --spread-job, and overfill nodes for counts of features. */
    if (gc_call_is_reservation(call) || (call->job->bit_flags & SPREAD_JOB) ||
        gc_features_have_counts(call->job) || !gc_job_test_meets_preferring(plans->test))
        return false;
    for (unsigned i = 0; i < plans->count; i++)
        if (plans->found[i].verdict == GC_RUNS)
            return false;
    run_stage(plans, gc_shortlist_idle, &idle);
    gc_outcome_clear(&idle);
    return idle.rc != SLURM_SUCCESS;
}

/* Leaves in the call only the nodes that enforce no chunks. */
static bool runs_on_preferring(struct gc_job_test *test)
{
    struct gc_plans plans;
    bool runs;

    if (!gc_job_test_avoid_enforcing(test))
        return false;
    gc_plans_open(&plans, test);
    runs = gc_runs_without_chunks(&plans, test->request.max_nodes);
    gc_plans_close(&plans);
    return runs;
}

static int place(struct gc_job_test *test)
{
    const struct gc_call *call = test->call;
    struct gc_outcome best = {.rc = SLURM_ERROR};
    time_t start_time = call->job->start_time;
    uint32_t min_cpus = call->job->details->min_cpus;
    uint64_t totals[GC_MAX_WANTS] = {0};
    struct gc_plans plans;
    bool is_slurms;

    for (unsigned w = 0; w < test->request.want_count; w++)
        totals[w] = test->wants[w]->total_gres;
    gc_plans_open(&plans, test);
    run_stages(&plans, &best);
    is_slurms = best.rc != SLURM_SUCCESS && is_left_to_slurm(&plans);
    gc_plans_close(&plans);
    call->job->start_time = start_time;
    if (best.rc == SLURM_SUCCESS && rounding_is_denied(test, best.split))
        best.rc = SLURM_ERROR;
    /* Slurm checks its limits even for a job that has failed, and must not see a raised count. */
    for (unsigned w = 0; best.rc != SLURM_SUCCESS && w < test->request.want_count; w++)
        test->wants[w]->total_gres = totals[w];
    /* cons_tres raises this with --overcommit, and the next test would be of another job. */
    if (best.rc != SLURM_SUCCESS)
        call->job->details->min_cpus = min_cpus;
    if (best.rc == SLURM_SUCCESS)
        hand_over(call, &best);
    else if (gc_call_is_reservation(call))
        best.rc = reserve_unaligned(test);
    else
        free_job_resources(&call->job->job_resrcs);
    gc_outcome_clear(&best);
    return is_slurms && runs_on_preferring(test) ? gc_call_cons_tres(call) : best.rc;
}

int gc_stages_run(const struct gc_call *call, struct gc_cluster *cluster)
{
    struct gc_job_test test;
    int rc;

    if (gc_job_test_open(&test, call, cluster)) {
        rc = place(&test);
        gc_job_test_close(&test);
    } else if (gc_binding_is_in_the_way(call)) {
        call->job->bit_flags &= ~(uint64_t)GRES_ENFORCE_BIND;
        rc = gc_drained_call_cons_tres(call);
        call->job->bit_flags |= GRES_ENFORCE_BIND;
    } else {
        rc = gc_drained_call_cons_tres(call);
    }
    if (rc == SLURM_SUCCESS && call->mode == SELECT_MODE_RUN_NOW)
        gc_notice_clear(call->job);
    return rc;
}
