/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/plans.h"

#include "plugins/select/gpu_chunk/attempt.h"
#include "plugins/select/gpu_chunk/queue.h"

static unsigned fewest_nodes(const struct gc_call *call)
{
    bitstr_t *required = call->job->details->req_node_bitmap;
    uint32_t tasks = gc_job_tasks(call->job), per_node = call->job->details->ntasks_per_node;
    unsigned nodes = MAX(call->min_nodes, 1);

    if (required)
        nodes = MAX(nodes, (unsigned)bit_set_count(required));
    if (per_node && per_node != NO_VAL16)
        nodes = MAX(nodes, (tasks + per_node - 1) / per_node);
    return nodes;
}

void gc_plans_open(struct gc_plans *plans, struct gc_search *search)
{
    const struct gc_call *call = search->call;
    uint32_t tasks = gc_job_tasks(call->job), most = call->job->details->max_nodes;

    *plans = (struct gc_plans){.search = search, .judged = true};
    if (!search->request.has_total)
        return;
    plans->next_nodes = fewest_nodes(call);
    plans->max_nodes = MIN(call->max_nodes, search->site_count);
    if (tasks)
        plans->max_nodes = MIN(plans->max_nodes, MAX(tasks, plans->next_nodes));
    /* Slurm itself caps the nodes at the tasks, so such a maximum is not the job's wish. */
    plans->asked_nodes = most && most != tasks ? MAX(most, plans->next_nodes) : plans->next_nodes;
}

void gc_plans_close(struct gc_plans *plans)
{
    xfree(plans->found);
}

static bool divides(const struct gc_request *request, unsigned nodes)
{
    for (unsigned w = 0; w < request->count; w++)
        if (!gc_want_share(&request->wants[w], nodes))
            return false;
    return true;
}

/* Whether the plan has nodes enough, and among them a chunked one that no earlier plan serves. */
static bool adds_something(const struct gc_search *search, struct gc_plan plan)
{
    const struct gc_round round = {search, GC_STAGE_EVER, plan, 0};
    struct gc_cost_memo memo = {0};
    unsigned members = 0;
    bool adds = false;

    for (unsigned i = 0; i < search->site_count && !(adds && members >= plan.nodes); i++) {
        const struct gc_site *site = &search->sites[i];

        if (gc_offer_cost(&round, site, &memo) != GC_COST_NEVER) {
            members++;
            adds |= site->chunks && !site->settled;
        }
    }
    return adds && members >= plan.nodes;
}

static bool has_unsettled_site(const struct gc_search *search)
{
    for (unsigned i = 0; i < search->site_count; i++)
        if (search->sites[i].chunks && !search->sites[i].settled)
            return true;
    return false;
}

/* Tests the plan on idle hardware. If it passes, its nodes need no wider split. */
static bool settle(struct gc_search *search, struct gc_plan plan)
{
    const struct gc_round round = {search, GC_STAGE_EVER, plan, 0};
    struct gc_attempt attempt = {.round = &round};
    struct gc_cost_memo memo = {0};
    struct gc_queue queue;
    bool passes;

    gc_queue_open(&queue, &round);
    passes = gc_attempt_widening(&attempt, &queue) == SLURM_SUCCESS;
    gc_attempt_clear(&attempt);
    gc_queue_close(&queue);
    for (unsigned i = 0; passes && i < search->site_count; i++)
        if (!search->sites[i].settled &&
            gc_offer_cost(&round, &search->sites[i], &memo) != GC_COST_NEVER)
            search->sites[i].settled = plan.nodes;
    return passes;
}

/* Whether plain Slurm could not fit the job on fewer nodes either. */
static bool needs_nodes(const struct gc_search *search, unsigned nodes)
{
    struct gc_call call = *search->call;
    bool needs;

    call.nodes = bit_copy(call.nodes);
    call.mode = SELECT_MODE_TEST_ONLY;
    call.max_nodes = nodes - 1;
    call.req_nodes = MIN(call.req_nodes, call.max_nodes);
    needs = gc_call_stock(&call) != SLURM_SUCCESS;
    FREE_NULL_BITMAP(call.nodes);
    return needs;
}

static bool find_split(struct gc_plans *plans, struct gc_plan *plan)
{
    struct gc_search *search = plans->search;

    if (!plans->next_nodes || plans->next_nodes > plans->max_nodes)
        return false;
    if (!plans->judged)
        plans->pushed |= !settle(search, plans->found[plans->count - 1]);
    plans->judged = true;
    if (!has_unsettled_site(search))
        return false;
    while (plans->next_nodes <= plans->max_nodes) {
        *plan = (struct gc_plan){plans->next_nodes++, plans->asked_nodes, plans->pushed};
        if (!divides(&search->request, plan->nodes))
            continue;
        if (adds_something(search, *plan))
            return true;
        plan->needed = true;
        if (!plans->pushed && adds_something(search, *plan) && needs_nodes(search, plan->nodes))
            return true;
    }
    return false;
}

bool gc_plans_get(struct gc_plans *plans, unsigned index, struct gc_plan *plan)
{
    if (index < plans->count) {
        *plan = plans->found[index];
        return true;
    }
    if (plans->tried_as_is)
        return false;
    if (find_split(plans, plan)) {
        plans->judged = false;
    } else {
        /* Counts per node need no split, and unchunked GPUs take any split of a total. */
        *plan = (struct gc_plan){0};
        plans->tried_as_is = true;
    }
    xrecalloc(plans->found, plans->count + 1, sizeof(*plans->found));
    plans->found[plans->count++] = *plan;
    return true;
}
