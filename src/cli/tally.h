/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counts of GPUs and of free chunks. */
#ifndef GC_CLI_TALLY_H
#define GC_CLI_TALLY_H

#include "cli/snapshot.h"

/* Of one Type. */
struct gc_tally {
    const char *type;
    uint64_t gpus, in_state[GC_GPU_STATES];
    struct gc_set sizes;                 /* each less one */
    uint64_t chunks[GC_MAX_DEVICES + 1]; /* the free ones, by size */
};

struct gc_tallies {
    struct gc_tally *of_type; /* to xfree() */
    size_t count;
};

/* Counts the shown nodes, or with a partition those of them that are in it. */
struct gc_tallies gc_tallies_count(const struct gc_snapshot *snapshot,
                                   const partition_info_t *partition);

/* Where the Type is among them, or their count. */
size_t gc_tallies_find(const struct gc_tallies *tallies, const char *type);

/* 0 if none is free. */
unsigned gc_largest_free_chunk(const struct gc_snapshot_node *node, const struct gc_domain *domain);

#endif
