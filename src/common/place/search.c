/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/place/search.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static bool is_idle(const struct gc_node *node)
{
    return !node->holding_count && node->free_gpus == node->gpu_count;
}

/* Whether two idle nodes are the same in all that an offer reads. */
static bool are_twins(const struct gc_node *a, const struct gc_node *b)
{
    if (a->layout != b->layout || a->gpu_count != b->gpu_count || a->threads != b->threads ||
        a->socket_count != b->socket_count || a->idle_memory != b->idle_memory ||
        memcmp(a->sockets, b->sockets, a->socket_count * sizeof(*a->sockets)) != 0)
        return false;
    for (unsigned i = 0; i < a->gpu_count; i++)
        if (a->gpus[i].sockets != b->gpus[i].sockets)
            return false;
    return true;
}

static uint16_t load_of(const struct gc_node *node, const struct gc_merit *merit)
{
    unsigned cpus = 0;

    for (unsigned s = 0; s < node->socket_count; s++)
        cpus += node->sockets[s].cores * node->threads;
    return (uint16_t)(UINT16_MAX - (uint64_t)UINT16_MAX * merit->idle_cpus / MAX(cpus, 1));
}

/* Sets the rank's `start` and `merit`. */
static bool find_offer(const struct gc_search *search, const struct gc_window *window,
                       const struct gc_node *node, struct gc_rank *rank, struct gc_offer *offer)
{
    const struct gc_query *query = search->query;
    const struct gc_pool *pool = search->pool;
    enum gc_offer_result result;

    if (search->when == GC_LATER)
        return gc_offer_later(query, node, window, &rank->start, &rank->merit, offer);
    if (search->when == GC_IDLE) {
        result = gc_offer_when_idle(query, node, &rank->merit, offer);
    } else {
        if (!pool->explain && !gc_node_may_serve(query, node))
            return false;
        if (node->holding_count)
            node = pool->node(rank->node, true, pool->arg);
        result = node ? gc_offer_make(query, node, &rank->merit, offer) : GC_NO_SUCH_GPUS;
        if (result == GC_OFFERED)
            gc_rank_count_jobs(rank, node);
    }
    if (result != GC_OFFERED && pool->explain)
        pool->explain(query, rank->node, result, pool->arg);
    return result == GC_OFFERED;
}

/* The same, with no new look at an idle node that is like the last. */
static bool find_merit(struct gc_search *search, const struct gc_window *window,
                       struct gc_rank *rank)
{
    const struct gc_pool *pool = search->pool;
    const struct gc_node *node = pool->node(rank->node, search->when == GC_LATER, pool->arg);

    if (!node)
        return false;
    if (is_idle(node) && search->last_idle && are_twins(node, search->last_idle)) {
        rank->merit = search->idle_merit;
    } else if (!find_offer(search, window, node, rank, NULL)) {
        return false;
    } else if (is_idle(node)) {
        search->last_idle = node;
        search->idle_merit = rank->merit;
    }
    if (pool->least_loaded)
        rank->load = load_of(node, &rank->merit);
    return true;
}

bool gc_search_offer(const struct gc_search *search, const struct gc_rank *rank,
                     struct gc_offer *offer)
{
    const struct gc_node *node =
        search->pool->node(rank->node, search->when == GC_LATER, search->pool->arg);
    struct gc_rank again = *rank;

    return node && find_offer(search, &search->window, node, &again, offer);
}

/* Returns the node's new rank, or NULL. */
static const struct gc_rank *add(struct gc_search *search, const struct gc_window *window,
                                 unsigned number, bool optional)
{
    struct gc_rank rank = {.node = number, .optional = optional};

    if (!search->pool->weigh(number, &rank.weight, search->pool->arg) ||
        !find_merit(search, window, &rank))
        return NULL;
    if (search->count == search->room) {
        unsigned room = MAX(4 * search->room, GC_SEARCH_DEPTH);
        struct gc_rank *ranks = reallocarray(search->ranks, room, sizeof(*ranks));

        search->failed |= !ranks;
        if (!ranks)
            return NULL;
        search->ranks = ranks;
        search->room = room;
    }
    search->ranks[search->count] = rank;
    return &search->ranks[search->count++];
}

/* The lowest `wanted` starts or costs so far, as a heap with the highest on top. */
struct lowest {
    uint32_t *heap;
    unsigned wanted;
};

static struct lowest open_lowest(struct gc_search *search, unsigned wanted, uint32_t limit)
{
    struct lowest lowest = {malloc(wanted * sizeof(*lowest.heap)), wanted};

