/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An order for the sizes 1,2,4,... where the GPUs, or their groups, do not come in such numbers. */
#ifndef GC_WIRING_PAIRING_H
#define GC_WIRING_PAIRING_H

#include "common/wiring/groups.h"

/*
 * Pairs the best-joined GPUs, then the best-joined pairs, and so on. A chunk that has no partner
 * within its group gets empty positions for one. The order's length is a power of two, or 0 if it
 * would be mostly empty. Fails only for want of memory.
 */
int gc_pairing_order(const struct gc_wiring *wiring, const struct gc_groups *groups,
                     struct gc_numbers *order);

#endif
