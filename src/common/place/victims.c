/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/place/victims.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* More jobs than this on one node are not looked at one by one. */
enum {
    MAX_VICTIMS = 2 * GC_MAX_DEVICES
};

struct victim_list {
    unsigned count;
    struct gc_victim *jobs[MAX_VICTIMS];
};

int gc_cost_compare(const struct gc_cost *a, const struct gc_cost *b)
{
    if (a->level != b->level)
        return a->level < b->level ? -1 : 1;
    if (a->jobs != b->jobs)
        return a->jobs < b->jobs ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* A job that serves several of the `missing` nodes counts in part on each. */
static struct gc_cost cost_of(struct gc_victim *const *jobs, unsigned count, unsigned missing)
{
    struct gc_cost cost = {0};

    for (unsigned i = 0; i < count; i++) {
        cost.level = MAX(cost.level, jobs[i]->level);
        cost.jobs += 1.0 / MAX(MIN(jobs[i]->nodes, missing), 1);
        cost.order = MAX(cost.order, jobs[i]->order);
    }
    return cost;
}

static bool goes_before(const struct gc_victim *a, const struct gc_victim *b)
{
    return a->level != b->level ? a->level < b->level : a->order < b->order;
}

static bool lists(struct gc_victim *const *jobs, unsigned count, const struct gc_victim *victim)
{
    while (count--)
        if (jobs[count] == victim)
            return true;
    return false;
}

/* Keeps the list in the order in which jobs go. */
static void add_victim(struct victim_list *list, struct gc_victim *victim)
{
    unsigned at = list->count;

    if (victim->chosen || at == MAX_VICTIMS || lists(list->jobs, at, victim))
        return;
    for (list->count++; at && goes_before(victim, list->jobs[at - 1]); at--)
        list->jobs[at] = list->jobs[at - 1];
    list->jobs[at] = victim;
}

/* Whether preempting its job frees what the holding names. */
static bool yields(const struct gc_target *target, unsigned h)
{
    const struct gc_victim *victim = target->holders[h];

    return victim && (!victim->suspends || target->node->holdings[h].resource == GC_HOLDS_CORES);
}

/* The node without the chosen jobs and these. */
static const struct gc_node *vacate(struct gc_node_copy *copy, const struct gc_target *target,
                                    struct gc_victim *const *jobs, unsigned count)
{
    struct gc_node *node = gc_node_copy(copy, target->node);

    for (unsigned h = 0; h < node->holding_count; h++)
        if (yields(target, h) &&
            (target->holders[h]->chosen || lists(jobs, count, target->holders[h])))
            gc_node_release(node, &node->holdings[h]);
    return node;
}

static bool suffice(const struct gc_query *query, const struct gc_target *target,
                    struct gc_victim *const *jobs, unsigned count)
{
    struct gc_node_copy copy;

    return gc_node_serves(query, vacate(&copy, target, jobs, count));
}

bool gc_target_offer(const struct gc_query *query, const struct gc_target *target,
                     struct gc_merit *merit, struct gc_offer *offer)
{
    struct gc_node_copy copy;

    return gc_offer_make(query, vacate(&copy, target, target->victims, target->victim_count), merit,
                         offer) == GC_OFFERED;
}

/* Takes out each job that the others can do without, from the dearest. */
static void spare(const struct gc_query *query, const struct gc_target *target,
                  struct victim_list *list)
{
    for (unsigned i = list->count; i--;) {
        struct gc_victim *victim = list->jobs[i];

        list->count--;
        memmove(&list->jobs[i], &list->jobs[i + 1], (list->count - i) * sizeof(victim));
        if (!suffice(query, target, list->jobs, list->count))
            add_victim(list, victim);
    }
}

/* Adds the node's other jobs, from the cheapest, until there is an offer. */
static bool complete(const struct gc_query *query, const struct gc_target *target,
                     struct victim_list *list)
{
    while (!suffice(query, target, list->jobs, list->count)) {
        struct gc_victim *next = NULL;

        for (unsigned h = 0; h < target->node->holding_count; h++) {
            struct gc_victim *victim = target->holders[h];

            if (victim && !victim->chosen && (!next || goes_before(victim, next)) &&
                !lists(list->jobs, list->count, victim))
                next = victim;
        }
        if (!next || list->count == MAX_VICTIMS)
            return false;
        add_victim(list, next);
    }
    return true;
}

static bool is_cheaper(const struct victim_list *list, const struct gc_target *target)
{
    struct gc_cost cost = cost_of(list->jobs, list->count, 1);

    return !target->possible || gc_cost_compare(&cost, &target->cost) < 0;
}

/* Starts from `list`. If `all_needed`, those jobs hold GPUs that the job would get. */
static bool try_victims(const struct gc_query *query, struct gc_target *target,
                        struct victim_list *list, bool all_needed)
{
    unsigned given = list->count;

    if (all_needed && !is_cheaper(list, target))
        return true;
    if (!complete(query, target, list))
        return false;
    if (!all_needed || list->count > given)
        spare(query, target, list);
    if (is_cheaper(list, target)) {
        memcpy(target->victims, list->jobs, list->count * sizeof(list->jobs[0]));
        target->victim_count = list->count;
        target->cost = cost_of(list->jobs, list->count, 1);
        target->possible = true;
    }
    return true;
}

/* Lists the jobs on a chunk, and returns how many of its GPUs their end would leave free. */
static unsigned list_holders(const struct gc_target *target, const uint16_t *gpus, unsigned size,
                             struct victim_list *list)
{
    const struct gc_node *node = target->node;
    unsigned freed = 0;

    list->count = 0;
    for (unsigned i = 0; i < size; i++) {
        unsigned left;

        if (gpus[i] == GC_NO_GPU)
            continue;
        left = node->gpus[gpus[i]].holders;
        for (unsigned h = 0; left && h < node->holding_count; h++) {
            if (node->holdings[h].index == gpus[i] && node->holdings[h].resource == GC_HOLDS_GPU &&
                yields(target, h)) {
                add_victim(list, target->holders[h]);
                left--;
            }
        }
        freed += !left && !node->gpus[gpus[i]].withheld;
    }
    return freed;
}

void gc_target_price(const struct gc_query *query, struct gc_target *target)
{
    const struct gc_layout *layout = target->node->layout;
    bool one_chunk = query->request->want_count == 1 && layout;
    struct victim_list list;

    target->possible = false;
    target->victim_count = 0;
    for (unsigned d = 0; layout && d < layout->count; d++) {
        const struct gc_domain *domain = &layout->domains[d];
        unsigned count = gc_tree_grant(domain->tree, query->shares[0]), span;
        bool takes_all;

        if (!count || !gc_want_accepts(&query->request->wants[0], domain))
            continue;
        /* No job is preempted for the sake of a chunk that is only preferred. */
        if (domain->tree->prefers) {
            one_chunk = false;
            continue;
        }
        span = gc_tree_span(domain->tree, count);
        takes_all = count == MIN(span, domain->tree->gpus);
        one_chunk &= takes_all;
        for (unsigned first = 0; first < domain->tree->positions; first += span)
            if (list_holders(target, domain->at + first, span, &list) >= count &&
                !try_victims(query, target, &list, takes_all))
                return;
    }
    for (unsigned i = 0; i < target->node->gpu_count; i++)
        one_chunk &= target->node->gpus[i].chunked;
    /* Where no one chunk decides, going by Slurm's order alone finds the lowest class. */
    list.count = 0;
    if (!one_chunk)
        try_victims(query, target, &list, false);
}

static bool is_ready(const struct gc_target *target)
{
    return target->possible && !target->victim_count;
}

/* How many more nodes the job needs. */
static unsigned count_missing(const struct gc_target *targets, unsigned count, unsigned wanted)
{
    unsigned ready = 0, required = 0;

    for (unsigned t = 0; t < count; t++) {
        ready += targets[t].ready;
        required += targets[t].required && !targets[t].ready;
    }
    return MAX(wanted - MIN(ready, wanted), required);
}

static struct gc_target *cheapest(struct gc_target *targets, unsigned count, unsigned missing)
{
    struct gc_target *best = NULL;
    struct gc_cost least = {0};

    for (struct gc_target *target = targets; target < targets + count; target++) {
        struct gc_cost cost;

        if (!target->possible || target->ready)
            continue;
        if (target->required)
            return target;
        cost = cost_of(target->victims, target->victim_count, missing);
        if (!best || gc_cost_compare(&cost, &least) < 0) {
            best = target;
            least = cost;
        }
    }
    return best;
}

static bool is_on(const struct gc_target *target, const struct gc_victim *victim)
{
    return lists(target->holders, target->node->holding_count, victim);
}

/* Chooses one more job, and prices again the nodes that it is on. */
static void choose(const struct gc_query *query, struct gc_target *targets, unsigned count,
                   struct gc_victim *victim)
{
    victim->chosen = true;
    for (struct gc_target *target = targets; target < targets + count; target++) {
        if (target->possible && !target->ready && is_on(target, victim)) {
            gc_target_price(query, target);
            target->ready = is_ready(target);
        }
    }
}

/* Lets the job run on if enough nodes stay ready without it. */
static void try_sparing(const struct gc_query *query, struct gc_target *targets, unsigned count,
                        unsigned wanted, struct gc_victim *victim)
{
    unsigned ready = 0;
    bool needed = false;

    victim->chosen = false;
    for (struct gc_target *target = targets; target < targets + count; target++) {
        bool stays = target->ready && (!is_on(target, victim) || suffice(query, target, NULL, 0));

        ready += stays;
        needed |= target->required && !stays;
    }
    victim->chosen = needed || ready < wanted;
    for (struct gc_target *target = targets; !victim->chosen && target < targets + count; target++)
        if (target->ready && is_on(target, victim))
            target->ready = suffice(query, target, NULL, 0);
}

static int compare_dearest_first(const void *a, const void *b)
{
    return goes_before(*(struct gc_victim *const *)a, *(struct gc_victim *const *)b) ? 1 : -1;
}

/* Counts the nodes of each victim, and returns how many holdings there are; or 0 if it is futile.
 */
static size_t prepare(struct gc_target *targets, unsigned count, unsigned wanted)
{
    size_t holdings = 1;
    unsigned possible = 0;

    for (struct gc_target *target = targets; target < targets + count; target++) {
        if (target->required && !target->possible)
            return 0;
        possible += target->possible;
        holdings += target->node->holding_count;
        target->ready = is_ready(target);
        for (unsigned v = 0; v < target->victim_count; v++)
            target->victims[v]->nodes = 0;
    }
    for (struct gc_target *target = targets; target < targets + count; target++)
        for (unsigned v = 0; v < target->victim_count; v++)
            target->victims[v]->nodes++;
    return possible >= wanted ? holdings : 0;
}

bool gc_victims_choose(const struct gc_query *query, struct gc_target *targets, unsigned count,
                       unsigned wanted)
{
    size_t room = prepare(targets, count, wanted), listed = 0;
    struct gc_victim **chosen = room ? malloc(room * sizeof(*chosen)) : NULL;
    unsigned missing;

    if (!chosen)
        return false;
    while ((missing = count_missing(targets, count, wanted))) {
        struct gc_target *target = cheapest(targets, count, missing);
        size_t first = listed;

        if (!target)
            break;
        for (unsigned v = 0; v < target->victim_count; v++)
            chosen[listed++] = target->victims[v];
        target->victim_count = 0;
        target->ready = true;
        for (size_t v = first; v < listed; v++)
            choose(query, targets, count, chosen[v]);
    }
    qsort(chosen, listed, sizeof(*chosen), compare_dearest_first);
    for (size_t v = 0; v < listed; v++) {
        if (missing)
            chosen[v]->chosen = false;
        else
            try_sparing(query, targets, count, wanted, chosen[v]);
    }
    free(chosen);
    return !missing;
}
