/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/preempt.h"

#include "plugins/select/gpu_chunk/tenants.h"

enum role {
    ELSEWHERE, /* the candidate is on none of the nodes */
    NEIGHBOUR, /* it is on one, and its CPUs or memory may be needed */
    HOLDER,    /* it holds a GPU of a chunk on offer */
};

struct casting {
    const struct gc_offer **offer_at; /* by node index */
    bitstr_t *nodes;
    const struct gc_request *request;
    enum role role;
};

static bool offers_chunked(const struct gc_offer *offer, const struct gc_request *request,
                           const struct gc_set *indexes)
{
    struct gc_set shown = *indexes, positions;

    gc_set_keep(&shown, &offer->shown);
    for (unsigned w = 0; w < request->count; w++) {
        if (offer->domain[w] == GC_UNCHUNKED)
            continue;
        gc_domain_positions(&offer->site->chunks->layout.domains[offer->domain[w]], &shown,
                            &positions);
        if (gc_set_count(&positions))
            return true;
    }
    return false;
}

static void cast_holding(int node_index, bitstr_t *gpus, void *arg)
{
    struct casting *casting = arg;
    const struct gc_offer *offer = casting->offer_at[node_index];
    struct gc_set held = {0};

    if (!offer)
        return;
    gc_set_add_bits(&held, gpus);
    if (offers_chunked(offer, casting->request, &held))
        casting->role = HOLDER;
}

static int cast_component(void *item, void *arg)
{
    struct casting *casting = arg;
    job_record_t *job = item;

    if (job->node_bitmap && bit_overlap_any(job->node_bitmap, casting->nodes)) {
        casting->role = MAX(casting->role, NEIGHBOUR);
        gc_job_visit_holdings(job, cast_holding, casting);
    }
    return 0;
}

/* Returns each candidate's role, to xfree(). */
static enum role *cast_candidates(const struct gc_attempt *attempt, const struct gc_prices *prices)
{
    const struct gc_search *search = attempt->round->search;
    enum role *roles = xcalloc(prices->candidate_count + 1, sizeof(*roles));
    struct casting casting = {
        .offer_at = xcalloc((size_t)node_record_count, sizeof(*casting.offer_at)),
        .nodes = bit_alloc(bit_size(search->call->nodes)),
        .request = &search->request,
    };

    for (unsigned i = 0; i < attempt->count; i++) {
        casting.offer_at[attempt->offers[i].site->node->index] = &attempt->offers[i];
        bit_set(casting.nodes, attempt->offers[i].site->node->index);
    }
    for (unsigned i = 0; i < prices->candidate_count; i++) {
        job_record_t *job = prices->candidates[i].job;

        /* A licence can be had from a job on any node. */
        casting.role = search->call->job->license_list && job->license_list ? NEIGHBOUR : ELSEWHERE;
        if (job->het_job_list)
            list_for_each_ro(job->het_job_list, cast_component, &casting);
        else
            cast_component(job, &casting);
        roles[i] = casting.role;
    }
    FREE_NULL_BITMAP(casting.nodes);
    xfree(casting.offer_at);
    return roles;
}

static void append_roles(gc_list_t *list, const struct gc_prices *prices, const enum role *roles,
                         enum role lowest, enum role highest)
{
    for (unsigned i = 0; i < prices->candidate_count; i++)
        if (roles[i] >= lowest && roles[i] <= highest)
            list_append(list, prices->candidates[i].job);
}

/* Runs the attempt with the candidates listed so far. */
static int run(struct gc_attempt *attempt)
{
    const struct gc_search *search = attempt->round->search;
    int rc;

    if (list_is_empty(attempt->candidates))
        return SLURM_ERROR;
    /* Keeps a will-run test from going on to jobs that end later. */
    attempt->horizon = 1;
    rc = gc_attempt_run(attempt);
    if (rc == SLURM_SUCCESS && search->call->mode == SELECT_MODE_WILL_RUN &&
        search->call->job->start_time > time(NULL))
        return SLURM_ERROR;
    return rc;
}

