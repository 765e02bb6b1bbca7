/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The chunk settings that suit a wiring best. */
#ifndef GC_WIRING_SUGGEST_H
#define GC_WIRING_SUGGEST_H

#include "common/wiring/wiring.h"

struct gc_suggestion {
    struct gc_numbers sizes; /* from 1 to the whole domain */
    struct gc_numbers order; /* always written out */
    bool reordered;          /* the order is not 0,1,... */
    bool uneven;             /* the hardware's groups differ in size */
    struct gc_set regular;   /* if so, the devices in groups of the usual size */
};

/*
 * Takes as many nested sizes as can be had with no chunk across the wiring (see groups.h), and
 * the best order for them. The wiring has at least one device.
 */
int gc_suggest(struct gc_suggestion *suggestion, const struct gc_wiring *wiring,
               struct gc_error *err);

#endif
