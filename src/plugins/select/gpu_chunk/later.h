/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds when, and where, a job that must wait could start. */
#ifndef GC_SELECT_LATER_H
#define GC_SELECT_LATER_H

#include "plugins/select/gpu_chunk/attempt.h"

/*
 * Tries the moment at which the first chunks are free, then later ones, and at last any time. It
 * leaves the nodes in `attempt`, and the time in the job.
 */
int gc_later(struct gc_queue *queue, struct gc_attempt *attempt);

#endif
