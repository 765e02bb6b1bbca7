/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sizes of the nested, aligned chunks over the positions 0 to N-1 of one domain. */
#ifndef GC_COMMON_TREE_H
#define GC_COMMON_TREE_H

#include "common/chunk/settings.h"

/*
 * A position may be empty. A chunk that has one is never whole, except that all the domain's GPUs
 * together always count as a chunk: the one of the top level.
 */
struct gc_tree {
    unsigned positions; /* N */
    unsigned gpus;      /* N less the empty positions */
    unsigned levels;    /* the listed sizes, and N if it is not one of them */
    bool round_up;
    bool prefers;                /* it grants any count as it is, in a chunk or not */
    uint16_t size[GC_MAX_SIZES]; /* in positions; gc_tree_sizes() has what jobs can get */
    uint16_t room[GC_MAX_SIZES]; /* the most GPUs that a job can have of one chunk */
    uint16_t gpus_before[];      /* for each position, and for N */
};

/* The settings must have passed gc_settings_fit(). NULL without memory; release with free(). */
struct gc_tree *gc_tree_create(const struct gc_settings *settings, unsigned devices);

/* The GPUs at the `size` positions from `first`. */
static inline unsigned gc_tree_gpus_in(const struct gc_tree *tree, unsigned first, unsigned size)
{
    return tree->gpus_before[first + size] - tree->gpus_before[first];
}

/* The count of a job that takes all of the chunk that starts at `first`; 0 if it is never whole. */
static inline unsigned gc_tree_whole(const struct gc_tree *tree, unsigned level, unsigned first)
{
    unsigned gpus = gc_tree_gpus_in(tree, first, tree->size[level]);

    if (level + 1 == tree->levels)
        return gpus;
    /* All the GPUs are one chunk, even if a lower level has them too. */
    return gpus == tree->size[level] && gpus < tree->gpus ? gpus : 0;
}

/* Lists the counts of GPUs that whole chunks have, rising, and returns how many there are. */
unsigned gc_tree_sizes(const struct gc_tree *tree, uint16_t sizes[static GC_MAX_SIZES]);

/* How many GPUs a job that asks for `asked` is given, or 0 if the domain refuses that count. */
unsigned gc_tree_grant(const struct gc_tree *tree, uint64_t asked);

/* The level, and the positions, of the smallest chunk that holds `count` GPUs, from 1 to all. */
unsigned gc_tree_level(const struct gc_tree *tree, unsigned count);
unsigned gc_tree_span(const struct gc_tree *tree, unsigned count);

/* Whether exactly these positions are aligned, as a job's must be unless the domain prefers. */
bool gc_tree_allows(const struct gc_tree *tree, const struct gc_set *held);

#endif
