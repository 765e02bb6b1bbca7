/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes that a waiting job may use, from what the controller tells a client. */
#ifndef GC_CLI_ELIGIBLE_H
#define GC_CLI_ELIGIBLE_H

#include "slurm/compat.h"

struct gc_eligible {
    bitstr_t *nodes;  /* by the controller's index */
    bool whole_nodes; /* the job is exclusive, so chunks have no say */
    bool is_too_wide; /* a reservation, or a constraint with counts or brackets, narrows them */
};

/* Release it with FREE_NULL_BITMAP(eligible.nodes). */
struct gc_eligible gc_eligible_find(const slurm_job_info_t *job, const partition_info_t *partition,
                                    const node_info_msg_t *nodes);

/* Steps through the job's partitions. `*partition` starts as NULL. */
bool gc_next_partition(const partition_info_t **partition, const partition_info_msg_t *all,
                       const slurm_job_info_t *job);

/* Whether it is pending, and Slurm would start it if it had the nodes and came first. */
bool gc_job_waits_for_nodes(const slurm_job_info_t *job);

/* Slurm gives nodes as pairs of a first and a last index, which end with -1. It may be NULL. */
void gc_nodes_add(bitstr_t *nodes, const int32_t *pairs);

#endif
