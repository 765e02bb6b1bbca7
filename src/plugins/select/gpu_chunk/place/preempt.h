/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the nodes that are cheapest to preempt for, and on them only the jobs that must go. */
#ifndef GC_SELECT_PREEMPT_H
#define GC_SELECT_PREEMPT_H

#include "plugins/select/gpu_chunk/place/attempt.h"
#include "plugins/select/gpu_chunk/place/pool.h"

/* Leaves the outcome in `attempt`. */
int gc_preempt(struct gc_attempt *attempt, struct gc_job_pool *pool);

#endif
