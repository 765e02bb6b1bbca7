/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The warning about chunks that cut across the wiring. */
#ifndef GC_WIRING_JUDGE_H
#define GC_WIRING_JUDGE_H

#include "common/chunk/layout.h"
#include "common/detect/merge.h"

/*
 * Adds one warning for each domain whose chunks cut across the wiring where another order of the
 * same sizes would do better, and names that order. The layout is that of the merged devices.
 */
int gc_wiring_judge(const struct gc_layout *layout, const struct gc_merged *merged,
                    struct gc_notes *warnings, struct gc_error *err);

#endif
