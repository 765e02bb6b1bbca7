/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The nodes by the sizes of their free chunks, so that a search need not visit full nodes and
 * meets the tightest ones first.
 */
#ifndef GC_PLACE_INDEX_H
#define GC_PLACE_INDEX_H

#include "common/place/node.h"

/* The nodes with a free chunk of this size that is part of no larger free chunk. */
struct gc_bucket {
    unsigned size;
    uint64_t *nodes; /* a bit for each */
};

/* It starts as zeros, but for `node_count`. */
struct gc_index {
    unsigned node_count;
    struct gc_bucket *buckets; /* by rising size */
    unsigned bucket_count;
};

/*
 * Files a node by its present state, or with NULL takes it out. Unchunked GPUs, and all those of a
 * domain that rounds or prefers, count as one chunk too. Returns -1 without memory.
 */
int gc_index_update(struct gc_index *index, unsigned number, const struct gc_node *node);

/* The first bucket whose chunks have so many GPUs. */
static inline unsigned gc_index_first_bucket(const struct gc_index *index, uint64_t gpus)
{
    unsigned first = 0;

    while (first < index->bucket_count && index->buckets[first].size < gpus)
        first++;
    return first;
}

/* One word of the nodes that are in any bucket from `first` to before `end`. */
static inline uint64_t gc_index_word(const struct gc_index *index, unsigned first, unsigned end,
                                     unsigned word)
{
    uint64_t nodes = 0;

    for (unsigned b = first; b < end; b++)
        nodes |= index->buckets[b].nodes[word];
    return nodes;
}

void gc_index_clear(struct gc_index *index);

#endif
