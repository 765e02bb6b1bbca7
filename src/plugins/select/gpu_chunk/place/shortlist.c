/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/place/shortlist.h"

enum {
    WIDENING = 4
};

struct shortlist {
    struct gc_attempt *attempt;
    struct gc_search search;
    unsigned least, best;          /* nodes that the job takes */
    uint64_t idle_cpus, free_gpus; /* on those shown */
};

unsigned gc_shortlist_widened(unsigned shown, unsigned all)
{
    unsigned next = MAX(shown, 1) * WIDENING;

    /* So that a search that fails throughout costs little more than one look at every node. */
    return next > all / 8 ? all : next;
}

static void show_next(struct shortlist *list)
{
    struct gc_rank rank = gc_search_pop(&list->search);
    struct gc_shown_node *shown = gc_attempt_show(list->attempt, rank.node);

    shown->start = rank.start;
    list->idle_cpus += rank.merit.idle_cpus;
    list->free_gpus += rank.merit.free_gpus;
    if (!gc_search_offer(&list->search, &rank, &shown->offer))
        list->attempt->count--;
}

static void show_up_to(struct shortlist *list, unsigned count)
{
    while (list->search.count && list->attempt->count < count)
        show_next(list);
}

static void restart(struct shortlist *list)
{
    list->attempt->count = 0;
    list->idle_cpus = list->free_gpus = 0;
    gc_search_all(&list->search, list->best);
}

/* Whether the job may take more nodes, and needs them for its CPUs or its total of GPUs. */
static bool lacks_room(const struct shortlist *list)
{
    const struct gc_query *query = list->attempt->query;
    const struct gc_request *request = query->request;

    return !query->split.nodes && list->attempt->count < request->max_nodes &&
           ((list->idle_cpus < request->cpus && query->cpu_rule != GC_CPUS_SHARED) ||
            (list->free_gpus < request->wants[0].total && !list->attempt->test->part_nodes));
}

static void show_best(struct shortlist *list)
{
    struct gc_search *search = &list->search;

    show_up_to(list, list->best);
    while (search->count && lacks_room(list))
        show_next(list);
    /* Where the network is beyond us, cons_tres must see every node that is as early. */
    while (search->count && !search->is_routed && search->when != GC_IDLE && list->attempt->count &&
           search->ranks[0].start <= list->attempt->shown[list->attempt->count - 1].start)
        show_next(list);
}

static bool shows_required(const struct shortlist *list)
{
    const struct gc_job_test *test = list->attempt->test;
    bitstr_t *required = test->call->job->details->req_node_bitmap;
    unsigned count = 0;

    for (unsigned i = 0; required && i < list->attempt->count; i++)
        count += bit_test(required, list->attempt->shown[i].index) != 0;
    return count == test->required_count;
}

/* Returns whether there are nodes enough. */
static bool open_list(struct shortlist *list, struct gc_attempt *attempt, struct gc_job_pool *pool,
                      struct gc_search search)
{
    *list = (struct shortlist){
        .attempt = attempt,
        .search = search,
        .least = gc_job_test_least_nodes(attempt->test, attempt->query),
        .best = gc_job_test_best_nodes(attempt->test, attempt->query),
    };
    list->search.query = attempt->query;
    list->search.pool = &pool->pool;
    attempt->count = 0;
    gc_search_best(&list->search, list->best);
    show_best(list);
    if (!list->search.is_complete && lacks_room(list)) {
        restart(list);
        show_best(list);
    }
    return attempt->count >= list->least && shows_required(list);
}

/* False if it already showed every node, or if no node would do. */
static bool widen(struct shortlist *list, bool has_failed)
{
    const struct gc_attempt *attempt = list->attempt;
    unsigned shown = attempt->count;

    if (list->search.when != GC_IDLE && has_failed && !attempt->could_ever_run(attempt->arg))
        return false;
    if (!list->search.is_complete)
        restart(list);
    show_up_to(list, gc_shortlist_widened(shown, list->attempt->count + list->search.count));
    return list->attempt->count > shown;
}

/* With other choices of chunk passed over, only a node that has one more makes a difference. */
static int run(const struct shortlist *list)
{
    const struct gc_attempt *attempt = list->attempt;
    bool is_new = !attempt->query->passed_over;

    for (unsigned i = 0; !is_new && i < attempt->count; i++)
        is_new = attempt->shown[i].offer.is_other_choice;
    return is_new ? gc_attempt_run(list->attempt) : SLURM_ERROR;
}

/*
 * A plan in other words than Slurm's often fails, and so does one that follows a failure. That is
 * cheaper to see on a few idle nodes than on them all, if the list is long or both are true.
 */
static bool is_worth_showing(const struct shortlist *list)
{
    const struct gc_attempt *attempt = list->attempt;
    bool is_reworded = attempt->wording != GC_WORDING_AS_SLURM;
    bool may_fail = list->search.is_routed ? is_reworded && attempt->is_doubtful
                                           : is_reworded || attempt->is_doubtful;

    return !may_fail || attempt->could_ever_run(attempt->arg);
}

