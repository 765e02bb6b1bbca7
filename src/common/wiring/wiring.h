/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How well the devices of one domain are connected, and so how good an order of them is. */
#ifndef GC_WIRING_WIRING_H
#define GC_WIRING_WIRING_H

#include "common/chunk/settings.h"
#include "common/detect/gpus.h"

struct gc_pair {
    uint16_t links;
    uint8_t nearness;
};

/* Devices are numbered as in ChunkOrder. */
struct gc_wiring {
    unsigned count;
    struct gc_pair pair[];
};

/* The chunk sizes that an order can change: those above 1 and below the whole domain. */
struct gc_levels {
    unsigned count;
    unsigned size[GC_MAX_SIZES];
};

/* What holds one chunk together. */
struct gc_bond {
    unsigned pieces; /* that no path of links inside the chunk joins */
    unsigned width;  /* the most links at every step by which all its devices reach each other */
    enum gc_nearness nearness; /* of its farthest pair */
    int64_t links, closeness;  /* summed over its pairs */
};

/*
 * A sum over chunks, in which an earlier term outweighs all later ones: the fewest pieces; then,
 * for each size from the smallest, width and links; then closeness for each size.
 */
struct gc_score {
    int64_t term[1 + 3 * GC_MAX_SIZES];
};

/*
 * `members` point into `gpus`, or are NULL for a device that was not detected. Returns NULL without
 * memory; release with free().
 */
struct gc_wiring *gc_wiring_create(const struct gc_gpus *gpus, const struct gc_gpu *const *members,
                                   unsigned count);

static inline struct gc_pair gc_wiring_pair(const struct gc_wiring *wiring, unsigned a, unsigned b)
{
    return wiring->pair[a * wiring->count + b];
}

/* One step of nearness counts for more than a great many pairs at the step below. */
static inline int64_t gc_closeness(enum gc_nearness nearness)
{
    return nearness ? INT64_C(1) << 10 * (nearness - 1) : 0;
}

struct gc_bond gc_wiring_bond(const struct gc_wiring *wiring, const uint16_t *chunk, unsigned size);

/* Those of `sizes` that are levels in a domain of `devices`. */
struct gc_levels gc_levels_of(const uint16_t *sizes, unsigned count, unsigned devices);

/* How many terms of a score are in use. */
static inline unsigned gc_score_terms(const struct gc_levels *levels)
{
    return 1 + 3 * levels->count;
}

void gc_score_add_chunk(int64_t *terms, const struct gc_wiring *wiring,
                        const struct gc_levels *levels, unsigned level, const uint16_t *chunk);
struct gc_score gc_score_order(const struct gc_wiring *wiring, const struct gc_levels *levels,
                               const uint16_t *order);
bool gc_score_beats(const int64_t *a, const int64_t *b, unsigned terms);

#endif
