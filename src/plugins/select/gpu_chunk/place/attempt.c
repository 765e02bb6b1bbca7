/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/place/attempt.h"

#include "plugins/select/gpu_chunk/locks.h"
#include "plugins/select/gpu_chunk/place/commit.h"
#include "plugins/select/gpu_chunk/quirks/horizon.h"
#include "plugins/select/gpu_chunk/quirks/idle.h"
#include "plugins/select/gpu_chunk/quirks/mask.h"

/* What is set aside of one node. */
struct mask {
    gres_node_state_t *gpus; /* NULL if none are hidden */
    struct gc_hidden hidden;
    gc_list_t *copy, *usage; /* the node's GRES for this attempt, and what that replaces */
    bool is_shared;          /* the copy is that of the mask before */
    uint64_t weight;
};

struct gc_shown_node *gc_attempt_show(struct gc_attempt *attempt, unsigned index)
{
    if (attempt->count == attempt->room) {
        attempt->room = 2 * attempt->room + 1;
        xrealloc_nz(attempt->shown, attempt->room * sizeof(*attempt->shown));
    }
    attempt->shown[attempt->count].index = index;
    attempt->shown[attempt->count].start = 0;
    return &attempt->shown[attempt->count++];
}

void gc_attempt_show_all(struct gc_attempt *attempt, const bitstr_t *nodes)
{
    attempt->count = 0;
    GC_EACH_BIT (i, nodes)
        if (attempt->test->cluster->nodes[i].gpus)
            gc_attempt_show(attempt, (unsigned)i);
}

static bool shows_unchunked(const struct gc_attempt *attempt, const struct gc_offer *offer)
{
    for (unsigned w = 0; w < attempt->test->request.want_count; w++)
        if (offer->domain[w] == GC_UNCHUNKED)
            return true;
    return false;
}

/* Whether the node can show cons_tres the same idle copy of its GRES as the one before it. */
static bool is_like_last(const struct gc_attempt *attempt, const struct gc_shown_node *shown)
{
    const struct gc_cluster_node *nodes = attempt->test->cluster->nodes;

    if (attempt->question != GC_ASK_IDLE || shown == attempt->shown ||
        nodes[shown->index].kind != nodes[shown[-1].index].kind ||
        gc_attempt_masks(attempt, shown) != gc_attempt_masks(attempt, shown - 1))
        return false;
    return !gc_attempt_masks(attempt, shown) ||
           !memcmp(&shown->offer.shown, &shown[-1].offer.shown, sizeof(shown->offer.shown));
}

static void put_copy(const struct gc_shown_node *shown, struct mask *mask, gc_list_t *copy)
{
    mask->copy = copy;
    mask->usage = select_node_usage[shown->index].gres_list;
    select_node_usage[shown->index].gres_list = copy;
}

static void put_mask(const struct gc_attempt *attempt, const struct gc_shown_node *shown,
                     struct mask *mask)
{
    const struct gc_cluster_node *kept = &attempt->test->cluster->nodes[shown->index];
    const node_record_t *node = node_record_table_ptr[shown->index];
    gres_node_state_t *gpus = kept->gpus;

