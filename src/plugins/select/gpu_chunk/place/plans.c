/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/place/plans.h"

#include "plugins/select/gpu_chunk/place/shortlist.h"

static bool runs_unmasked(struct gc_attempt *attempt, const struct gc_job_pool *pool)
{
    gc_attempt_show_all(attempt, pool->nodes);
    return gc_attempt_run(attempt) == SLURM_SUCCESS;
}

static bool test_without_chunks(struct gc_job_test *test, unsigned nodes)
{
    struct gc_query query = gc_job_test_query(test, (struct gc_split){0});
    struct gc_attempt attempt = {test,        &query,           GC_WORDING_AS_SLURM,
                                 GC_ASK_IDLE, .unmasked = true, .max_nodes = nodes};
    struct gc_job_pool pool, sample;
    bool runs;

    gc_job_pool_open(&pool, test, &query, NULL, true);
    gc_job_pool_open(&sample, test, &query, NULL, true);
    gc_job_pool_keep_sample(&sample, MIN(nodes, gc_job_test_most_nodes(test, &query)));
    if (gc_job_pool_is_uniform(&pool))
        runs = runs_unmasked(&attempt, &sample);
    else
        runs = (2 * bit_set_count(sample.nodes) < bit_set_count(pool.nodes) &&
                runs_unmasked(&attempt, &sample)) ||
               runs_unmasked(&attempt, &pool);
    gc_attempt_clear(&attempt);
    gc_job_pool_close(&sample);
    gc_job_pool_close(&pool);
    return runs;
}

bool gc_runs_without_chunks(struct gc_plans *plans, unsigned nodes)
{
    /* No plan is in this wording, so the verdict is kept apart from theirs. */
    const enum gc_wording unmasked = GC_WORDING_COUNT;
    struct gc_split limit = {.nodes = nodes};
    enum gc_verdict verdict = gc_verdicts_find(plans->verdicts, limit, unmasked);

    if (verdict == GC_UNTESTED) {
        verdict = test_without_chunks(plans->test, nodes) ? GC_RUNS : GC_FAILS;
        gc_verdicts_keep(plans->verdicts, limit, unmasked, verdict);
    }
    return verdict == GC_RUNS;
}

static bool needs_nodes(unsigned nodes, void *plans)
{
    const struct gc_job_test *test = ((struct gc_plans *)plans)->test;

    /* A part of the job tells nothing of the whole, whose own test follows. */
    if (test->part_nodes)
        return true;
    /* cons_tres refuses some jobs on any number of nodes, which is no ground for spreading them. */
    return !gc_runs_without_chunks(plans, nodes - 1) &&
           (gc_supplies_may_need_nodes(test->supplies, test->supply_count, &test->request) ||
            gc_runs_without_chunks(plans, nodes));
}

static void explain(const struct gc_query *query, unsigned supply, enum gc_offer_result verdict,
                    void *plans)
{
    const struct gc_job_test *test = ((struct gc_plans *)plans)->test;

    gc_job_test_explain(test, query, (unsigned)gc_job_test_first_of_kind(test, supply), verdict);
}

void gc_plans_open(struct gc_plans *plans, struct gc_job_test *test)
{
    *plans = (struct gc_plans){
        .test = test,
        .splits = {&test->request, test->supplies, test->supply_count,
                   test->shares_cores ? GC_CPUS_SHARED : GC_CPUS_LEAST,
                   gc_call_is_reservation(test->call), test->part_nodes, needs_nodes,
                   gc_job_test_explains() ? explain : NULL, plans},
        .verdicts = gc_verdicts_of(test),
    };
}

void gc_plans_close(struct gc_plans *plans)
{
    xfree(plans->found);
}

void gc_outcome_clear(struct gc_outcome *outcome)
{
    FREE_NULL_BITMAP(outcome->nodes);
    FREE_NULL_LIST(outcome->victims);
}

/* Whether the job may fit one chunk of a node and not another, in ways that the core cannot see. */
static bool has_other_sockets(const struct gc_attempt *attempt)
{
    const struct gc_request *request = attempt->query->request;
    bool matter = request->binds || request->sockets_per_node, has_choice = false;

    for (unsigned i = 0; i < attempt->count; i++) {
        const struct gc_shown_node *shown = &attempt->shown[i];

        matter |= gc_compat_restricts_cores(node_record_table_ptr[shown->index]);
        has_choice |=
            shown->offer.sockets && (!attempt->query->passed_over || shown->offer.is_other_choice);
    }
    return matter && has_choice;
}

static bool runs_when_idle(struct gc_plans *plans, struct gc_plan *plan)
{
    struct gc_outcome outcome = {.rc = SLURM_ERROR};

    if (plan->verdict == GC_UNTESTED)
        gc_plans_try(plans, plan, gc_shortlist_idle, &outcome);
    gc_outcome_clear(&outcome);
    return plan->verdict == GC_RUNS;
}

