/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When no chunk is free: the one that is free soonest, or that is cheapest to preempt. */
#ifndef GC_COMMON_CHEAPEST_H
#define GC_COMMON_CHEAPEST_H

#include "common/chunk/tree.h"

/* What it takes to get a GPU. All zeros is a free one. */
struct gc_price {
    uint32_t level;  /* a wait in seconds, or a class of preemption */
    uint32_t holder; /* names the job; among jobs of one level, lower ones go first */
};

#define GC_PRICE_NEVER UINT32_MAX
#define GC_COST_NEVER UINT64_MAX

/* A cost orders by highest level, then by number of holders, then by highest holder. */
static inline uint32_t gc_cost_level(uint64_t cost)
{
    return (uint32_t)(cost >> 32);
}

static inline uint64_t gc_cost_of_level(uint32_t level)
{
    return (uint64_t)level << 32;
}

/*
 * Chooses the positions in `wanted` for a granted count and returns their cost, or GC_COST_NEVER.
 * `prices` is indexed by `at[position]`.
 */
uint64_t gc_cheapest_take(const struct gc_tree *tree, const struct gc_price *prices,
                          const uint16_t *at, const struct gc_set *wanted, unsigned count,
                          struct gc_set *taken);

#endif