    *mask = (struct mask){.weight = node->sched_weight};
    mask->is_shared = is_like_last(attempt, shown);
    if (mask->is_shared) {
        put_copy(shown, mask, mask[-1].copy);
        return;
    }
    /* A reservation may be placed under the node read lock, so it must leave the node as it is. */
    if (attempt->question == GC_ASK_IDLE || gc_call_is_reservation(attempt->test->call)) {
        put_copy(shown, mask, gres_node_state_list_dup(node->gres_list));
        gpus = gc_gpustate_find(mask->copy);
        if (attempt->question == GC_ASK_IDLE)
            gres_node_state_dealloc_all(mask->copy);
        /* With a record for each GPU, a reservation holds certain GPUs and not just a count. */
        if (kept->chunks && (gc_call_is_reservation(attempt->test->call) ||
                             gc_job_is_confined(attempt->test->call->job)))
            gc_gpustate_itemize(gpus, kept->chunks);
    } else {
        GC_ASSERT_LOCKS(GC_HOLDS(NODE_LOCK, WRITE_LOCK));
    }
    if (gc_attempt_masks(attempt, shown)) {
        mask->gpus = gpus;
        gc_gpustate_itemize(gpus, kept->chunks);
        gc_gpustate_hide(gpus, &shown->offer.shown, shows_unchunked(attempt, &shown->offer),
                         &mask->hidden);
    } else if (kept->has_drains && kept->chunks && attempt->question != GC_ASK_IDLE &&
               gc_call_is_reservation(attempt->test->call)) {
        struct gc_set sound,
            drained = gc_drains_indexes(&gc_table_get(attempt->test->call->table, node)->drains);

        gc_set_fill(&sound, kept->node.gpu_count);
        gc_set_subtract(&sound, &drained);
        mask->gpus = gpus;
        gc_gpustate_hide(gpus, &sound, true, &mask->hidden);
    }
}

static void take_mask(const struct gc_shown_node *shown, struct mask *mask)
{
    node_record_table_ptr[shown->index]->sched_weight = mask->weight;
    if (mask->gpus)
        gc_gpustate_reveal(mask->gpus, &mask->hidden);
    if (mask->copy)
        select_node_usage[shown->index].gres_list = mask->usage;
    if (!mask->is_shared)
        FREE_NULL_LIST(mask->copy);
}

static int ask(const struct gc_attempt *attempt, struct gc_call *call)
{
    uint64_t now_only = call->job->bit_flags & TEST_NOW_ONLY;
    time_t horizon = attempt->horizon;
    int rc;

    if (call->mode != SELECT_MODE_WILL_RUN)
        return gc_call_cons_tres(call);
    if (attempt->question != GC_ASK_WHEN) {
        call->job->bit_flags |= TEST_NOW_ONLY;
        /* With candidates, cons_tres would still go on to jobs that end later. */
        horizon = call->candidates ? 1 : 0;
    }
    rc = horizon ? gc_cons_tres_until(call, attempt->test->cluster, horizon)
                 : gc_call_cons_tres(call);
    call->job->bit_flags = (call->job->bit_flags & ~TEST_NOW_ONLY) | now_only;
    if (rc == SLURM_SUCCESS && attempt->question != GC_ASK_WHEN &&
        call->job->start_time > time(NULL))
        return SLURM_ERROR;
    return rc;
}

/* Whether the job's GPUs on some node may lie on more sockets than it has tasks there. */
static bool has_sockets_without_tasks(const struct gc_attempt *attempt)
{
    const struct gc_query *query = attempt->query;
    /* Untied tasks need not lie beside the GPUs at all. */
    unsigned tasks = attempt->wording < GC_WORDING_UNTIED ? query->need.likely_tasks : 1;

    for (unsigned i = 0; !attempt->unmasked && i < attempt->count; i++)
        if ((unsigned)__builtin_popcountll(attempt->shown[i].offer.sockets) > tasks)
            return true;
    return query->split.is_plain && gc_request_has_total(query->request);
}

/*
 * With enforce-binding, cons_tres gives a job only the GPUs of the sockets on which it has put
 * tasks. A chunk may lie on more, and the job then fails or comes out short. Asked again without
 * the flag, it prefers the same cores and selects every GPU; gc_commit() checks the cores.
 */