struct trial {
    struct gc_plans *plans;
    struct gc_plan *plan;
};

static bool could_ever_run(void *arg)
{
    const struct trial *trial = arg;

    return runs_when_idle(trial->plans, trial->plan);
}

/* A part of a job tells nothing of the whole, and a reservation has no verdicts to keep the answer.
 */
static bool is_refused_by_slurm(void *arg)
{
    struct gc_plans *plans = ((const struct trial *)arg)->plans;

    return !plans->test->part_nodes && plans->verdicts.slots &&
           !gc_runs_without_chunks(plans, plans->test->request.max_nodes);
}

static struct gc_query query_for(const struct gc_job_test *test, const struct gc_plan *plan)
{
    struct gc_query query = gc_job_test_query(test, plan->split);

    /* In any other words, a job that cons_tres leaves short is not started. */
    if (plan->wording != GC_WORDING_AS_SLURM)
        query.need.least_cpus = query.need.due_cpus;
    return query;
}

void gc_plans_try(struct gc_plans *plans, struct gc_plan *plan, gc_placer *place,
                  struct gc_outcome *best)
{
    struct gc_job_test *test = plans->test;
    struct gc_query query = query_for(test, plan);
    struct trial trial = {plans, plan};
    bool when_idle = place == gc_shortlist_idle;
    int rc = SLURM_ERROR;

    for (bool go_on = true; go_on; query.passed_over++) {
        struct gc_attempt attempt = {test,
                                     &query,
                                     plan->wording,
                                     .could_ever_run = could_ever_run,
                                     .is_refused_by_slurm = is_refused_by_slurm,
                                     .arg = &trial};
        struct gc_job_pool pool;

        attempt.is_doubtful = plan->follows_failure;
        if (best->rc == SLURM_SUCCESS)
            attempt.to_beat = best->start_time;
        gc_job_pool_open(&pool, test, &query, plan->split.is_plain ? NULL : &plans->splits,
                         when_idle);
        rc = place(&attempt, &pool);
        plan->is_turned_down |= place == gc_shortlist_now && rc != SLURM_SUCCESS && attempt.nodes;
        go_on = rc != SLURM_SUCCESS && (when_idle || !attempt.nodes || could_ever_run(&trial)) &&
                has_other_sockets(&attempt);
        if (rc == SLURM_SUCCESS &&
            (best->rc != SLURM_SUCCESS || test->call->job->start_time < best->start_time)) {
            gc_outcome_clear(best);
            *best = (struct gc_outcome){rc, attempt.nodes, attempt.victims,
                                        test->call->job->start_time, plan->split};
            attempt.nodes = NULL;
            attempt.victims = NULL;
        } else if (best->rc != SLURM_SUCCESS && rc != SLURM_ERROR) {
            best->rc = rc;
        }
        gc_job_pool_close(&pool);
        gc_attempt_clear(&attempt);
    }
    if (!when_idle || test->idle_heeds_drains)
        return;
    plan->verdict = rc == SLURM_SUCCESS ? GC_RUNS : GC_FAILS;
    gc_verdicts_keep(plans->verdicts, plan->split, plan->wording, plan->verdict);
}

static bool names_sockets(const struct gc_request *request)
{
    for (unsigned w = 0; w < request->want_count; w++)
        if (request->wants[w].per_socket)
            return true;
    return false;
}

static bool is_worth_trying(const struct gc_job_test *test, struct gc_split split,
                            enum gc_wording wording)
{
    const struct gc_request *request = &test->request;
    struct gc_query query = gc_job_test_query(test, split);
    bool is_whole = split.nodes && !test->part_nodes;
    bool has_counts = !gc_request_has_total(request);

    switch (wording) {
    case GC_WORDING_NODE_COUNT:
        return is_whole;
    case GC_WORDING_NODE_LIMIT:
        return is_whole && test->call->min_nodes < split.nodes;
    case GC_WORDING_AS_SLURM:
        /* It would have a part of the job take nodes for the total of the whole. */
        return !split.nodes &&
               !(has_counts && test->part_nodes && request->wants[0].total &&
                 gc_wording_of_last_resort(test->call->job, &query) == GC_WORDING_ONE_TASK);
    case GC_WORDING_PER_NODE:
        return split.nodes || (has_counts && names_sockets(request));
    default:
        return (split.nodes || has_counts) &&
               wording == gc_wording_of_last_resort(test->call->job, &query);
    }
}

