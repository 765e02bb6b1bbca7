/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/cheapest.h"

#include <stdlib.h>

enum {
    HOLDER_BITS = 21,
    HOLDER_MAX = (1 << HOLDER_BITS) - 1,
};

/* One chunk of the smallest size, priced by its dearest GPU. */
struct unit {
    uint32_t level;
    uint16_t first;
};

struct market {
    const struct gc_tree *tree;
    const struct gc_price *prices;
    const uint16_t *at;
    const struct gc_set *wanted;
};

static int compare_units(const void *a, const void *b)
{
    const struct unit *x = a, *y = b;

    return x->level != y->level ? (x->level > y->level) - (x->level < y->level)
                                : x->first - y->first;
}

/* Lists the units of the chunk at `first`, the cheapest in front if not all are needed. */
static void list_units(const struct market *market, unsigned first, unsigned span, unsigned count,
                       struct unit *units)
{
    unsigned size = market->tree->size[0], listed = 0;

    for (unsigned position = first; position < first + span; position += size) {
        struct unit unit = {0, (uint16_t)position};

        for (unsigned i = position; i < position + size; i++) {
            uint32_t level = gc_set_has(market->wanted, i) ? market->prices[market->at[i]].level
                                                           : GC_PRICE_NEVER;

            if (level > unit.level)
                unit.level = level;
        }
        units[listed++] = unit;
    }
    if (count < span)
        qsort(units, listed, sizeof(*units), compare_units);
}

static uint64_t cost_of(const struct market *market, const struct unit *units, unsigned count)
{
    unsigned size = market->tree->size[0];
    uint32_t level = 0, holders = 0, highest = 0, previous = 0;

    for (const struct unit *unit = units; count; unit++, count -= size) {
        if (unit->level == GC_PRICE_NEVER)
            return GC_COST_NEVER;
        if (unit->level > level)
            level = unit->level;
        for (unsigned i = unit->first; i < unit->first + size; i++) {
            uint32_t holder = market->prices[market->at[i]].holder;

            /* An aligned job's positions are neighbours, so this counts each job once. */
            holders += holder && holder != previous;
            previous = holder;
            if (holder > highest)
                highest = holder;
        }
    }
    return gc_cost_of_level(level) | holders << HOLDER_BITS |
           (highest < HOLDER_MAX ? highest : HOLDER_MAX);
}

uint64_t gc_cheapest_take(const struct gc_tree *tree, const struct gc_price *prices,
                          const uint16_t *at, const struct gc_set *wanted, unsigned count,
                          struct gc_set *taken)
{
    const struct market market = {tree, prices, at, wanted};
    unsigned span = gc_tree_span(tree, count), size = tree->size[0];
    struct unit units[GC_MAX_DEVICES];
    uint64_t best = GC_COST_NEVER;

    for (unsigned first = 0; first < tree->count; first += span) {
        uint64_t cost;

        list_units(&market, first, span, count, units);
        cost = cost_of(&market, units, count);
        if (cost >= best)
            continue;
        best = cost;
        *taken = (struct gc_set){0};
        for (unsigned i = 0; i < count; i++)
            gc_set_add(taken, units[i / size].first + i % size);
    }
    return best;
}
