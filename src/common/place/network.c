/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/place/network.h"

#include <stdlib.h>
#include <sys/param.h>

enum detour {
    TAKEN,     /* its whole leaf is */
    LAST_LEAF, /* the best of that leaf are */
    ELSEWHERE,
};

#define SHORT_RUN (UINT32_MAX / 2)

/* As cons_tres does: the shortest run of like neighbours that holds the job, or else the longest.
 */
static void measure_runs(struct gc_rank *ranks, unsigned count, unsigned wanted)
{
    for (unsigned first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && ranks[end].node == ranks[end - 1].node + 1 &&
                              !gc_rank_compare_offers(&ranks[end], &ranks[first]);)
            end++;
        for (unsigned i = first; i < end; i++)
            ranks[i].slack = end - first >= wanted ? end - first : SHORT_RUN - (end - first);
    }
}

struct leaf {
    unsigned number;
    unsigned node;   /* any one under it */
    unsigned open;   /* nodes that the job may or may not take */
    unsigned taken;  /* nodes that it takes in any case */
    unsigned above;  /* its switch on the level that is being tried */
    uint64_t weight; /* the lowest of its open nodes */
    enum detour detour;
};

/* Compares what comes before the network in a rank, and whether the node has room. */
static int compare_class(const struct gc_network *network, const struct gc_rank *a,
                         const struct gc_rank *b)
{
    if (a->optional != b->optional)
        return a->optional - b->optional;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->merit.shares_cores != b->merit.shares_cores)
        return a->merit.shares_cores - b->merit.shares_cores;
    if (a->weight != b->weight && !network->has_blocks)
        return a->weight < b->weight ? -1 : 1;
    return a->merit.cramped - b->merit.cramped;
}

/* A rank of the class in which the job's last node lies. Classes are few. */
static const struct gc_rank *last_class(const struct gc_network *network,
                                        const struct gc_rank *ranks, unsigned count,
                                        unsigned wanted)
{
    const struct gc_rank *last = NULL;

    for (unsigned passed = 0; passed < wanted && passed < count;) {
        const struct gc_rank *next = NULL;
        unsigned members = 0;

        for (unsigned i = 0; i < count; i++) {
            int order = next ? compare_class(network, &ranks[i], next) : -1;

            if (order > 0 || (last && compare_class(network, &ranks[i], last) <= 0))
                continue;
            members = order ? 1 : members + 1;
            next = &ranks[i];
        }
        last = next;
        passed += members;
    }
    return last;
}

/* By switch; there the leaves that the job is on anyway, and then the largest. */
static int compare_leaves(const void *a, const void *b)
{
    const struct leaf *x = a, *y = b;

    if (x->above != y->above)
        return x->above < y->above ? -1 : 1;
    if (!x->taken != !y->taken)
        return x->taken ? -1 : 1;
    if (x->open != y->open)
        return x->open > y->open ? -1 : 1;
    return x->number < y->number ? -1 : 1;
}

static int compare_numbers(const void *a, const void *b)
{
    return ((const struct leaf *)a)->number < ((const struct leaf *)b)->number ? -1 : 1;
}

/* The leaves under one switch, in the order of compare_leaves(). */
struct route {
    struct leaf *leaves;
    unsigned count;
    unsigned used; /* how many of them the job needs */
    unsigned open, taken;
    uint64_t weight;
};

static struct route route_from(struct leaf *leaves, const struct leaf *end, unsigned missing)
{
    struct route route = {.leaves = leaves, .weight = UINT64_MAX};

    for (const struct leaf *leaf = leaves; leaf < end && leaf->above == leaves->above; leaf++) {
        route.count++;
        route.used += leaf->taken || route.open < missing;
        route.open += leaf->open;
        route.taken += leaf->taken;
        route.weight = MIN(route.weight, leaf->weight);
    }
    return route;
}

static bool is_better(const struct route *a, const struct route *b)
{
    if (a->weight != b->weight)
        return a->weight < b->weight;
    return a->used != b->used ? a->used < b->used : a->open < b->open;
}

/* Takes the largest leaves whole, and the rest from the tightest leaf that holds it. */
static void mark_route(const struct route *route, unsigned missing)
{
    struct leaf *leaf = route->leaves, *end = leaf + route->count, *last;

    for (; leaf->open < missing; leaf++) {
        leaf->detour = TAKEN;
        missing -= leaf->open;
    }
    for (last = leaf; leaf < end && leaf->open >= missing && !leaf->taken == !last->taken; leaf++)
        if (leaf->open < last->open)
            last = leaf;
    last->detour = LAST_LEAF;
}

static bool choose_leaves(const struct gc_network *network, struct leaf *leaves, unsigned count,
                          unsigned taken, unsigned missing)
{
    for (unsigned level = 0; level < network->level_count; level++) {
        struct route best = {0}, route;

        for (unsigned i = 0; i < count; i++)
            leaves[i].above = leaves[i].open || leaves[i].taken
                                  ? network->levels[level].of_node[leaves[i].node]
                                  : 0;
        qsort(leaves, count, sizeof(*leaves), compare_leaves);
        for (unsigned first = 0; first < count; first += route.count) {
            route = route_from(leaves + first, leaves + count, missing);
            if (!leaves[first].above || route.taken < taken || route.open < missing)
                continue;
            if (!best.count || is_better(&route, &best))
                best = route;
        }
        if (best.count) {
            mark_route(&best, missing);
            qsort(leaves, count, sizeof(*leaves), compare_numbers);
            return true;
        }
    }
    return false;
}

bool gc_network_route(const struct gc_network *network, struct gc_rank *ranks, unsigned count,
                      unsigned wanted)
{
    const struct gc_switch_level *bottom = &network->levels[0];
    struct gc_rank last;
    struct leaf *leaves;
    unsigned taken = 0;
    bool found;

    if (!network->level_count) {
        measure_runs(ranks, count, wanted);
        return true;
    }
    leaves = count >= wanted ? calloc(bottom->count + 1, sizeof(*leaves)) : NULL;
    if (!leaves)
        return false;
    last = *last_class(network, ranks, count, wanted);
    for (unsigned i = 0; i <= bottom->count; i++)
        leaves[i] = (struct leaf){.number = i, .weight = UINT64_MAX, .detour = ELSEWHERE};
    for (unsigned i = 0; i < count; i++) {
        struct leaf *leaf = &leaves[bottom->of_node[ranks[i].node]];
        int order = compare_class(network, &ranks[i], &last);

        leaf->node = ranks[i].node;
        leaf->open += !order;
        if (!order)
            leaf->weight = MIN(leaf->weight, ranks[i].weight);
        leaf->taken += order < 0;
        taken += order < 0;
    }
    /* One node is under one switch wherever it is, so there the leaf only breaks ties. */
    found =
        !leaves[0].open && !leaves[0].taken &&
        (wanted == 1 || choose_leaves(network, leaves, bottom->count + 1, taken, wanted - taken));
    for (unsigned i = 0; found && i < count; i++) {
        const struct leaf *leaf = &leaves[bottom->of_node[ranks[i].node]];

        if (wanted == 1)
            ranks[i].slack = leaf->open * (bottom->count + 1) + leaf->number;
        else if (compare_class(network, &ranks[i], &last) >= 0)
            ranks[i].detour = compare_class(network, &ranks[i], &last) ? ELSEWHERE : leaf->detour;
        ranks[i].outside = network->has_blocks && ranks[i].detour == ELSEWHERE;
    }
    free(leaves);
    return found;
}