/* The first wording from `wording` on that is worth trying for the split, or GC_WORDING_COUNT. */
static enum gc_wording wording_from(const struct gc_job_test *test, struct gc_split split,
                                    enum gc_wording wording)
{
    while (wording < GC_WORDING_COUNT && !is_worth_trying(test, split, wording))
        wording++;
    return wording;
}

/* Follows the last plan, which it may have to test for that, with other words for its split. */
static bool reword(struct gc_plans *plans, struct gc_plan *next)
{
    struct gc_plan *last = &plans->found[plans->count - 1];

    *next = (struct gc_plan){.split = last->split};
    if (last->split.nodes && last->wording == GC_WORDING_AS_SLURM)
        return false;
    next->wording = wording_from(plans->test, last->split, last->wording + 1);
    /* Which split comes next depends on this one's verdict. With no split, that can wait. */
    next->is_spare = !last->split.nodes;
    if (next->wording != GC_WORDING_COUNT && (next->is_spare || !runs_when_idle(plans, last)))
        return true;
    if (last->split.nodes)
        gc_splits_settle(&plans->splits, last->split, runs_when_idle(plans, last));
    return false;
}

/* Where no split can have all its CPUs, a job that plain Slurm would run short may run short. */
static bool settle_for_less(struct gc_plans *plans, struct gc_plan *next)
{
    const struct gc_plan *last;
    unsigned tried;

    if (!plans->count)
        return false;
    last = &plans->found[plans->count - 1];
    tried = last->wording == GC_WORDING_AS_SLURM ? last->split.nodes : 0;
    for (unsigned i = 0; i < plans->count; i++)
        if (runs_when_idle(plans, &plans->found[i]))
            return false;
    for (unsigned i = 0; i < plans->count; i++) {
        if (plans->found[i].wording == GC_WORDING_NODE_COUNT &&
            plans->found[i].split.nodes > tried) {
            *next = (struct gc_plan){.split = plans->found[i].split, GC_WORDING_AS_SLURM};
            return tried || gc_runs_without_chunks(plans, plans->test->request.max_nodes);
        }
    }
    return false;
}

static bool find_next(struct gc_plans *plans, struct gc_plan *next)
{
    struct gc_job_test *test = plans->test;
    struct gc_query query;

    if (plans->count && reword(plans, next))
        return true;
    if (plans->count && !plans->found[plans->count - 1].split.nodes)
        return false;
    *next = (struct gc_plan){0};
    if (gc_request_has_total(&test->request) && !gc_splits_next(&plans->splits, &next->split)) {
        /* Unchunked GPUs take any split of a total. */
        next->split = (struct gc_split){0};
        query = gc_job_test_query(test, next->split);
        if (!gc_supplies_serving(test->supplies, test->supply_count, &query))
            return settle_for_less(plans, next);
    }
    next->wording = wording_from(test, next->split, GC_WORDING_NODE_COUNT);
    return true;
}

/* Whether too few nodes could ever have a split's CPUs, which spares a look at each of them. */
static bool lacks_nodes(const struct gc_job_test *test, const struct gc_plan *plan)
{
    struct gc_query query = query_for(test, plan);

    return plan->split.nodes && gc_supplies_serving(test->supplies, test->supply_count, &query) <
                                    gc_job_test_least_nodes(test, &query);
}

/* cons_tres looks for that only in the fewest nodes that it is told of. */
static bool cuts_segment(const struct gc_job_test *test, struct gc_split split)
{
    unsigned size = gc_compat_segment_size(test->call->job);

    return size && split.nodes > size && split.nodes % size &&
           test->cluster->switches.topology == GC_TOPOLOGY_BLOCKS;
}

struct gc_plan *gc_plans_get(struct gc_plans *plans, unsigned index)
{
    struct gc_plan next;

    if (index < plans->count)
        return &plans->found[index];
    if (plans->is_complete)
        return NULL;
    plans->is_complete = !find_next(plans, &next);
    if (plans->is_complete) {
        if (!gc_job_test_meets_preferring(plans->test))
            return NULL;
        next = (struct gc_plan){.split = {.is_plain = true}, GC_WORDING_AS_SLURM};
    }
    next.verdict = lacks_nodes(plans->test, &next) || cuts_segment(plans->test, next.split)
                       ? GC_FAILS
                       : gc_verdicts_find(plans->verdicts, next.split, next.wording);
    next.follows_failure = plans->count && plans->found[plans->count - 1].verdict == GC_FAILS;
    xrecalloc(plans->found, plans->count + 1, sizeof(*plans->found));
    plans->found[plans->count] = next;
    return &plans->found[plans->count++];
}

bool gc_plans_may_run(const struct gc_plans *plans, unsigned index)
{
    const struct gc_plan *plan = &plans->found[index];

    return plan->verdict != GC_FAILS && (!plan->is_spare || plan[-1].verdict == GC_FAILS);
}
