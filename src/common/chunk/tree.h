/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The allocator: nested, aligned chunks over the positions 0 to N-1 of one domain. It keeps no
 * state between calls and allocates only in gc_tree_create().
 */
#ifndef GC_COMMON_TREE_H
#define GC_COMMON_TREE_H

#include "common/chunk/settings.h"

struct gc_tree {
    unsigned count;  /* N */
    unsigned levels; /* the listed sizes, and N if it is not one of them */
    bool round_up;
    uint16_t size[GC_MAX_SIZES];
    uint64_t starts[]; /* for each level, the first position of each chunk */
};

struct gc_pick {
    unsigned first; /* the chunk's first position */
    unsigned fit;   /* the level of the largest free chunk that it breaks; lower is better */
};

/* The settings must have passed gc_settings_fit(). NULL without memory; release with free(). */
struct gc_tree *gc_tree_create(const struct gc_settings *settings, unsigned count);

/* How many GPUs a job that asks for `asked` is given, or 0 if the domain refuses that count. */
unsigned gc_tree_grant(const struct gc_tree *tree, uint64_t asked);

/* The size of the smallest chunk that holds `count`, which is from 1 to N. */
unsigned gc_tree_span(const struct gc_tree *tree, unsigned count);

/*
 * Finds a chunk of gc_tree_span(count) that lies wholly in `wanted`, a subset of `free`. It comes
 * from the smallest wholly free chunk possible, and then from the lowest position.
 */
bool gc_tree_pick(const struct gc_tree *tree, const struct gc_set *free,
                  const struct gc_set *wanted, unsigned count, struct gc_pick *pick);

/*
 * Chooses the positions for a granted count and returns their fit, or -1. A rounded count that
 * finds no wholly free chunk takes what is left of the fullest chunk that still holds it.
 */
int gc_tree_take(const struct gc_tree *tree, const struct gc_set *free, const struct gc_set *wanted,
                 unsigned count, struct gc_set *taken);

/* Whether a job may hold exactly these positions. */
bool gc_tree_allows(const struct gc_tree *tree, const struct gc_set *held);

#endif
