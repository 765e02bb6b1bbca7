/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the nodes that are cheapest to preempt for, and on them only the jobs that must go. */
#ifndef GC_SELECT_PREEMPT_H
#define GC_SELECT_PREEMPT_H

#include "plugins/select/gpu_chunk/attempt.h"
#include "plugins/select/gpu_chunk/prices.h"
#include "plugins/select/gpu_chunk/queue.h"

/* Leaves the outcome in `attempt`. It may reorder the queue's shortlist. */
int gc_preempt(struct gc_queue *queue, const struct gc_prices *prices, struct gc_attempt *attempt);

#endif
