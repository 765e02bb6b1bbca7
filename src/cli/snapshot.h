/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the controller tells of its GPU nodes at one moment, and of the jobs that run on them. */
#ifndef GC_CLI_SNAPSHOT_H
#define GC_CLI_SNAPSHOT_H

#include "cli/client.h"
#include "cli/drained.h"

/* Where several apply, a GPU has the last. */
enum gc_gpu_state {
    GC_GPU_FREE,
    GC_GPU_NO_CPU, /* its node has no idle CPU, or no memory left */
    GC_GPU_RESERVED,
    GC_GPU_UNAVAILABLE, /* its node takes no new jobs */
    GC_GPU_ALLOCATED,
    GC_GPU_DRAINED,
    GC_GPU_STATES,
};

/* As in JSON and in metrics. */
const char *gc_gpu_state_name(enum gc_gpu_state state);

/* What the nodes with one Gres and one layout have in common. */
struct gc_shape {
    const char *text, *gres;
    struct gc_layout layout; /* empty if they have no chunks */
};

struct gc_snapshot_node {
    const node_info_t *info;
    const struct gc_shape *shape; /* NULL if it has no GPUs */
    bool shown;                   /* it was asked for, and has chunks */
    bool available;               /* it takes new jobs */
    enum gc_gpu_state idle_state; /* that of a GPU that is neither in use nor drained */
    struct gc_held used;
    unsigned used_cpus;
    uint64_t used_memory;
    struct gc_drains drains;
    struct gc_allocation *allocations; /* of the jobs that the user may see, once they are loaded */
    unsigned allocation_count;
};

struct gc_snapshot {
    time_t now;
    node_info_msg_t *loaded;
    reserve_info_msg_t *reservations;
    partition_info_msg_t *partitions; /* NULL until they are loaded */
    job_info_msg_t *jobs;             /* the same */

    struct gc_snapshot_node *nodes; /* by the controller's index */
    size_t count;
    struct gc_snapshot_node **by_name; /* those that the user may see */
    size_t named;
    struct gc_shape **shapes;
    size_t shape_count;
    size_t shown, unchunked; /* of the nodes with GPUs that were asked for */
};

/* Each is a list, or NULL for all. */
struct gc_selection {
    const char *nodes, *partitions;
};

/* Loads nodes and reservations. Whatever the result, call gc_snapshot_clear(). */
int gc_snapshot_take(struct gc_snapshot *snapshot, struct gc_selection selection,
                     struct gc_error *err);
/* Loads one node and no reservation, which is quick on any cluster. The same holds. */
int gc_snapshot_take_node(struct gc_snapshot *snapshot, const char *name, struct gc_error *err);
int gc_snapshot_add_partitions(struct gc_snapshot *snapshot, struct gc_error *err);
/* On a large cluster this takes many times as long as all the rest. */
int gc_snapshot_add_jobs(struct gc_snapshot *snapshot, struct gc_error *err);
void gc_snapshot_clear(struct gc_snapshot *snapshot);

/* NULL if there is none. */
struct gc_snapshot_node *gc_snapshot_find(const struct gc_snapshot *snapshot, const char *name);

enum gc_gpu_state gc_snapshot_gpu_state(const struct gc_snapshot_node *node, unsigned index);

/* The job that has all of the GPU. NULL if none has, or if the user may not see it. */
const slurm_job_info_t *gc_snapshot_holder(const struct gc_snapshot_node *node, unsigned index);

#endif
