/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes that a waiting job may use in one partition, as placement sees them now. */
#ifndef GC_CLI_USABLE_H
#define GC_CLI_USABLE_H

#include "cli/eligible.h"
#include "cli/kinds.h"

/* The job and the end of what is held by jobs that the user may not see. */
#define GC_HIDDEN_JOB UINT32_MAX
#define GC_HIDDEN_END (UINT32_MAX - 2)

struct gc_usable_node {
    const struct gc_snapshot_node *node;
    struct gc_node state;           /* a holding's job is an index of the node's allocations */
    const struct gc_supply *supply; /* in the stock */
    bool required, planned;         /* the job names it; backfill means to start the job there */
    bool reserved;                  /* for others, at some time before the job would end */
};

struct gc_usable {
    struct gc_stock stock;
    struct gc_usable_node *nodes;
    size_t count;
};

/* The snapshot must have the jobs. Release `usable` with gc_usable_clear(). */
void gc_usable_find(struct gc_usable *usable, const struct gc_snapshot *snapshot,
                    const struct gc_node_kinds *kinds, const slurm_job_info_t *job,
                    const struct gc_request *request, const struct gc_eligible *eligible);
void gc_usable_clear(struct gc_usable *usable);

#endif
