/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What running jobs hold on a node, read from their records. */
#ifndef GC_SELECT_HOLDINGS_H
#define GC_SELECT_HOLDINGS_H

#include "common/place/node.h"
#include "slurm/compat_ctld.h"

static inline bool gc_job_holds_resources(const job_record_t *job)
{
    return IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job);
}

/* `offset` is the node's place among the job's. `room` is that of the array of holdings. */
void gc_holdings_add(struct gc_node *state, unsigned *room, job_record_t *job,
                     const node_record_t *node, uint32_t offset);

void gc_holdings_remove(struct gc_node *state, uint32_t job_id);

/* Takes each end time from its job. False if one has gone, whose holdings it then removes. */
bool gc_holdings_read_ends(struct gc_node *state);

#endif
