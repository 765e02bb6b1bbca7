/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The best order of a few devices, by dynamic programming over their subsets. */
#include <stdlib.h>
#include <string.h>

#include "common/wiring/search.h"

/*
 * A subset stands for one chunk or for several of one size, which its own size tells. Its score is
 * that of its best order.
 */
struct table {
    const struct gc_wiring *wiring;
    struct gc_levels levels;
    unsigned terms;
    uint16_t devices[GC_EXACT_DEVICES];
    int64_t *scores;
    uint16_t *first_part; /* of the best split; 0 until the subset is solved */
};

static unsigned list_members(const struct table *table, unsigned subset, uint16_t *members)
{
    unsigned count = 0;

    for (; subset; subset &= subset - 1)
        members[count++] = table->devices[__builtin_ctz(subset)];
    return count;
}

static const int64_t *solve(struct table *table, unsigned subset);

/* Tries each way to add `missing` more of the `choices` to the subset's first part. */
static void try_parts(struct table *table, unsigned subset, unsigned part, unsigned choices,
                      unsigned missing)
{
    int64_t *best = table->scores + subset * table->terms;
    const int64_t *first, *rest;
    struct gc_score sum;

    if (missing) {
        for (; choices; choices &= choices - 1)
            try_parts(table, subset, part | (choices & -choices), choices & (choices - 1),
                      missing - 1);
        return;
    }
    first = solve(table, part);
    rest = solve(table, subset & ~part);
    for (unsigned i = 0; i < table->terms; i++)
        sum.term[i] = first[i] + rest[i];
    if (!table->first_part[subset] || gc_score_beats(sum.term, best, table->terms)) {
        memcpy(best, sum.term, table->terms * sizeof(*best));
        table->first_part[subset] = (uint16_t)part;
    }
}

static const int64_t *solve(struct table *table, unsigned subset)
{
    int64_t *score = table->scores + subset * table->terms;
    const struct gc_levels *levels = &table->levels;
    uint16_t members[GC_EXACT_DEVICES];
    unsigned count, level = 0;

    if (table->first_part[subset])
        return score;
    count = list_members(table, subset, members);
    while (level < levels->count && levels->size[level] < count)
        level++;
    if (level)
        try_parts(table, subset, subset & -subset, subset & (subset - 1),
                  levels->size[level - 1] - 1);
    else
        table->first_part[subset] = (uint16_t)subset;
    if (level < levels->count && levels->size[level] == count)
        gc_score_add_chunk(score, table->wiring, levels, level, members);
    return score;
}

static unsigned write_order(const struct table *table, unsigned subset, uint16_t *order)
{
    unsigned part = table->first_part[subset], count;

    if (part == subset)
        return list_members(table, subset, order);
    count = write_order(table, part, order);
    return count + write_order(table, subset & ~part, order + count);
}

int gc_search_exact(const struct gc_wiring *wiring, const struct gc_levels *levels,
                    uint16_t *devices, unsigned count)
{
    struct table table = {.wiring = wiring, .levels = *levels};
    unsigned all = (1U << count) - 1;
    int rc = -1;

    while (table.levels.count && table.levels.size[table.levels.count - 1] >= count)
        table.levels.count--;
    if (!table.levels.count)
        return 0;
    memcpy(table.devices, devices, count * sizeof(*devices));
    table.terms = gc_score_terms(&table.levels);
    table.scores = calloc(all + 1, table.terms * sizeof(*table.scores));
    table.first_part = calloc(all + 1, sizeof(*table.first_part));
    if (table.scores && table.first_part) {
        solve(&table, all);
        write_order(&table, all, devices);
        rc = 0;
    }
    free(table.scores);
    free(table.first_part);
    return rc;
}