static int ask_for_all_gpus(struct gc_attempt *attempt, struct gc_call *call)
{
    job_record_t *job = call->job;
    bitstr_t *all = attempt->test->request.binds ? bit_copy(call->nodes) : NULL;
    int rc = ask(attempt, call);

    attempt->was_unbound = false;
    if (all && (rc == SLURM_SUCCESS
                    ? job->job_resrcs && (gc_commit_lacks_gpus(attempt) ||
                                          (!attempt->unmasked && gc_commit_lacks_total(attempt)))
                    : has_sockets_without_tasks(attempt))) {
        if (rc != SLURM_SUCCESS)
            bit_copybits(call->nodes, all);
        FREE_NULL_LIST(attempt->victims);
        attempt->was_unbound = true;
        job->bit_flags &= ~(uint64_t)GRES_ENFORCE_BIND;
        rc = ask(attempt, call);
        job->bit_flags |= GRES_ENFORCE_BIND;
    }
    FREE_NULL_BITMAP(all);
    return rc;
}

static unsigned most_threads(const struct gc_attempt *attempt)
{
    unsigned threads = 1;

    for (unsigned i = 0; i < attempt->count; i++)
        threads = MAX(threads, attempt->test->cluster->nodes[attempt->shown[i].index].node.threads);
    return threads;
}

/* Whether only cons_tres can see to the job's GPUs for each socket on a node that it has chosen. */
static bool leaves_sockets_open(const struct gc_attempt *attempt)
{
    for (unsigned w = 0; w < attempt->test->request.want_count; w++) {
        for (unsigned i = 0; attempt->test->request.wants[w].per_socket && i < attempt->count;
             i++) {
            const struct gc_shown_node *shown = &attempt->shown[i];

            if (gc_attempt_chose(attempt, shown) && shown->offer.domain[w] == GC_UNCHUNKED &&
                attempt->test->cluster->nodes[shown->index].node.gpus[0].sockets)
                return true;
        }
    }
    return false;
}

static int ask_in_words(struct gc_attempt *attempt, struct gc_call call, enum gc_wording wording,
                        const struct gc_query *query)
{
    const struct gc_job_test *test = attempt->test;
    job_record_t *job = call.job;
    uint32_t priority = job->priority, reason = job->state_reason;
    struct gc_reworded old;
    int rc;

    gc_wording_apply(&old, wording, &call, query, test->wants, gc_job_test_least_nodes(test, query),
                     most_threads(attempt));
    rc = call.min_nodes <= call.max_nodes && gc_call_has_nodes(&call)
             ? ask_for_all_gpus(attempt, &call)
             : SLURM_ERROR;
    gc_wording_undo(&old, job, query, test->wants);
    /* cons_tres holds a job whose tasks it cannot lay out, but other nodes or words may do. */
    job->priority = priority;
    job->state_reason = reason;
    if (rc == SLURM_SUCCESS && wording >= GC_WORDING_PER_NODE && leaves_sockets_open(attempt))
        return SLURM_ERROR;
    return rc;
}

/* Whether cons_tres has left the job short on nodes where other words may give it all. */
static bool may_ask_for_more(const struct gc_attempt *attempt, const struct gc_call *call)
{
    const struct gc_job_test *test = attempt->test;
    bool has_counts = attempt->query->split.nodes
                          ? bit_set_count(call->nodes) == (int)attempt->query->split.nodes
                          : !gc_request_has_total(&test->request);

    return has_counts && attempt->wording < GC_WORDING_UNTIED && !call->candidates &&
           !test->part_nodes && (gc_commit_lacks_cpus(attempt) || gc_commit_lacks_gpus(attempt));
}

static int ask_for_more(struct gc_attempt *attempt, const struct gc_call *call)
{
    struct gc_request request = attempt->test->request;
    struct gc_query query;

    request.min_nodes = request.max_nodes = (unsigned)bit_set_count(call->nodes);
    query = gc_query_make(&request, attempt->query->split, attempt->query->now);
    if (ask_in_words(attempt, *call, gc_wording_of_last_resort(call->job, &query), &query) ==
        SLURM_SUCCESS)
        return SLURM_SUCCESS;
    if (attempt->wording != GC_WORDING_AS_SLURM)
        return SLURM_ERROR;
    for (unsigned i = 0; i < attempt->count; i++)
        bit_set(call->nodes, attempt->shown[i].index);
    return ask_in_words(attempt, *call, attempt->wording, attempt->query);
}

