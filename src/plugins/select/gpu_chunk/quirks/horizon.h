/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * When it looks ahead, cons_tres walks every job, ends them in ever longer batches, and reports the
 * time of the last job of a batch. Shown only the jobs that matter, it is exact and quick.
 */
#ifndef GC_SELECT_HORIZON_H
#define GC_SELECT_HORIZON_H

#include "plugins/select/gpu_chunk/call.h"
#include "plugins/select/gpu_chunk/state/cluster.h"

/* Calls cons_tres as if only the call's candidates, and the jobs that end by `horizon`, could end.
 */
int gc_cons_tres_until(const struct gc_call *call, struct gc_cluster *cluster, time_t horizon);

#endif
