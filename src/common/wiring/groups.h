/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The groups that the hardware forms. A chunk cuts a group if they share some devices and neither
 * holds the other. No chunk should cut a firm group: a package, an island of linked devices, or
 * three or more devices that all have wider links to each other than to any other.
 */
#ifndef GC_WIRING_GROUPS_H
#define GC_WIRING_GROUPS_H

#include "common/wiring/wiring.h"

struct gc_groups;

/* The wiring must outlive the result. NULL without memory; release with free(). */
struct gc_groups *gc_groups_create(const struct gc_wiring *wiring);

/* False if chunks of this size cut a firm group in every order. */
bool gc_groups_allow(const struct gc_groups *groups, unsigned size);

/*
 * The position of the first chunk of this size that cuts a firm group, or lies in an island with
 * no links of its own to join it; or -1.
 */
int gc_groups_find_unsound(const struct gc_groups *groups, const uint16_t *order, unsigned size);

/* Weighs the groups of any kind that chunks of this size cut; the tighter, the heavier. */
int64_t gc_groups_damage(const struct gc_groups *groups, const uint16_t *order, unsigned size);

/*
 * Where firm groups differ in size, finds the devices in groups of the size that holds most
 * devices. False if there are none to leave out.
 */
bool gc_groups_regular(const struct gc_groups *groups, struct gc_set *devices);

#endif
