/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The chunk settings that suit a wiring best. */
#ifndef GC_WIRING_SUGGEST_H
#define GC_WIRING_SUGGEST_H

#include "common/wiring/wiring.h"

struct gc_suggestion {
    struct gc_numbers sizes; /* from 1 to all positions */
    struct gc_numbers order; /* always written out */
    bool reordered;          /* the order is not 0,1,... */
    bool round_up;
    uint16_t whole_size[GC_MAX_SIZES]; /* as gc_tree_sizes() lists them */
    unsigned whole_sizes;
};

/*
 * Takes as many nested sizes as can be had with no chunk across the wiring (see groups.h), and
 * the best order for them. Where those leave out 2 or 4, or groups are uneven, it adds empty
 * positions or rounding, so that jobs for 2 and 4 always run. The wiring has at least one device.
 */
int gc_suggest(struct gc_suggestion *suggestion, const struct gc_wiring *wiring,
               struct gc_error *err);

#endif
