/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/place/preempt.h"

#include "plugins/select/gpu_chunk/place/confirm.h"
#include "plugins/select/gpu_chunk/place/shortlist.h"

struct preemption {
    struct gc_attempt *attempt;
    struct gc_job_pool *pool;
    struct gc_query query; /* with the rule for CPUs that is being tried */
    unsigned wanted;
    struct gc_target *targets;
    unsigned count;
    struct gc_victim **room; /* for the targets' arrays */
};

static void list_targets(struct preemption *preemption)
{
    const struct gc_pool *pool = &preemption->pool->pool;
    const struct gc_job_test *test = preemption->attempt->test;
    bitstr_t *required = test->call->job->details->req_node_bitmap;
    struct gc_victim **next;
    size_t holdings = 0;

    preemption->targets = xcalloc_nz(pool->index->node_count + 1, sizeof(*preemption->targets));
    for (unsigned i = 0; i < pool->index->node_count; i++) {
        uint64_t weight;
        const struct gc_node *node =
            pool->weigh(i, &weight, pool->arg) ? pool->node(i, false, pool->arg) : NULL;

        if (!node)
            continue;
        preemption->targets[preemption->count++] =
            (struct gc_target){i, node, .required = required && bit_test(required, i)};
        holdings += node->holding_count;
    }
    next = preemption->room = xcalloc_nz(2 * holdings + 1, sizeof(*preemption->room));
    for (unsigned t = 0; t < preemption->count; t++) {
        struct gc_target *target = &preemption->targets[t];
        const struct gc_holding *holdings_here = target->node->holdings;

        target->holders = next;
        for (unsigned h = 0; h < target->node->holding_count; h++, next++)
            *next = h && holdings_here[h].job == holdings_here[h - 1].job
                        ? next[-1]
                        : gc_candidates_find(&test->candidates, holdings_here[h].job);
        target->victims = next;
        next += target->node->holding_count;
    }
}

/* Prices the first `count` targets afresh, with no job chosen. */
static void price(struct preemption *preemption, unsigned count)
{
    const struct gc_candidates *candidates = &preemption->attempt->test->candidates;

    for (unsigned i = 0; i < candidates->count; i++)
        candidates->victims[i].chosen = false;
    for (unsigned t = 0; t < count; t++)
        gc_target_price(&preemption->query, &preemption->targets[t]);
}

static void show(struct preemption *preemption, const struct gc_target *target)
{
    struct gc_shown_node *shown = gc_attempt_show(preemption->attempt, target->number);
    struct gc_merit merit;

    if (!gc_target_offer(&preemption->query, target, &merit, &shown->offer))
        preemption->attempt->count--;
}

/* Shows the best `wanted` of the first `count` targets that are ready. */
static void show_ready(struct preemption *preemption, unsigned count, unsigned wanted)
{
    const struct gc_pool *pool = &preemption->pool->pool;
    struct gc_rank *ranks = xcalloc_nz(count + 1, sizeof(*ranks));
    unsigned ready = 0;

    for (unsigned t = 0; t < count; t++) {
        struct gc_target *target = &preemption->targets[t];
        struct gc_rank rank = {.node = t, .optional = !target->required};

        if (!target->ready)
            continue;
        target->victim_count = 0;
        if (pool->weigh(target->number, &rank.weight, pool->arg) &&
            gc_target_offer(&preemption->query, target, &rank.merit, NULL))
            ranks[ready++] = rank;
    }
    gc_rank_heapify(ranks, ready);
    preemption->attempt->count = 0;
    while (ready && preemption->attempt->count < wanted)
        show(preemption, &preemption->targets[gc_rank_pop(ranks, &ready).node]);
    xfree(ranks);
}

/* Chooses victims that free `wanted` of the first `count` targets, and has cons_tres confirm them.
 */
static int try_targets(struct preemption *preemption, unsigned count, unsigned wanted)
{
    if (!gc_victims_choose(&preemption->query, preemption->targets, count, wanted))
        return SLURM_ERROR;
    show_ready(preemption, count, wanted);
    return gc_confirm_victims(preemption->attempt);
}

static int compare_targets(const void *a, const void *b)
{
    const struct gc_target *x = a, *y = b;
    int order = gc_cost_compare(&x->cost, &y->cost);

    if (x->possible != y->possible)
        return x->possible ? -1 : 1;
    if (x->required != y->required)
        return x->required ? -1 : 1;
    return order ? order : (x->number > y->number) - (x->number < y->number);
}

/* Lets cons_tres choose among the first `count` targets, and moves its choice to the front. */
static unsigned narrow(struct preemption *preemption, unsigned count)
{
    struct gc_attempt *attempt = preemption->attempt;
    unsigned kept = 0;

    attempt->count = 0;
    for (unsigned t = 0; t < count; t++)
        show(preemption, &preemption->targets[t]);
    if (gc_confirm_any_victims(attempt) != SLURM_SUCCESS)
        return 0;
    for (unsigned t = 0; t < count; t++) {
        struct gc_target target = preemption->targets[t];

        if (bit_test(attempt->nodes, target.number)) {
            preemption->targets[t] = preemption->targets[kept];
            preemption->targets[kept++] = target;
        }
    }
    return kept;
}

/* For what the core does not know of, such as blocks, other GRES, or more nodes for the CPUs. */
static int try_wider(struct preemption *preemption)
{
    unsigned possible = 0, shown = preemption->wanted, kept = 0;

    price(preemption, preemption->count);
    qsort(preemption->targets, preemption->count, sizeof(*preemption->targets), compare_targets);
    while (possible < preemption->count && preemption->targets[possible].possible)
        possible++;
    while (!kept && shown < possible) {
        shown = gc_shortlist_widened(shown, possible);
        kept = narrow(preemption, shown);
    }
    return kept ? try_targets(preemption, kept, kept) : SLURM_ERROR;
}

static int try_rule(struct preemption *preemption, enum gc_cpu_rule rule)
{
    preemption->query.cpu_rule = rule;
    price(preemption, preemption->count);
    return try_targets(preemption, preemption->count, preemption->wanted);
}

int gc_preempt(struct gc_attempt *attempt, struct gc_job_pool *pool)
{
    const struct gc_query *query = attempt->query;
    struct preemption preemption = {attempt, pool, *query,
                                    .wanted = gc_job_test_least_nodes(attempt->test, query)};
    int rc;

    list_targets(&preemption);
    rc = try_rule(&preemption, GC_CPUS_LIKELY);
    if (rc != SLURM_SUCCESS)
        rc = try_rule(&preemption, query->cpu_rule);
    if (rc != SLURM_SUCCESS && (!attempt->nodes || attempt->could_ever_run(attempt->arg)))
        rc = try_wider(&preemption);
    xfree(preemption.room);
    xfree(preemption.targets);
    return rc;
}
