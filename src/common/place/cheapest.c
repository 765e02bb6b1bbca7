/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/place/cheapest.h"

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

/* Lists the cheapest units of the chunk at `first` that make up `count`, and returns how many. */
static unsigned list_units(const struct market *market, unsigned first, unsigned span,
                           unsigned count, struct unit *units)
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
    return count / size < listed ? count / size : listed;
}

static uint64_t cost_of(const struct market *market, const struct unit *units, unsigned listed)
{
    unsigned size = market->tree->size[0];
    uint32_t level = 0, holders = 0, highest = 0, previous = 0;

    for (unsigned u = 0; u < listed; u++) {
        const struct unit *unit = &units[u];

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
        unsigned listed = list_units(&market, first, span, count, units);
        uint64_t cost = cost_of(&market, units, listed);

        if (cost >= best)
            continue;
        best = cost;
        *taken = (struct gc_set){0};
        for (unsigned u = 0; u < listed; u++)
            for (unsigned i = 0; i < size; i++)
                gc_set_add(taken, units[u].first + i);
    }
    return best;
}
