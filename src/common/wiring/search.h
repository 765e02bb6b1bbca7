/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding the order with the best score. The calls fail only for want of memory. */
#ifndef GC_WIRING_SEARCH_H
#define GC_WIRING_SEARCH_H

#include "common/wiring/wiring.h"

enum {
    GC_EXACT_DEVICES = 16,
    GC_SEARCH_EFFORT = 50 * 1000 * 1000, /* pairs to look at; the same on every machine */
};

/* Puts up to GC_EXACT_DEVICES devices, a whole chunk or domain, in their best order. */
int gc_search_exact(const struct gc_wiring *wiring, const struct gc_levels *levels,
                    uint16_t *devices, unsigned count);

/*
 * Finds the best order of up to GC_EXACT_DEVICES devices, and a good one of more. It is 0,1,...
 * where that is as good.
 */
int gc_search_order(const struct gc_wiring *wiring, const struct gc_levels *levels, long effort,
                    struct gc_numbers *order);

#endif
