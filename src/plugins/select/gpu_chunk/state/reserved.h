/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cores and GPUs that reservations keep from one job. */
#ifndef GC_SELECT_RESERVED_H
#define GC_SELECT_RESERVED_H

#include "plugins/select/gpu_chunk/call.h"
#include "plugins/select/gpu_chunk/state/cluster.h"

struct gc_reserved {
    const struct gc_call *call;
    gres_job_state_t **gpus; /* of each reservation */
    unsigned count;
    bool keeps_within;      /* the job must keep within those GPUs, not out of them */
    struct gc_node **nodes; /* by index; those that differ from the cluster's, once they are read */
};

void gc_reserved_open(struct gc_reserved *reserved, const struct gc_call *call,
                      const struct gc_cluster *cluster);
void gc_reserved_close(struct gc_reserved *reserved);

/* Whether the job runs in a reservation, and has no more than that. */
bool gc_job_is_confined(const job_record_t *job);

/* `state` less what the job may not have. The result lasts until gc_reserved_close(). */
const struct gc_node *gc_reserved_leave(struct gc_reserved *reserved, const struct gc_node *state,
                                        const node_record_t *node);

#endif
