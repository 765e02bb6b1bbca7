/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/place/split.h"

#include <sys/param.h>

/* What the idle nodes make of a split. */
struct tally {
    unsigned serving; /* nodes that have an offer */
    unsigned legal;   /* those, and the nodes that only lack CPUs or memory */
    bool adds;        /* a chunked node serves that no narrower split is known to suit */
    bool thin;        /* a node was turned down only because the share is thin */
};

static bool names_range(const struct gc_request *request)
{
    return request->asked_nodes > request->min_nodes;
}

bool gc_splits_admit(const struct gc_splits *splits, const struct gc_supply *supply,
                     struct gc_split split)
{
    /* A node that can hold the whole job takes no part of it, unless the job said that it may. */
    return supply->settled != 1 || supply->required || split.nodes <= splits->request->asked_nodes;
}

static struct gc_query query_for(const struct gc_splits *splits, struct gc_split split)
{
    struct gc_query query = gc_query_make(splits->request, split, 0);

    query.cpu_rule = splits->cpu_rule;
    query.exact = splits->exact;
    return query;
}

static bool is_open(const struct gc_splits *splits, const struct gc_supply *supply)
{
    return (!supply->settled || names_range(splits->request)) &&
           gc_request_meets_chunks(splits->request, supply->node->layout);
}

static struct tally count_nodes(const struct gc_splits *splits, struct gc_split split)
{
    struct gc_query query = query_for(splits, split);
    struct tally tally = {0};
    bool all_named_serve = true, all_named_legal = true;

    for (unsigned i = 0; i < splits->supply_count; i++) {
        const struct gc_supply *supply = &splits->supplies[i];
        struct gc_merit merit;
        enum gc_offer_result verdict;

        if (!supply->count || !gc_splits_admit(splits, supply, split))
            continue;
        verdict = gc_offer_when_idle(&query, supply->node, &merit, NULL);
        if (verdict >= GC_NO_CHUNK)
            tally.legal += supply->count;
        if (verdict == GC_OFFERED) {
            tally.serving += supply->count;
            /* A total that fits one node goes on one, whether that has chunks or not. */
            tally.adds |= is_open(splits, supply) || split.nodes == 1;
        } else if (splits->explain) {
            splits->explain(&query, i, verdict, splits->arg);
        }
        tally.thin |= verdict == GC_TOO_THIN;
        all_named_serve &= !supply->required || verdict == GC_OFFERED;
        all_named_legal &= !supply->required || verdict >= GC_NO_CHUNK;
    }
    if (!all_named_serve)
        tally.serving = 0;
    if (!all_named_legal)
        tally.legal = 0;
    return tally;
}

static bool divides(const struct gc_request *request, unsigned nodes)
{
    for (unsigned w = 0; w < request->want_count; w++)
        if (!gc_want_share(&request->wants[w], nodes))
            return false;
    return true;
}

/* 0 if no chunked node is left that a wider split could add. */
static unsigned most_nodes(const struct gc_splits *splits)
{
    unsigned nodes = 0;
    bool any_open = false;

    for (unsigned i = 0; i < splits->supply_count; i++) {
        nodes += splits->supplies[i].count;
        any_open |= splits->supplies[i].count && is_open(splits, &splits->supplies[i]);
    }
    if (splits->part_nodes)
        nodes = (unsigned)MIN(splits->request->wants[0].total, UINT16_MAX);
    return any_open ? MIN(nodes, splits->request->max_nodes) : 0;
}

static bool is_worth_trying(struct tally tally, unsigned nodes)
{
    return tally.adds && tally.serving >= nodes;
}

bool gc_splits_next(struct gc_splits *splits, struct gc_split *split)
{
    const struct gc_request *request = splits->request;
    unsigned most = most_nodes(splits);

    for (unsigned nodes = MAX(splits->last_nodes + 1, request->min_nodes); nodes <= most; nodes++) {
        unsigned here = splits->part_nodes ? splits->part_nodes : nodes;
        struct tally tally;

        splits->last_nodes = nodes;
        if (!divides(request, nodes))
            continue;
        *split = (struct gc_split){.nodes = nodes,
                                   .may_be_thin = splits->pushed || nodes <= request->asked_nodes};
        tally = count_nodes(splits, *split);
        if (is_worth_trying(tally, here))
            return true;
        splits->pushed |= tally.legal >= here && tally.serving < here;

        split->may_be_thin = true;
        if (tally.thin && splits->needs_nodes &&
            is_worth_trying(count_nodes(splits, *split), here) &&
            splits->needs_nodes(nodes, splits->arg))
            return true;
    }
    return false;
}

void gc_splits_settle(struct gc_splits *splits, struct gc_split split, bool runs)
{
    struct gc_query query = query_for(splits, split);

    splits->pushed |= !runs;
    for (unsigned i = 0; runs && i < splits->supply_count; i++) {
        struct gc_supply *supply = &splits->supplies[i];

        if (!supply->settled && gc_supplies_serving(supply, 1, &query))
            supply->settled = split.nodes;
    }
}

unsigned gc_supplies_serving(const struct gc_supply *supplies, unsigned count,
                             const struct gc_query *query)
{
    unsigned serving = 0;

    for (unsigned i = 0; i < count; i++) {
        struct gc_merit merit;

        if (supplies[i].count &&
            gc_offer_when_idle(query, supplies[i].node, &merit, NULL) == GC_OFFERED)
            serving += supplies[i].count;
        else if (supplies[i].required)
            return 0;
    }
    return serving;
}

uint64_t gc_supplies_least_grant(const struct gc_supply *supplies, unsigned count,
                                 const struct gc_query *query)
{
    uint64_t least = 0;

    for (unsigned i = 0; i < count; i++) {
        struct gc_merit merit;
        struct gc_offer offer;
        uint64_t granted;

        if (!supplies[i].count ||
            gc_offer_when_idle(query, supplies[i].node, &merit, &offer) != GC_OFFERED)
            continue;
        granted = MAX(gc_set_count(&offer.granted), query->gpus);
        least = least ? MIN(least, granted) : granted;
    }
    return least;
}

bool gc_supplies_may_need_nodes(const struct gc_supply *supplies, unsigned count,
                                const struct gc_request *request)
{
    struct gc_request whole = *request;
    uint64_t total = request->wants[0].total;

    for (unsigned i = 0; i < count; i++) {
        struct gc_node_copy copy;
        struct gc_node *node = supplies[i].count ? gc_node_copy(&copy, supplies[i].node) : NULL;
        struct gc_query query;
        uint64_t nodes;

        if (!node)
            continue;
        /* With no chunks, and the largest share that any of those nodes would take. */
        node->layout = NULL;
        gc_node_count_gpus(node);
        gc_node_release_all(node);
        nodes = (total - 1) / MAX(node->gpu_count, 1) + 1;
        whole.min_nodes = (unsigned)MIN(MAX(nodes, request->min_nodes), request->max_nodes);
        whole.wants[0].per_node = MIN((total - 1) / whole.min_nodes + 1, node->gpu_count);
        query = gc_query_make(&whole, (struct gc_split){0}, 0);
        query.cpu_rule = GC_CPUS_LIKELY;
        if (!gc_node_serves(&query, node) ||
            (request->binds && query.need.likely_cpus > node->sockets[0].cores))
            return true;
    }
    return false;
}
