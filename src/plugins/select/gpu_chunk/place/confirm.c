/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/place/confirm.h"

enum role {
    ELSEWHERE, /* the candidate is on none of the nodes, or has been spared */
    NEIGHBOUR, /* it is on one, and what it holds may be needed */
    CHOSEN,    /* the core has found that its CPUs or memory are */
    HOLDER,    /* it holds a GPU of a chunk on offer */
};

static void find_roles_on_node(const struct gc_attempt *attempt, const struct gc_shown_node *shown,
                               enum role *roles)
{
    const struct gc_candidates *candidates = &attempt->test->candidates;
    const struct gc_node *node = &attempt->test->cluster->nodes[shown->index].node;

    for (unsigned h = 0; h < node->holding_count; h++) {
        const struct gc_holding *holding = &node->holdings[h];
        const struct gc_victim *victim = gc_candidates_find(candidates, holding->job);
        enum role *role = victim ? &roles[victim - candidates->victims] : NULL;

        if (!role)
            continue;
        if (holding->resource == GC_HOLDS_GPU && gc_set_has(&shown->offer.granted, holding->index))
            *role = HOLDER;
        else
            *role = MAX(*role, victim->chosen ? CHOSEN : NEIGHBOUR);
    }
}

/* Returns each candidate's role, to xfree(). */
static enum role *find_roles(const struct gc_attempt *attempt)
{
    const struct gc_candidates *candidates = &attempt->test->candidates;
    enum role *roles = xcalloc(candidates->count + 1, sizeof(*roles));

    /* A licence can be had from a job on any node. */
    for (unsigned i = 0; attempt->test->call->job->license_list && i < candidates->count; i++)
        roles[i] = candidates->jobs[i]->license_list ? NEIGHBOUR : ELSEWHERE;
    for (unsigned i = 0; i < attempt->count; i++)
        find_roles_on_node(attempt, &attempt->shown[i], roles);
    return roles;
}

static void append_role(gc_list_t *list, const struct gc_candidates *candidates,
                        const enum role *roles, enum role lowest, enum role highest)
{
    for (unsigned i = 0; i < candidates->count; i++)
        if (roles[i] >= lowest && roles[i] <= highest)
            list_append(list, candidates->jobs[i]);
}

/* cons_tres preempts from the front of its list, so with `holders_lead` those go first. */
static int run(struct gc_attempt *attempt, const enum role *roles, enum role lowest,
               bool holders_lead)
{
    const struct gc_candidates *candidates = &attempt->test->candidates;
    int rc;

    attempt->candidates = list_create(NULL);
    if (holders_lead)
        append_role(attempt->candidates, candidates, roles, HOLDER, HOLDER);
    append_role(attempt->candidates, candidates, roles, lowest, holders_lead ? CHOSEN : HOLDER);
    rc = gc_attempt_run(attempt);
    FREE_NULL_LIST(attempt->candidates);
    return rc;
}

int gc_confirm_any_victims(struct gc_attempt *attempt)
{
    enum role *roles = find_roles(attempt);
    int rc;

    attempt->question = GC_ASK_NOW;
    rc = run(attempt, roles, NEIGHBOUR, false);
    free_job_resources(&attempt->test->call->job->job_resrcs);
    xfree(roles);
    return rc;
}

/* Takes out each job that holds none of the GPUs and that cons_tres can do without, dearest first.
 */
static int spare(struct gc_attempt *attempt, enum role *roles, enum role lowest)
{
    int rc = SLURM_SUCCESS;

    for (unsigned i = attempt->test->candidates.count; i--;) {
        enum role role = roles[i];

        if (role < lowest || role == HOLDER)
            continue;
        roles[i] = ELSEWHERE;
        rc = run(attempt, roles, lowest, false);
        if (rc != SLURM_SUCCESS)
            roles[i] = role;
    }
    return rc == SLURM_SUCCESS ? rc : run(attempt, roles, lowest, false);
}

/* One test with all of them gone costs far less than cons_tres's own search, a test for each. */
static int confirm_ended(struct gc_attempt *attempt, enum role *roles, enum role lowest)
{
    const struct gc_need *need = &attempt->query->need;
    int rc;

    attempt->question = GC_ASK_IF_NOW;
    rc = run(attempt, roles, lowest, false);
    if (rc == SLURM_SUCCESS && (lowest == NEIGHBOUR || need->likely_cpus != need->least_cpus))
        rc = spare(attempt, roles, lowest);
    if (rc != SLURM_SUCCESS)
        return rc;
    FREE_NULL_LIST(attempt->victims);
    attempt->victims = list_create(NULL);
    append_role(attempt->victims, &attempt->test->candidates, roles, lowest, HOLDER);
    /* A job that needs nobody gone has failed to start for some other cause. */
    return list_is_empty(attempt->victims) ? SLURM_ERROR : SLURM_SUCCESS;
}

static int is_job(void *item, void *job)
{
    return item == job;
}

/* Only cons_tres can start a job on the cores of jobs that will be suspended. */
static int confirm_suspended(struct gc_attempt *attempt, const enum role *roles, enum role lowest)
{
    const struct gc_candidates *candidates = &attempt->test->candidates;
    int rc;

    attempt->question = GC_ASK_NOW;
    rc = run(attempt, roles, lowest, true);
    /* It frees only the count asked for, which a rounded count exceeds. */
    for (unsigned i = 0; rc == SLURM_SUCCESS && i < candidates->count; i++) {
        if (roles[i] != HOLDER ||
            (attempt->victims && list_find_first_ro(attempt->victims, is_job, candidates->jobs[i])))
            continue;
        if (!attempt->victims)
            attempt->victims = list_create(NULL);
        list_append(attempt->victims, candidates->jobs[i]);
        free_job_resources(&attempt->test->call->job->job_resrcs);
    }
    return rc;
}

static int confirm(struct gc_attempt *attempt, enum role *roles, enum role lowest)
{
    const struct gc_candidates *candidates = &attempt->test->candidates;
    bool has_lowest = false, suspends = false;

    for (unsigned i = 0; i < candidates->count; i++) {
        has_lowest |= roles[i] >= lowest && (lowest != NEIGHBOUR || roles[i] == NEIGHBOUR);
        suspends |= roles[i] >= lowest && candidates->victims[i].suspends;
    }
    if (!has_lowest)
        return SLURM_ERROR;
    if (suspends && attempt->test->call->mode == SELECT_MODE_RUN_NOW)
        return confirm_suspended(attempt, roles, lowest);
    return confirm_ended(attempt, roles, lowest);
}

int gc_confirm_victims(struct gc_attempt *attempt)
{
    enum role *roles = find_roles(attempt);
    int rc = confirm(attempt, roles, CHOSEN);

    if (rc != SLURM_SUCCESS)
        rc = confirm(attempt, roles, NEIGHBOUR);
    xfree(roles);
    return rc;
}
