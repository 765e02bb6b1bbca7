/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The order of a large domain. Chunks are grown from several devices; the best result is then
 * improved by solving its small chunks exactly and by swapping chunks and devices.
 */
#include "common/wiring/search.h"

#include <stdlib.h>
#include <string.h>

enum {
    SEEDS = 8,
    EXACT_EFFORT_PER_SUBSET = 32,
};

struct search {
    const struct gc_wiring *wiring;
    const struct gc_levels *levels;
    long effort; /* left to spend */
    uint16_t *order;
};

/* Scores each device's pull towards the unfinished chunk of every level, and the whole domain. */
static void add_pull(const struct search *search, struct gc_score *pulls, unsigned position,
                     unsigned newest)
{
    const struct gc_levels *levels = search->levels;

    for (unsigned level = 0; level <= levels->count; level++) {
        bool finished = level < levels->count && (position + 1) % levels->size[level] == 0;

        for (unsigned device = 0; device < search->wiring->count; device++) {
            struct gc_pair pair = gc_wiring_pair(search->wiring, newest, device);
            int64_t *widest = &pulls[device].term[2 * level], *links = widest + 1;
            int64_t *closeness = &pulls[device].term[2 * (levels->count + 1) + level];

            *widest = pair.links > *widest ? pair.links : *widest;
            *links += pair.links;
            *closeness += gc_closeness(pair.nearness);
            if (finished)
                *widest = *links = *closeness = 0;
        }
    }
}

/* Fills each position with the free device that the smallest unfinished chunk pulls hardest. */
static void grow(struct search *search, struct gc_score *pulls, unsigned next, uint16_t *order)
{
    unsigned count = search->wiring->count, terms = 3 * (search->levels->count + 1);
    struct gc_set free_devices;

    gc_set_fill(&free_devices, count);
    memset(pulls, 0, count * sizeof(*pulls));
    for (unsigned position = 0; position < count; position++) {
        order[position] = (uint16_t)next;
        gc_set_remove(&free_devices, next);
        add_pull(search, pulls, position, next);
        next = gc_set_next(&free_devices, 0);
        GC_SET_EACH (device, &free_devices)
            if (gc_score_beats(pulls[device].term, pulls[next].term, terms))
                next = device;
    }
    search->effort -= (long)count * count * terms;
}

static bool order_beats(const struct search *search, const uint16_t *a, const uint16_t *b)
{
    struct gc_score first = gc_score_order(search->wiring, search->levels, a);
    struct gc_score second = gc_score_order(search->wiring, search->levels, b);

    return gc_score_beats(first.term, second.term, gc_score_terms(search->levels));
}

static int grow_best(struct search *search)
{
    unsigned count = search->wiring->count;
    struct gc_score *pulls = calloc(count, sizeof(*pulls));
    uint16_t order[GC_MAX_DEVICES];

    if (!pulls)
        return -1;
    for (unsigned seed = 0; seed < SEEDS && (!seed || search->effort > 0); seed++) {
        grow(search, pulls, seed * count / SEEDS, order);
        if (order_beats(search, order, search->order))
            memcpy(search->order, order, count * sizeof(*order));
    }
    free(pulls);
    return 0;
}

static int solve_small_chunks(struct search *search)
{
    unsigned size = 1;

    for (unsigned level = 0; level < search->levels->count; level++)
        if (search->levels->size[level] <= GC_EXACT_DEVICES)
            size = search->levels->size[level];
    for (unsigned first = 0; first < search->wiring->count && search->effort > 0; first += size) {
        search->effort -= (long)EXACT_EFFORT_PER_SUBSET << size;
        if (gc_search_exact(search->wiring, search->levels, search->order + first, size))
            return -1;
    }
    return 0;
}

static void swap(uint16_t *a, uint16_t *b, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        uint16_t kept = a[i];

        a[i] = b[i];
        b[i] = kept;
    }
}

/* Scores the chunks from `level` up that hold one of two positions and not the other. */
static struct gc_score score_apart(struct search *search, unsigned level, unsigned a, unsigned b)
{
    const struct gc_levels *levels = search->levels;
    struct gc_score score = {0};

    for (; level < levels->count && a / levels->size[level] != b / levels->size[level]; level++) {
        unsigned size = levels->size[level];

        gc_score_add_chunk(score.term, search->wiring, levels, level, search->order + a - a % size);
        gc_score_add_chunk(score.term, search->wiring, levels, level, search->order + b - b % size);
        search->effort -= (long)size * size;
    }
    return score;
}

/* Swaps the parts of the chunks of `level` wherever that gains, and says whether it did. */
static bool swap_parts(struct search *search, unsigned level)
{
    unsigned part = level ? search->levels->size[level - 1] : 1;
    bool gained = false;

    for (unsigned a = 0; a < search->wiring->count; a += part) {
        for (unsigned b = 0; b < a && search->effort > 0; b += part) {
            struct gc_score before = score_apart(search, level, a, b), after;

            swap(search->order + a, search->order + b, part);
            after = score_apart(search, level, a, b);
            if (gc_score_beats(after.term, before.term, gc_score_terms(search->levels)))
                gained = true;
            else
                swap(search->order + a, search->order + b, part);
        }
    }
    return gained;
}

static int improve(struct search *search)
{
    bool gained;

    if (grow_best(search))
        return -1;
    do {
        gained = false;
        if (solve_small_chunks(search))
            return -1;
        for (unsigned level = search->levels->count; level--;)
            gained |= swap_parts(search, level);
    } while (gained);
    return 0;
}

/* Lets each chunk begin with its lowest device, which makes an order easy to read. */
static void tidy(uint16_t *order, unsigned count, const struct gc_levels *levels)
{
    for (unsigned level = 0, part = 1; part < count; level++) {
        unsigned size = level < levels->count ? levels->size[level] : count;

        for (unsigned next = part; next < count; next += part)
            for (unsigned i = next; i % size && order[i] < order[i - part]; i -= part)
                swap(order + i, order + i - part, part);
        part = size;
    }
}

int gc_search_order(const struct gc_wiring *wiring, const struct gc_levels *levels, long effort,
                    struct gc_numbers *order)
{
    struct search search = {wiring, levels, effort, order->value};
    struct gc_numbers plain = {.count = wiring->count};

    for (unsigned i = 0; i < plain.count; i++)
        plain.value[i] = (uint16_t)i;
    *order = plain;
    if (!levels->count)
        return 0;
    if (plain.count > GC_EXACT_DEVICES ? improve(&search)
                                       : gc_search_exact(wiring, levels, order->value, plain.count))
        return -1;
    if (!order_beats(&search, order->value, plain.value))
        *order = plain;
    tidy(order->value, order->count, levels);
    return 0;
}
