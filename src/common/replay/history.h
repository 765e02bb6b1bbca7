/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a replay is given: idle nodes, and the jobs that were submitted to them. */
#ifndef GC_REPLAY_HISTORY_H
#define GC_REPLAY_HISTORY_H

#include "common/place/node.h"

/* Nodes that are alike. */
struct gc_replay_kind {
    const struct gc_node *node; /* idle */
    const char *const *types;   /* of each GPU; the array or a Type may be NULL */
};

struct gc_replay_node {
    unsigned kind;
    uint32_t weight;
};

/* A partition and a Type that jobs ask for together. */
struct gc_replay_target {
    const bool *nodes; /* whether each is in the partition; NULL for all */
    const char *type;  /* NULL for any */
};

/* Times are in seconds. The counts are those of the whole job. */
struct gc_replay_job {
    uint32_t submit, duration;
    uint32_t limit;  /* 0 for none */
    uint32_t nodes;  /* 0 for as few as will do */
    uint32_t gpus;   /* at least 1 */
    uint32_t cpus;   /* 0 for one on each node */
    uint32_t memory; /* in MB */
    uint32_t target;
};

/* Whoever fills it in owns the arrays. */
struct gc_history {
    const struct gc_replay_kind *kinds;
    const struct gc_replay_node *nodes; /* in Slurm's order */
    const struct gc_replay_target *targets;
    const struct gc_replay_job *jobs; /* by rising submit time */
    unsigned kind_count, node_count, target_count, job_count;
};

#endif