    search->failed |= !lowest.heap;
    for (unsigned i = 0; lowest.heap && i < wanted; i++)
        lowest.heap[i] = limit;
    return lowest;
}

/* Returns the value past which a node is of no interest. */
static uint32_t note_value(struct lowest *lowest, uint32_t value)
{
    unsigned at = 0;

    if (value >= lowest->heap[0])
        return lowest->heap[0];
    for (unsigned child; (child = 2 * at + 1) < lowest->wanted; at = child) {
        if (child + 1 < lowest->wanted && lowest->heap[child + 1] > lowest->heap[child])
            child++;
        if (lowest->heap[child] <= value)
            break;
        lowest->heap[at] = lowest->heap[child];
    }
    lowest->heap[at] = value;
    return lowest->heap[0];
}

/* Nodes that are free by the time that the job can start are all as early as each other. */
static void level_starts(struct gc_search *search, uint32_t start)
{
    for (unsigned i = 0; i < search->count; i++)
        if (!search->ranks[i].optional)
            start = MAX(start, search->ranks[i].start);
    for (unsigned i = 0; i < search->count; i++)
        search->ranks[i].start = MAX(search->ranks[i].start, start);
}

/* Ranks the nodes that the index has a free chunk for, and returns whether they are enough. */
static bool scan_filed(struct gc_search *search, unsigned wanted)
{
    const struct gc_index *index = search->pool->index;
    unsigned first = gc_index_first_bucket(index, search->query->gpus);

    for (unsigned word = 0; word * 64 < index->node_count; word++)
        for (uint64_t nodes = gc_index_word(index, first, index->bucket_count, word); nodes;
             nodes &= nodes - 1)
            add(search, &search->window, word * 64 + (unsigned)__builtin_ctzll(nodes), true);
    return search->count >= wanted;
}

/* Visits the nodes in order. Unless `complete`, it leaves out what cannot be among the best. */
static void scan(struct gc_search *search, unsigned wanted, bool complete)
{
    const struct gc_pool *pool = search->pool;
    const unsigned *required = pool->required, *required_end = required + pool->required_count;
    unsigned missing = wanted - MIN(wanted, pool->required_count), found = 0;
    struct gc_window window = search->window;
    struct lowest starts = {0};

    if (search->when == GC_LATER && missing)
        starts = open_lowest(search, missing, window.until);
    search->is_complete = true;
    for (unsigned number = 0; number < pool->index->node_count; number++) {
        const struct gc_rank *rank;

        if (required < required_end && *required == number) {
            add(search, &search->window, *required++, false);
        } else if (!complete && (!missing || (search->when == GC_IDLE && found == missing))) {
            search->is_complete = false;
            number = required < required_end ? *required - 1 : pool->index->node_count;
        } else if ((rank = add(search, &window, number, true))) {
            uint32_t latest = starts.heap ? note_value(&starts, rank->start) : window.until;

            found++;
            if (!complete && latest < window.until && !pool->required_count) {
                window.until = latest;
                search->is_complete = false;
            }
        }
    }
    if (search->when == GC_LATER)
        level_starts(search, starts.heap && found >= missing ? starts.heap[0] : 0);
    free(starts.heap);
}

/* Keeps those of a word's nodes that weigh no more than `*lowest`, which it lowers if it can. */
static uint64_t keep_lightest(const struct gc_pool *pool, unsigned word, uint64_t nodes,
                              uint64_t *lowest)
{
    uint64_t kept = 0, weight;

    while (nodes) {
        unsigned number = word * 64 + (unsigned)__builtin_ctzll(nodes);
        uint64_t alike =
            (nodes & -nodes) | (pool->alike ? nodes & pool->alike(number, pool->arg) : 0);

        if (pool->weigh(number, &weight, pool->arg) && weight <= *lowest) {
            kept = (weight == *lowest ? kept : 0) | alike;
            *lowest = weight;
        }
        nodes &= ~alike;
    }
    return kept;
}

/* Whether only end times can make a node of a later bucket better than this rank. */
static bool is_best_of_bucket(const struct gc_rank *rank, const struct gc_bucket *bucket)
{
    return !rank->merit.shares_cores && !rank->merit.cramped && !rank->merit.fit.remote &&
           rank->merit.fit.broken <= bucket->size;
}

/* Whether a node that is first filed in this bucket could cost less. */
static bool may_beat(const struct gc_bucket *bucket, uint64_t cost)
{
    return gc_fit_cost(&(struct gc_fit){.broken = (uint16_t)bucket->size}) < cost;
}

