/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/replay/select.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const struct gc_network no_topology;

struct gc_selector *gc_selector_create(const struct gc_history *history, bool plain)
{
    struct gc_selector *selector = calloc(1, sizeof(*selector));
    size_t nodes = history->node_count + 1;

    if (!selector)
        return NULL;
    selector->plain = plain;
    selector->chosen = calloc(nodes, sizeof(*selector->chosen));
    selector->closed = calloc(howmany(nodes, 64), sizeof(*selector->closed));
    selector->promises = calloc(nodes, sizeof(*selector->promises));
    selector->fits = calloc(nodes, sizeof(*selector->fits));
    if (gc_replay_cluster_open(&selector->cluster, history, plain) || !selector->chosen ||
        !selector->closed || !selector->promises || !selector->fits) {
        gc_selector_destroy(selector);
        return NULL;
    }
    return selector;
}

void gc_selector_destroy(struct gc_selector *selector)
{
    if (!selector)
        return;
    gc_replay_cluster_close(&selector->cluster);
    gc_search_clear(&selector->search);
    free(selector->chosen);
    free(selector->closed);
    free(selector->promises);
    free(selector->fits);
    free(selector);
}

static void take_up(struct gc_selector *selector, const struct gc_demand *demand)
{
    selector->reach = &selector->cluster.reaches[demand->target];
    selector->query = gc_demand_query(demand, &selector->request, selector->now);
}

static bool weigh_later(unsigned number, uint64_t *weight, void *arg)
{
    struct gc_selector *selector = arg;

    selector->visits++;
    *weight = selector->cluster.history->nodes[number].weight;
    return gc_bitmap_has(selector->reach->nodes, number);
}

static bool weigh_now(unsigned number, uint64_t *weight, void *arg)
{
    const struct gc_selector *selector = arg;
    const struct gc_promise *promise = &selector->promises[number];

    if (promise->until && gc_time_add(selector->now, selector->request.seconds) > promise->from)
        return false;
    return !gc_bitmap_has(selector->closed, number) && weigh_later(number, weight, arg);
}

static const struct gc_node *node_now(unsigned number, bool ends, void *arg)
{
    struct gc_selector *selector = arg;

    (void)ends;
    return gc_replay_cluster_view(&selector->cluster, selector->reach, number);
}

/* A promised node looks like one whose GPUs are all held until the promise ends. */
static const struct gc_node *node_later(unsigned number, bool ends, void *arg)
{
    struct gc_selector *selector = arg;
    uint32_t until = selector->promises[number].until;
    struct gc_node *node;

    if (!until)
        return node_now(number, ends, arg);
    node = gc_node_copy(&selector->promised_node,
                        &selector->reach->idle[selector->cluster.history->nodes[number].kind]);
    node->holdings = selector->promised;
    node->holding_count = node->gpu_count;
    node->free_gpus = 0;
    for (uint16_t i = 0; i < node->gpu_count; i++) {
        node->holdings[i] = (struct gc_holding){0, until, 1, i, GC_HOLDS_GPU};
        node->gpus[i].holders = 1;
        node->gpus[i].end = until;
    }
    return node;
}

/* Sets `chosen` and `start` through the placement core. */
static bool search_nodes(struct gc_selector *selector, enum gc_when when, uint32_t *start)
{
    struct gc_search *search = &selector->search;
    unsigned wanted = selector->request.min_nodes;
    const struct gc_pool pool = {
        .index = &selector->cluster.index,
        .network = &no_topology,
        .weigh = when == GC_NOW ? weigh_now : weigh_later,
        .node = when == GC_NOW ? node_now : node_later,
        .arg = selector,
    };

    search->query = &selector->query;
    search->pool = &pool;
    search->when = when;
    search->window.until = UINT32_MAX;
    gc_search_best(search, wanted);
    search->pool = NULL;
    selector->failed |= search->failed;
    if (search->count < wanted)
        return false;
    *start = selector->now;
    for (unsigned i = 0; i < wanted; i++) {
        struct gc_rank rank = gc_search_pop(search);

        selector->chosen[i] = rank.node;
        *start = MAX(*start, rank.start);
    }
    return true;
}