static int run_worded(struct gc_attempt *attempt, struct gc_call *call)
{
    int rc = ask_in_words(attempt, *call, attempt->wording, attempt->query);
    bool selects = rc == SLURM_SUCCESS && call->job->job_resrcs && !attempt->unmasked;

    /* Slurm would accept such a job, and then start it short or not at all. */
    if (rc == SLURM_SUCCESS && attempt->unmasked && attempt->question == GC_ASK_IDLE &&
        call->job->job_resrcs && gc_commit_lacks_total(attempt))
        rc = SLURM_ERROR;
    if (selects && may_ask_for_more(attempt, call))
        rc = ask_for_more(attempt, call);
    if (selects && rc == SLURM_SUCCESS)
        rc = gc_commit(attempt);
    if (rc != SLURM_SUCCESS)
        free_job_resources(&call->job->job_resrcs);
    return rc;
}

static int run_masked(struct gc_attempt *attempt, struct gc_call *call)
{
    const struct gc_query *query = attempt->query;
    enum gc_wording wording = attempt->wording;
    int rc;

    /* Where cons_tres picks the GPUs or their counts, the job is as it would be in plain Slurm. */
    if (!attempt->unmasked && !query->split.is_plain && query->shares[0] &&
        gc_wording_may_hang(call, query))
        attempt->wording = gc_wording_of_last_resort(call->job, query);
    rc = run_worded(attempt, call);
    attempt->wording = wording;
    return rc;
}

static struct gc_call call_for(struct gc_attempt *attempt)
{
    struct gc_call call = *attempt->test->call;

    FREE_NULL_BITMAP(attempt->nodes);
    FREE_NULL_LIST(attempt->victims);
    call.nodes = attempt->nodes = bit_alloc(bit_size(call.nodes));
    call.candidates = attempt->candidates;
    call.victims = &attempt->victims;
    if (attempt->question == GC_ASK_IF_NOW)
        call.mode = SELECT_MODE_WILL_RUN;
    if (attempt->max_nodes)
        call.max_nodes = MIN(call.max_nodes, attempt->max_nodes);
    /* cons_tres would spread a total over more nodes than tasks, and Slurm then loses GPUs. */
    if (!attempt->unmasked && gc_request_has_total(&attempt->test->request))
        call.max_nodes = MIN(call.max_nodes, attempt->test->request.max_nodes);
    call.req_nodes = MIN(call.req_nodes, call.max_nodes);
    for (unsigned i = 0; i < attempt->count; i++)
        bit_set(call.nodes, attempt->shown[i].index);
    return call;
}

int gc_attempt_run(struct gc_attempt *attempt)
{
    const struct gc_job_test *test = attempt->test;
    struct mask *masks = xcalloc_nz(attempt->count + 1, sizeof(*masks));
    struct gc_call call = call_for(attempt);
    struct gc_idle idle;
    int rc;

    for (unsigned i = 0; i < attempt->count; i++)
        put_mask(attempt, &attempt->shown[i], &masks[i]);
    if (attempt->question != GC_ASK_IDLE) {
        rc = run_masked(attempt, &call);
    } else if (gc_call_is_reservation(&call)) {
        call.mode = SELECT_MODE_TEST_ONLY;
        rc = run_masked(attempt, &call);
    } else {
        gc_idle_enter(&idle, &call, gc_job_is_confined(call.job), test->wants,
                      test->request.want_count);
        rc = run_masked(attempt, &call);
        gc_idle_leave(&idle, call.job);
    }
    for (unsigned i = 0; i < attempt->count; i++)
        take_mask(&attempt->shown[i], &masks[i]);
    xfree(masks);
    return rc;
}

void gc_attempt_clear(struct gc_attempt *attempt)
{
    FREE_NULL_BITMAP(attempt->nodes);
    FREE_NULL_LIST(attempt->victims);
    xfree(attempt->shown);
    attempt->count = attempt->room = 0;
}
