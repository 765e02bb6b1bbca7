/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps drained GPUs from the jobs that are not placed by chunks: those that take whole nodes, and
 * those for shard or mps. For the others a drained GPU is withheld; see state/cluster.c.
 */
#ifndef GC_SELECT_DRAINED_H
#define GC_SELECT_DRAINED_H

#include "plugins/select/gpu_chunk/call.h"

/*
 * After a job has failed to start, Slurm tests whether it could run on the nodes that are in
 * service, and then whether it could run on any. If only the second passes, the job waits with
 * ReqNodeNotAvail and does not block its partition. So the first test must heed drains and the
 * second must not, and only their order tells them apart.
 */
struct gc_last_call {
    /* The job of the last call, if it went so. They are only to compare. */
    const job_record_t *failed_to_start, *failed_in_service;
};

bool gc_drained_are_heeded(const struct gc_last_call *last, const struct gc_call *call);

/* Follows each call, and says in a job's SystemComment when drains hold it back. */
void gc_drained_follow_call(struct gc_last_call *last, const struct gc_call *call, int rc);

/* Calls cons_tres for a job that chunks have no say in. */
int gc_drained_call_cons_tres(const struct gc_call *call);

/* The last defence, after any successful call: fails with a line in the log. */
int gc_drained_check(const struct gc_call *call);

#endif
