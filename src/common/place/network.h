/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the network means for the choice among nodes that each have an offer. */
#ifndef GC_PLACE_NETWORK_H
#define GC_PLACE_NETWORK_H

#include "common/place/rank.h"

enum {
    GC_MAX_LEVELS = 16
};

/* The switches of one height. Each lies under one switch of the next. */
struct gc_switch_level {
    unsigned count;
    unsigned *of_node; /* counted from 1; 0 if the node is under none, or that is not known */
};

/* With no levels, nodes that have neighbouring numbers are taken to be near each other. */
struct gc_network {
    bool has_blocks; /* a job must keep within one, so that comes before Weight */
    unsigned level_count;
    struct gc_switch_level levels[GC_MAX_LEVELS]; /* leaf switches first */
};

/*
 * Sets `outside`, `detour` and `slack`, so that the best `wanted` ranks lie under the lowest switch
 * that can hold them, and there under the fewest leaves. Nodes that the job names, and in a tree
 * nodes of a lower weight, are taken wherever they are; of blocks, one with the lightest node is
 * chosen. The ranks must be in the order of their nodes. Returns false if no switch holds the job,
 * or without memory.
 */
bool gc_network_route(const struct gc_network *network, struct gc_rank *ranks, unsigned count,
                      unsigned wanted);

#endif
