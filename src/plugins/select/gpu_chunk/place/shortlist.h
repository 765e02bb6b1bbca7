/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * cons_tres spends its time on each node that it is shown, and knows nothing of chunks. So it is
 * shown the nodes that we have chosen, and more only if it turns those down.
 */
#ifndef GC_SELECT_SHORTLIST_H
#define GC_SELECT_SHORTLIST_H

#include "plugins/select/gpu_chunk/place/attempt.h"
#include "plugins/select/gpu_chunk/place/pool.h"

/* These leave the outcome in `attempt`. The last also sets the job's start time. */
int gc_shortlist_now(struct gc_attempt *attempt, struct gc_job_pool *pool);
int gc_shortlist_idle(struct gc_attempt *attempt, struct gc_job_pool *pool);
int gc_shortlist_later(struct gc_attempt *attempt, struct gc_job_pool *pool);

/* As gc_shortlist_now(), with no more nodes than the job takes. */
int gc_shortlist_best(struct gc_attempt *attempt, struct gc_job_pool *pool);

/* How many nodes to show after `shown` of `all` did not do. */
unsigned gc_shortlist_widened(unsigned shown, unsigned all);

#endif
