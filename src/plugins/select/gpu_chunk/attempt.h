/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One call of cons_tres that sees only what some nodes offer. */
#ifndef GC_SELECT_ATTEMPT_H
#define GC_SELECT_ATTEMPT_H

#include "plugins/select/gpu_chunk/queue.h"

struct gc_attempt {
    const struct gc_round *round;
    const struct gc_offer *offers;
    unsigned count;
    gc_list_t *candidates; /* may be NULL */
    /*
     * If not 0, cons_tres is told only of the jobs that end by then. It ends jobs in ever longer
     * batches, and would otherwise report the time of the last job in a batch.
     */
    time_t horizon;

    bitstr_t *nodes;    /* out: those chosen */
    gc_list_t *victims; /* out: may be NULL */
};

/* Returns what cons_tres does. It may be run again; release it with gc_attempt_clear(). */
int gc_attempt_run(struct gc_attempt *attempt);
void gc_attempt_clear(struct gc_attempt *attempt);

/* Runs it on the queue's shortlist, and widens that until the result is as good as on all nodes. */
int gc_attempt_widening(struct gc_attempt *attempt, struct gc_queue *queue);

bool gc_attempt_chose(const struct gc_attempt *attempt, const struct gc_offer *offer);

#endif