/* What a walk through the index has found of nodes that are as good as their buckets allow. */
struct walk {
    struct lowest costs;
    unsigned good;
    unsigned run, next; /* how many idle ones lie in a row, and the number after them */
};

/* Counts a good node, and returns whether no more need be seen. */
static bool has_seen_enough(struct walk *walk, const struct gc_rank *rank, bool is_free)
{
    unsigned wanted = walk->costs.wanted;

    note_value(&walk->costs, (uint32_t)gc_fit_cost(&rank->merit.fit));
    walk->good++;
    if (!is_free)
        return walk->good >= wanted + GC_SEARCH_DEPTH - 1;
    /* Wholly free nodes are all as good, but a job on several should have neighbours. */
    walk->run = rank->node == walk->next ? walk->run + 1 : 1;
    walk->next = rank->node + 1;
    return wanted == 1 || walk->run >= wanted + GC_SEARCH_DEPTH;
}

/* Looks for the lightest nodes through the index, and returns whether it is sure of the best. */
static bool walk_index(struct gc_search *search, struct walk *walk)
{
    const struct gc_pool *pool = search->pool;
    const struct gc_index *index = pool->index;
    unsigned first = gc_index_first_bucket(index, search->query->gpus), roomy = 0;
    uint64_t lowest = UINT64_MAX;

    for (unsigned word = 0; word * 64 < index->node_count; word++)
        keep_lightest(pool, word, gc_index_word(index, first, index->bucket_count, word), &lowest);
    for (unsigned b = first;
         b < index->bucket_count && may_beat(&index->buckets[b], walk->costs.heap[0]); b++) {
        for (unsigned word = 0; word * 64 < index->node_count; word++) {
            uint64_t nodes = index->buckets[b].nodes[word] & ~gc_index_word(index, first, b, word);

            for (nodes = keep_lightest(pool, word, nodes, &lowest); nodes; nodes &= nodes - 1) {
                unsigned number = word * 64 + (unsigned)__builtin_ctzll(nodes);
                const struct gc_rank *rank = add(search, &search->window, number, true);
                bool is_free;

                if (!rank || !is_best_of_bucket(rank, &index->buckets[b]))
                    continue;
                is_free = rank->merit.fit.broken == pool->node(number, false, pool->arg)->gpu_count;
                /* Which free node is best depends on the switches, if there are any. */
                if (has_seen_enough(walk, rank, is_free))
                    return !is_free || !pool->network->level_count;
            }
        }
    }
    for (unsigned i = 0; i < search->count; i++)
        roomy += !search->ranks[i].merit.shares_cores;
    return roomy >= walk->costs.wanted;
}

static bool scan_index(struct gc_search *search, unsigned wanted)
{
    struct walk walk = {.costs = open_lowest(search, wanted, UINT32_MAX)};
    bool is_sure = walk.costs.heap && walk_index(search, &walk);

    free(walk.costs.heap);
    return is_sure;
}

static void finish(struct gc_search *search, unsigned wanted)
{
    const struct gc_network *network = search->pool->network;

    search->is_routed = network && gc_network_route(network, search->ranks, search->count, wanted);
    gc_rank_heapify(search->ranks, search->count);
}

void gc_search_best(struct gc_search *search, unsigned wanted)
{
    const struct gc_pool *pool = search->pool;
    bool uses_index = search->when == GC_NOW && !pool->required_count && !pool->explain &&
                      search->query->request->want_count == 1;

    search->count = 0;
    search->last_idle = NULL;
    search->is_complete = false;
    if (uses_index && wanted && !pool->least_loaded && pool->network &&
        (wanted == 1 || !pool->network->level_count) && scan_index(search, wanted)) {
        search->is_routed =
            wanted == 1 || gc_network_route(pool->network, search->ranks, search->count, wanted);
        gc_rank_heapify(search->ranks, search->count);
        return;
    }
    search->count = 0;
    /* The index may lag, so it cannot say that there are too few nodes. */
    if (!uses_index || !scan_filed(search, wanted)) {
        search->count = 0;
        scan(search, wanted, false);
    }
    finish(search, wanted);
}

void gc_search_all(struct gc_search *search, unsigned wanted)
{
    search->count = 0;
    search->last_idle = NULL;
    scan(search, wanted, true);
    finish(search, wanted);
}

void gc_search_clear(struct gc_search *search)
{
    free(search->ranks);
    search->ranks = NULL;
    search->count = search->room = 0;
}
