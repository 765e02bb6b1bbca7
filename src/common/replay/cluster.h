/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes of a replay, and what its running jobs hold of them. */
#ifndef GC_REPLAY_CLUSTER_H
#define GC_REPLAY_CLUSTER_H

#include "common/place/index.h"
#include "common/place/split.h"
#include "common/replay/history.h"

/* What the jobs of one target may use. The bitmaps have a bit for each node. */
struct gc_reach {
    uint64_t *partition;
    uint64_t *nodes;            /* of those, the ones that have the Type */
    uint64_t *mixed;            /* of those, the ones that have other GPUs too */
    struct gc_supply *supplies; /* one for each kind, with the other GPUs withheld */
    struct gc_node *idle;       /* which they point to */
};

struct gc_replay_cluster {
    const struct gc_history *history;
    unsigned words; /* in a bitmap of nodes */
    struct gc_node *nodes;
    struct gc_reach *reaches; /* for each target */
    struct gc_index index;
    uint64_t free_gpus;
    struct gc_node_copy view;
};

/* What one job takes of one node. */
struct gc_share {
    uint32_t job, end;
    struct gc_set gpus;
    unsigned cores;
    uint32_t memory;
};

static inline bool gc_bitmap_has(const uint64_t *bitmap, unsigned node)
{
    return bitmap[node / 64] >> (node % 64) & 1;
}

/* With `plain`, no node has chunks. Returns -1 without memory. Close it either way. */
int gc_replay_cluster_open(struct gc_replay_cluster *cluster, const struct gc_history *history,
                           bool plain);
void gc_replay_cluster_close(struct gc_replay_cluster *cluster);

/* The node as a job of that reach sees it, until the next call. */
const struct gc_node *gc_replay_cluster_view(struct gc_replay_cluster *cluster,
                                             const struct gc_reach *reach, unsigned number);

/* Takes cores beside the GPUs first, and sets `remote` if those were too few. -1 without memory. */
int gc_replay_cluster_take(struct gc_replay_cluster *cluster, unsigned number,
                           const struct gc_share *share, bool *remote);
int gc_replay_cluster_release(struct gc_replay_cluster *cluster, unsigned number, uint32_t job);

#endif
