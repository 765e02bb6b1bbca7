/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lays the chunk settings over a node's final list of GPUs. */
#ifndef GC_SLURM_NODELAYOUT_H
#define GC_SLURM_NODELAYOUT_H

#include "slurm/devices.h"

/*
 * Follows gc_devices_load(), and adds to its warnings. With GC_LAYOUT_CONFLICT slurmd must stop;
 * with GC_LAYOUT_MISFIT, `err` is the reason to drain the node. Release `layout` with
 * gc_layout_clear().
 */
enum gc_layout_result gc_nodelayout_build(struct gc_layout *layout, struct gc_devices *devices,
                                          const struct gc_load *load, struct gc_error *err);

#endif
