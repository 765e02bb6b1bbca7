/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has cons_tres confirm that preempting some jobs lets a job start on the nodes that it is shown.
 */
#ifndef GC_SELECT_CONFIRM_H
#define GC_SELECT_CONFIRM_H

#include "plugins/select/gpu_chunk/place/attempt.h"

/*
 * Starts from the candidates that are marked as chosen. It adds others of the same nodes if those
 * are not enough, and spares each that cons_tres can do without. It sets the attempt's victims.
 */
int gc_confirm_victims(struct gc_attempt *attempt);

/* Lets cons_tres preempt any candidates on those nodes, in Slurm's order. */
int gc_confirm_any_victims(struct gc_attempt *attempt);

#endif
