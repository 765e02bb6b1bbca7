/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The GPU nodes of slurm.conf as a proposed gres.conf would make them, with no daemon. */
#ifndef GC_CLI_PREVIEW_NODES_H
#define GC_CLI_PREVIEW_NODES_H

#include "common/replay/history.h"
#include "slurm/gresconf.h"

/* What the chunked lines are made to say, whatever their ChunkMode. */
enum gc_proposal {
    GC_PROPOSE_ENFORCE,
    GC_PROPOSE_PREFER,
    GC_PROPOSE_ROUNDING, /* enforce, with ChunkRound=up */
    GC_PROPOSALS,
};

struct gc_proposed_nodes {
    struct gc_replay_kind *kinds;
    struct gc_replay_node *nodes;
    unsigned kind_count, count;
    unsigned chunked; /* how many of the nodes have chunks */
    int *number_of;   /* by the index in Slurm's table; -1 for a node with no GPUs */
    struct gc_proposed_kind **owned;
};

/* It follows gc_nodes_read(). Whatever the result, release `nodes` with the next function. */
int gc_proposed_nodes_read(struct gc_proposed_nodes *nodes, struct gc_gresconf *file,
                           enum gc_proposal proposal, struct gc_error *err);
void gc_proposed_nodes_clear(struct gc_proposed_nodes *nodes);

/* The node's number, or -1 if slurm.conf has no such node with GPUs. */
int gc_proposed_nodes_find(const struct gc_proposed_nodes *nodes, const char *name);

/*
 * Whether each node is in one of the partitions, which have commas between them; to xfree(). NULL
 * if slurm.conf has none of them.
 */
bool *gc_proposed_nodes_in(const struct gc_proposed_nodes *nodes, const char *partitions);

#endif
