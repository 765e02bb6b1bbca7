/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When a busy node will have an offer, as its jobs reach their time limits. */
#ifndef GC_PLACE_LATER_H
#define GC_PLACE_LATER_H

#include "common/place/offer.h"

/* The time in which a start is looked for. */
struct gc_window {
    uint32_t from;  /* jobs that end before this count as gone; 0 for the present */
    uint32_t until; /* jobs that end after this never end */
    /* Whether a job would be preempted, and so is not waited for. It may be NULL. */
    bool (*yields)(const struct gc_holding *holding, const void *arg);
    const void *arg;
};

/*
 * Finds the first moment with an offer. `start` is then when the last job ends that it waits for,
 * or 0 if it waits for none. `offer` may be NULL.
 */
bool gc_offer_later(const struct gc_query *query, const struct gc_node *node,
                    const struct gc_window *window, uint32_t *start, struct gc_merit *merit,
                    struct gc_offer *offer) __attribute__((warn_unused_result));

#endif