/* Lists the nodes that have room for the job by plain Slurm's rules, up to `enough` of them. */
static unsigned list_fits(struct gc_selector *selector, unsigned enough)
{
    const struct gc_index *index = &selector->cluster.index;
    /* With chunks, several small ones may add up to the count. */
    unsigned first = selector->plain ? gc_index_first_bucket(index, selector->query.gpus) : 0;
    unsigned count = 0;

    for (unsigned word = 0; word < selector->cluster.words && count < enough; word++) {
        uint64_t nodes = gc_index_word(index, first, index->bucket_count, word), weight;

        for (nodes &= ~selector->closed[word]; nodes && count < enough; nodes &= nodes - 1) {
            struct gc_plain_fit *fit = &selector->fits[count];

            fit->node = word * 64 + (unsigned)__builtin_ctzll(nodes);
            count += weigh_now(fit->node, &weight, selector) &&
                     gc_plain_weigh(&selector->query, node_now(fit->node, false, selector),
                                    (uint32_t)weight, fit);
        }
    }
    return count;
}

bool gc_select_now(struct gc_selector *selector, const struct gc_demand *demand)
{
    unsigned count;
    uint32_t start;

    if ((uint64_t)demand->gpus * demand->nodes > selector->cluster.free_gpus)
        return false;
    take_up(selector, demand);
    /* A search that fails looks at every node, so the core is asked only if there is room. */
    count = list_fits(selector, selector->plain ? UINT32_MAX : demand->nodes);
    if (count < demand->nodes)
        return false;
    if (!selector->plain)
        return search_nodes(selector, GC_NOW, &start);
    gc_plain_pick_nodes(selector->fits, count, demand->nodes, selector->chosen);
    return true;
}

void gc_select_share(struct gc_selector *selector, unsigned node, struct gc_share *share)
{
    const struct gc_node *view = node_now(node, true, selector);
    struct gc_merit merit;
    struct gc_offer offer;

    share->cores = gc_query_cores(&selector->query, view->threads);
    share->gpus = (struct gc_set){0};
    if (view->layout && gc_offer_make(&selector->query, view, &merit, &offer) == GC_OFFERED &&
        offer.domain[0] != GC_UNCHUNKED) {
        share->gpus = offer.granted;
    } else {
        struct gc_node_copy copy;
        struct gc_node *unchunked = gc_node_copy(&copy, view);

        for (unsigned i = 0; i < unchunked->gpu_count; i++)
            unchunked->gpus[i].withheld |= unchunked->gpus[i].chunked;
        gc_plain_pick_gpus(&selector->query, unchunked, &share->gpus);
    }
}

void gc_select_promise(struct gc_selector *selector, const struct gc_demand *demand)
{
    uint32_t start;

    take_up(selector, demand);
    if (!search_nodes(selector, GC_LATER, &start))
        return;
    selector->has_promises = true;
    for (unsigned i = 0; i < demand->nodes; i++) {
        struct gc_promise *promise = &selector->promises[selector->chosen[i]];

        if (!promise->until)
            promise->from = start;
        promise->until = gc_time_add(start, demand->seconds);
    }
}

void gc_select_close_partition(struct gc_selector *selector, const struct gc_demand *demand)
{
    for (unsigned word = 0; word < selector->cluster.words; word++)
        selector->closed[word] |= selector->cluster.reaches[demand->target].partition[word];
}

bool gc_select_has_room(const struct gc_selector *selector)
{
    const struct gc_index *index = &selector->cluster.index;

    for (unsigned b = 0; b < index->bucket_count; b++)
        for (unsigned word = 0; word < selector->cluster.words; word++)
            if (index->buckets[b].nodes[word] & ~selector->closed[word])
                return true;
    return false;
}

void gc_select_reset(struct gc_selector *selector)
{
    memset(selector->closed, 0, selector->cluster.words * sizeof(*selector->closed));
    if (selector->has_promises)
        memset(selector->promises, 0,
               selector->cluster.history->node_count * sizeof(*selector->promises));
    selector->has_promises = false;
}
