/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/wiring/wiring.h"

#include <stdlib.h>

struct gc_wiring *gc_wiring_create(const struct gc_gpus *gpus, const struct gc_gpu *const *members,
                                   unsigned count)
{
    struct gc_wiring *wiring = calloc(1, sizeof(*wiring) + count * count * sizeof(struct gc_pair));

    if (!wiring)
        return NULL;
    wiring->count = count;
    for (unsigned a = 0; a < count; a++) {
        for (unsigned b = 0; b < count; b++) {
            if (members[a] && members[b])
                wiring->pair[a * count + b] =
                    (struct gc_pair){members[a]->links[members[b] - gpus->gpu],
                                     members[a]->nearness[members[b] - gpus->gpu]};
        }
    }
    return wiring;
}

/* Grows the spanning tree of the widest links, which meets each pair once on its way. */
struct gc_bond gc_wiring_bond(const struct gc_wiring *wiring, const uint16_t *chunk, unsigned size)
{
    struct gc_bond bond = {.pieces = 1, .width = GC_MAX_LINKS, .nearness = GC_NEAR_PACKAGE};
    struct {
        uint16_t device, reach;
    } outside[GC_MAX_DEVICES];
    unsigned newest = chunk[0];

    for (unsigned i = 1; i < size; i++) {
        outside[i - 1].device = chunk[i];
        outside[i - 1].reach = 0;
    }
    for (unsigned left = size; left-- > 1;) {
        unsigned widest = 0;

        for (unsigned i = 0; i < left; i++) {
            struct gc_pair pair = gc_wiring_pair(wiring, newest, outside[i].device);

            bond.links += pair.links;
            bond.closeness += gc_closeness(pair.nearness);
            if (pair.nearness < bond.nearness)
                bond.nearness = pair.nearness;
            if (pair.links > outside[i].reach)
                outside[i].reach = pair.links;
            if (outside[i].reach > outside[widest].reach)
                widest = i;
        }
        bond.pieces += !outside[widest].reach;
        if (outside[widest].reach < bond.width)
            bond.width = outside[widest].reach;
        newest = outside[widest].device;
        outside[widest] = outside[left - 1];
    }
    return bond;
}

struct gc_levels gc_levels_of(const uint16_t *sizes, unsigned count, unsigned devices)
{
    struct gc_levels levels = {0};

    for (unsigned i = 0; i < count; i++)
        if (sizes[i] > 1 && sizes[i] < devices)
            levels.size[levels.count++] = sizes[i];
    return levels;
}

void gc_score_add_chunk(int64_t *terms, const struct gc_wiring *wiring,
                        const struct gc_levels *levels, unsigned level, const uint16_t *chunk)
{
    struct gc_bond bond = gc_wiring_bond(wiring, chunk, levels->size[level]);

    terms[0] -= bond.pieces;
    terms[1 + 2 * level] += bond.width;
    terms[2 + 2 * level] += bond.links;
    terms[1 + 2 * levels->count + level] += bond.closeness;
}

struct gc_score gc_score_order(const struct gc_wiring *wiring, const struct gc_levels *levels,
                               const uint16_t *order)
{
    struct gc_score score = {0};

    for (unsigned level = 0; level < levels->count; level++)
        for (unsigned first = 0; first < wiring->count; first += levels->size[level])
            gc_score_add_chunk(score.term, wiring, levels, level, order + first);
    return score;
}

bool gc_score_beats(const int64_t *a, const int64_t *b, unsigned terms)
{
    for (unsigned i = 0; i < terms; i++)
        if (a[i] != b[i])
            return a[i] > b[i];
    return false;
}