/* Lets cons_tres choose nodes by Slurm's order of preemption, and keeps only their offers. */
static int narrow(struct gc_attempt *attempt, struct gc_offer *offers,
                  const struct gc_prices *prices)
{
    enum role *roles = cast_candidates(attempt, prices);
    unsigned kept = 0;
    int rc;

    list_flush(attempt->candidates);
    append_roles(attempt->candidates, prices, roles, NEIGHBOUR, HOLDER);
    xfree(roles);
    rc = run(attempt);
    if (rc != SLURM_SUCCESS)
        return rc;
    for (unsigned i = 0; i < attempt->count; i++) {
        if (gc_attempt_chose(attempt, &offers[i])) {
            struct gc_offer chosen = offers[i];

            offers[i] = offers[kept];
            offers[kept++] = chosen;
        }
    }
    attempt->count = kept;
    return SLURM_SUCCESS;
}

static int is_job(void *item, void *job)
{
    return item == job;
}

/* cons_tres frees only the count asked for, which a rounded count exceeds. */
static void add_missed_holders(struct gc_attempt *attempt, const struct gc_prices *prices,
                               const enum role *roles)
{
    for (unsigned i = 0; i < prices->candidate_count; i++) {
        job_record_t *job = prices->candidates[i].job;

        if (roles[i] != HOLDER ||
            (attempt->victims && list_find_first_ro(attempt->victims, is_job, job)))
            continue;
        if (!attempt->victims)
            attempt->victims = list_create(NULL);
        list_append(attempt->victims, job);
        free_job_resources(&attempt->round->search->call->job->job_resrcs);
    }
}

/* cons_tres preempts from the front of its list, so the holders lead, and at first stand alone. */
static int settle(struct gc_attempt *attempt, const struct gc_prices *prices)
{
    enum role *roles = cast_candidates(attempt, prices);
    int rc;

    list_flush(attempt->candidates);
    append_roles(attempt->candidates, prices, roles, HOLDER, HOLDER);
    rc = run(attempt);
    if (rc != SLURM_SUCCESS) {
        append_roles(attempt->candidates, prices, roles, NEIGHBOUR, NEIGHBOUR);
        rc = run(attempt);
    }
    if (rc == SLURM_SUCCESS && bit_set_count(attempt->nodes) == (int)attempt->count)
        add_missed_holders(attempt, prices, roles);
    xfree(roles);
    return rc;
}

struct reckoning {
    const struct gc_prices *prices;
    uint32_t level;
};

static int reckon_victim(void *job, void *arg)
{
    struct reckoning *reckoning = arg;
    const struct gc_candidate *candidate =
        gc_prices_candidate(reckoning->prices, gc_job_leader_id(job));

    if (candidate)
        reckoning->level = MAX(reckoning->level, candidate->price.level);
    return 0;
}

static int try_shortlist(struct gc_queue *queue, const struct gc_prices *prices,
                         struct gc_attempt *attempt)
{
    int rc = SLURM_SUCCESS;

    attempt->offers = queue->offers;
    attempt->count = queue->count;
    if (queue->count > gc_round_nodes(queue->round))
        rc = narrow(attempt, queue->offers, prices);
    return rc == SLURM_SUCCESS ? settle(attempt, prices) : rc;
}

int gc_preempt(struct gc_queue *queue, const struct gc_prices *prices, struct gc_attempt *attempt)
{
    int rc;

    attempt->candidates = list_create(NULL);
    gc_queue_admit(queue, gc_round_nodes(queue->round));
    for (;;) {
        struct reckoning paid = {prices, 0};

        rc = try_shortlist(queue, prices, attempt);
        if (rc != SLURM_SUCCESS) {
            if (!gc_queue_widen(queue))
                break;
            continue;
        }
        /* CPUs or memory may have cost more than the GPUs of a node that was left out. */
        if (attempt->victims)
            list_for_each_ro(attempt->victims, reckon_victim, &paid);
        if (gc_queue_next_level(queue) >= paid.level)
            break;
        gc_queue_widen(queue);
    }
    FREE_NULL_LIST(attempt->candidates);
    return rc;
}
