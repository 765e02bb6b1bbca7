/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The nodes that have GPUs for the job, best first. cons_tres spends its time on each node that it
 * is shown, so it is shown the few that it would prefer, and more only if those do not do.
 */
#ifndef GC_SELECT_QUEUE_H
#define GC_SELECT_QUEUE_H

#include "plugins/select/gpu_chunk/fit.h"

struct gc_queue {
    const struct gc_round *round;
    struct gc_queued *waiting; /* a heap */
    unsigned waiting_count;
    struct gc_offer *offers; /* the shortlist */
    unsigned count;
    struct gc_fit fit;
};

void gc_queue_open(struct gc_queue *queue, const struct gc_round *round);
void gc_queue_close(struct gc_queue *queue);

/* Whether there are as many nodes as the job needs. */
bool gc_queue_suffices(const struct gc_queue *queue);

/* Makes the first shortlist: the nodes that the job prefers to have, and a few to choose from. */
void gc_queue_start(struct gc_queue *queue);

/* Lengthens the shortlist to `count`, or as far as it goes. */
void gc_queue_admit(struct gc_queue *queue, unsigned count);

/* Lengthens the shortlist severalfold. False if it already held every node. */
bool gc_queue_widen(struct gc_queue *queue);

/* The level of cost of the next node outside the shortlist, or GC_PRICE_NEVER. */
uint32_t gc_queue_next_level(const struct gc_queue *queue);

#endif
