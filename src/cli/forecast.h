/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What keeps a request from the nodes that it may use, and until when. The placement core answers,
 * on running jobs and their time limits alone: it knows nothing of the other jobs that wait.
 */
#ifndef GC_CLI_FORECAST_H
#define GC_CLI_FORECAST_H

#include "cli/usable.h"

/* Of a job's partitions, the one with the first of these tells. */
enum gc_obstacle {
    GC_OBSTACLE_NONE,
    GC_OBSTACLE_CPUS,
    GC_OBSTACLE_MEMORY,
    GC_OBSTACLE_SCATTERED, /* enough GPUs are free, in no chunk */
    GC_OBSTACLE_BUSY,
    GC_OBSTACLE_DRAINED_GPU,
    GC_OBSTACLE_RESERVED,
    GC_OBSTACLE_NODES_DOWN,
    GC_OBSTACLE_UNKNOWN,
    GC_OBSTACLE_LAYOUT, /* the chunks refuse it */
    GC_OBSTACLES,
};

/* One of the nodes on which the request could start soonest. */
struct gc_awaited {
    const struct gc_snapshot_node *node;
    struct gc_set gpus; /* its chunk; empty where the GPUs have no chunks, or `hidden` */
    bool hidden;        /* it waits for jobs that the user may not see */
    const struct gc_allocation **in_the_way; /* ends with NULL */
};

struct gc_forecast {
    enum gc_obstacle obstacle;
    char *advice;      /* for GC_OBSTACLE_LAYOUT */
    uint64_t share;    /* the GPUs on each node */
    uint32_t ready_at; /* when the last job in the way reaches its limit; 0 if that is not known */
    struct gc_awaited *awaited;
    unsigned awaited_count;
    const struct gc_snapshot_node **drained; /* whose drained GPUs keep it off; ends with NULL */
    uint64_t largest_now; /* the most GPUs up to its own count that fit now, counted as it does */
};

/* Release it with gc_forecast_clear(). */
struct gc_forecast gc_forecast_make(const struct gc_usable *usable,
                                    const struct gc_request *request, bool shares_cores,
                                    uint32_t now);

/*
 * For a job that takes whole nodes, which only a drained GPU holds back where plain Slurm would
 * not. Returns whether one does, and only then sets `forecast`.
 */
bool gc_forecast_whole_nodes(struct gc_forecast *forecast, const struct gc_usable *usable);

void gc_forecast_clear(struct gc_forecast *forecast);

#endif
