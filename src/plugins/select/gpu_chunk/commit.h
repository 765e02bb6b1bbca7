/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The last defence: what cons_tres selected, checked against the layouts before Slurm commits it.
 */
#ifndef GC_SELECT_COMMIT_H
#define GC_SELECT_COMMIT_H

#include "plugins/select/gpu_chunk/attempt.h"

/* Raises rounded counts, then checks. A selection that fails is logged and taken back. */
int gc_commit(const struct gc_attempt *attempt);

#endif
