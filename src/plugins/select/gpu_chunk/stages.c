/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/stages.h"

#include "plugins/select/gpu_chunk/commit.h"
#include "plugins/select/gpu_chunk/later.h"
#include "plugins/select/gpu_chunk/notice.h"
#include "plugins/select/gpu_chunk/plans.h"
#include "plugins/select/gpu_chunk/preempt.h"
#include "plugins/select/gpu_chunk/reserved.h"

/* The best answer so far. */
struct outcome {
    int rc;
    bitstr_t *nodes;
    gc_list_t *victims;
    time_t start_time;
};

/* Whether the job may fit one chunk of a node and not another, for the cores that each has. */
static bool sockets_matter(const struct gc_queue *queue)
{
    const job_record_t *job = queue->round->search->call->job;
    const multi_core_data_t *layout = job->details->mc_ptr;

    for (unsigned i = 0; i < queue->count; i++)
        if (gc_compat_restricts_cores(queue->offers[i].site->node))
            return true;
    return (job->bit_flags & GRES_ENFORCE_BIND) ||
           (layout && layout->sockets_per_node && layout->sockets_per_node != NO_VAL16);
}

static bool has_other_choice(struct gc_queue *queue)
{
    gc_queue_admit(queue, UINT_MAX);
    for (unsigned i = 0; i < queue->count; i++)
        if (queue->offers[i].is_other_choice)
            return true;
    return false;
}

static void keep_if_better(struct outcome *best, struct gc_attempt *attempt)
{
    time_t start_time = attempt->round->search->call->job->start_time;

    if (best->rc == SLURM_SUCCESS && start_time >= best->start_time)
        return;
    FREE_NULL_BITMAP(best->nodes);
    FREE_NULL_LIST(best->victims);
    *best = (struct outcome){SLURM_SUCCESS, attempt->nodes, attempt->victims, start_time};
    attempt->nodes = NULL;
    attempt->victims = NULL;
}

static int run_attempts(struct gc_queue *queue, const struct gc_prices *prices,
                        struct gc_attempt *attempt)
{
    const struct gc_call *call = queue->round->search->call;
    int rc;

    if (queue->round->stage == GC_STAGE_PREEMPT)
        rc = gc_preempt(queue, prices, attempt);
    else if (queue->round->stage == GC_STAGE_LATER)
        rc = gc_later(queue, attempt);
    else
        rc = gc_attempt_widening(attempt, queue);
    if (rc == SLURM_SUCCESS && call->job->job_resrcs &&
        (call->mode == SELECT_MODE_RUN_NOW || gc_call_is_reservation(call)))
        rc = gc_commit(attempt);
    return rc;
}

/* Only a start time can be bettered, and a reservation keeps the selection made last. */
static bool is_final(const struct gc_round *round, const struct outcome *best)
{
    return best->rc == SLURM_SUCCESS &&
           (round->stage != GC_STAGE_LATER || gc_call_is_reservation(round->search->call));
}

static void run_plan(struct gc_round *round, const struct gc_prices *prices, struct outcome *best)
{
    bool go_on = true;

    for (round->passed_over = 0; go_on && !is_final(round, best); round->passed_over++) {
        struct gc_attempt attempt = {.round = round};
        struct gc_queue queue;

        gc_queue_open(&queue, round);
        go_on = gc_queue_suffices(&queue) && (!round->passed_over || has_other_choice(&queue));
        if (go_on) {
            int rc = run_attempts(&queue, prices, &attempt);

            if (rc == SLURM_SUCCESS)
                keep_if_better(best, &attempt);
            else if (best->rc != SLURM_SUCCESS)
                best->rc = rc;
            go_on = sockets_matter(&queue);
        }
        gc_attempt_clear(&attempt);
        gc_queue_close(&queue);
    }
}

static void run_stage(struct gc_plans *plans, enum gc_stage stage, struct outcome *best)
{
    struct gc_round round = {.search = plans->search, .stage = stage};
    struct gc_prices prices = {0};

    if (best->rc == SLURM_SUCCESS)
        return;
    if (gc_stage_has_prices(stage))
        gc_prices_open(&prices, plans->search, stage);
    for (unsigned i = 0; !is_final(&round, best) && gc_plans_get(plans, i, &round.plan); i++)
        run_plan(&round, &prices, best);
    gc_prices_close(&prices);
}

static void run_stages(struct gc_search *search, struct outcome *best)
{
    const struct gc_call *call = search->call;
    bool in_future = gc_compat_window_start(&call->tail) > search->now;
    struct gc_plans plans;

    gc_plans_open(&plans, search);
    if (call->mode == SELECT_MODE_TEST_ONLY) {
        run_stage(&plans, GC_STAGE_EVER, best);
    } else if (!in_future) {
        run_stage(&plans, GC_STAGE_NOW, best);
        if (call->candidates)
            run_stage(&plans, GC_STAGE_PREEMPT, best);
        if (best->rc != SLURM_SUCCESS && !gc_call_is_reservation(call))
            gc_notice_update(search, plans.found[0]);
    }
    if (call->mode == SELECT_MODE_WILL_RUN &&
        (in_future || !(call->job->bit_flags & TEST_NOW_ONLY)))
        run_stage(&plans, GC_STAGE_LATER, best);
    gc_plans_close(&plans);
}

static void hand_over(const struct gc_call *call, struct outcome *best)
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

int gc_stages_run(const struct gc_call *call)
{
    struct outcome best = {.rc = SLURM_ERROR};
    time_t start_time = call->job->start_time;
    struct gc_search search;

    if (!gc_search_open(&search, call)) {
        best.rc = gc_call_stock(call);
    } else {
        run_stages(&search, &best);
        call->job->start_time = start_time;
        if (best.rc == SLURM_SUCCESS)
            hand_over(call, &best);
        else if (gc_call_is_reservation(call))
            best.rc = gc_reserve_unaligned(&search);
        else
            free_job_resources(&call->job->job_resrcs);
        gc_search_close(&search);
        FREE_NULL_BITMAP(best.nodes);
        FREE_NULL_LIST(best.victims);
    }
    if (best.rc == SLURM_SUCCESS && call->mode == SELECT_MODE_RUN_NOW)
        gc_notice_clear(call->job);
    return best.rc;
}