int gc_shortlist_now(struct gc_attempt *attempt, struct gc_job_pool *pool)
{
    struct shortlist list;
    int rc = SLURM_ERROR;

    attempt->question = GC_ASK_NOW;
    if (open_list(&list, attempt, pool, (struct gc_search){.when = GC_NOW}) &&
        is_worth_showing(&list)) {
        /* Among more nodes it may find the number that it prefers. */
        do
            rc = run(&list);
        while ((rc != SLURM_SUCCESS || bit_set_count(attempt->nodes) < (int)list.best) &&
               (rc != SLURM_SUCCESS || list.search.count) && widen(&list, rc != SLURM_SUCCESS));
    }
    gc_search_clear(&list.search);
    return rc;
}

int gc_shortlist_best(struct gc_attempt *attempt, struct gc_job_pool *pool)
{
    struct shortlist list;
    int rc = SLURM_ERROR;

    attempt->question = GC_ASK_NOW;
    if (open_list(&list, attempt, pool, (struct gc_search){.when = GC_NOW})) {
        attempt->count = MIN(attempt->count, list.best);
        rc = run(&list);
    }
    gc_search_clear(&list.search);
    return rc;
}

/*
 * Where the choice of nodes matters, the first words and the last look at them all. So do any, if
 * the nodes must suit those that the job names. None does for a job that plain Slurm refuses.
 */
static bool sample_will_do(const struct gc_attempt *attempt, const struct gc_job_pool *pool)
{
    if (gc_job_pool_is_uniform(pool))
        return true;
    if (!attempt->test->required_count &&
        (attempt->wording == GC_WORDING_NODE_LIMIT ||
         (attempt->wording == GC_WORDING_PER_NODE && attempt->query->split.nodes &&
          !gc_job_is_confined(attempt->test->call->job))))
        return true;
    return attempt->is_refused_by_slurm(attempt->arg);
}

int gc_shortlist_idle(struct gc_attempt *attempt, struct gc_job_pool *pool)
{
    struct shortlist list;
    int rc = SLURM_ERROR;

    attempt->question = GC_ASK_IDLE;
    if (open_list(&list, attempt, pool, (struct gc_search){.when = GC_IDLE})) {
        rc = run(&list);
        if (rc != SLURM_SUCCESS && (!list.search.is_complete || list.search.count) &&
            sample_will_do(attempt, pool)) {
            gc_job_pool_keep_sample(pool, gc_job_test_most_nodes(attempt->test, attempt->query));
            list.search.is_complete = false;
        }
        while (rc != SLURM_SUCCESS && widen(&list, true))
            rc = run(&list);
    }
    gc_search_clear(&list.search);
    return rc;
}

static bool yields(const struct gc_holding *holding, const void *candidates)
{
    const struct gc_victim *victim = gc_candidates_find(candidates, holding->job);

    return victim && (!victim->suspends || holding->resource == GC_HOLDS_CORES);
}

/* When the last of the nodes has its offer. */
static time_t latest_start(const struct gc_attempt *attempt, bool only_chosen)
{
    uint32_t start = 0;

    for (unsigned i = 0; i < attempt->count; i++)
        if (!only_chosen || gc_attempt_chose(attempt, &attempt->shown[i]))
            start = MAX(start, attempt->shown[i].start);
    return start;
}

/* Tries the moment at which the first nodes are free, then later ones, and at last any time. */
int gc_shortlist_later(struct gc_attempt *attempt, struct gc_job_pool *pool)
{
    const struct gc_job_test *test = attempt->test;
    time_t from = gc_compat_window_start(&test->call->tail);
    time_t until = gc_compat_window_end(&test->call->tail);
    struct gc_window window = {(uint32_t)from,
                               until ? (uint32_t)MIN(until, UINT32_MAX) : UINT32_MAX,
                               test->candidates.count ? yields : NULL, &test->candidates};
    struct shortlist list;
    int rc = SLURM_ERROR;

    if (attempt->to_beat)
        window.until = (uint32_t)MIN(window.until, attempt->to_beat - 1);
    attempt->question = GC_ASK_WHEN;
    attempt->candidates = test->call->candidates;
    if (open_list(&list, attempt, pool, (struct gc_search){.when = GC_LATER, .window = window})) {
        do {
            attempt->horizon = MAX(latest_start(attempt, false), from);
            /* A long list is dear, and one call up to the time to beat settles it. */
            if (attempt->to_beat && attempt->nodes && !list.search.count)
                break;
            /* The present has been tried. */
            if (attempt->horizon > test->cluster->now)
                rc = run(&list);
        } while (rc != SLURM_SUCCESS && widen(&list, attempt->nodes));
        attempt->horizon = attempt->to_beat ? attempt->to_beat - 1 : 0;
        if (rc != SLURM_SUCCESS && attempt->could_ever_run(attempt->arg))
            rc = run(&list);
    }
    /* cons_tres does not wait for shares, or for the GPUs that rounding adds. */
    if (rc == SLURM_SUCCESS)
        test->call->job->start_time = MAX(test->call->job->start_time, latest_start(attempt, true));
    gc_search_clear(&list.search);
    return rc;
}
