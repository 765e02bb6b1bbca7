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

/* Whether the devices cut a firm group, or lie in an island with no links of their own. */
bool gc_groups_unsound(const struct gc_groups *groups, const uint16_t *chunk, unsigned size);

/* The position of the first unsound chunk of this size, or -1. */
int gc_groups_find_unsound(const struct gc_groups *groups, const uint16_t *order, unsigned size);

/* Whether the devices cut a group of any kind. */
bool gc_groups_cut_by(const struct gc_groups *groups, const uint16_t *chunk, unsigned size);

/* Weighs the groups of any kind that chunks of this size cut; the tighter, the heavier. */
int64_t gc_groups_damage(const struct gc_groups *groups, const uint16_t *order, unsigned size);

/* Whether most devices, but not all, are in firm groups of one size. */
bool gc_groups_uneven(const struct gc_groups *groups);

/* The most devices that one kind of group, such as islands or NUMA nodes, has in this size. */
unsigned gc_groups_devices_in(const struct gc_groups *groups, unsigned size);

#endif
