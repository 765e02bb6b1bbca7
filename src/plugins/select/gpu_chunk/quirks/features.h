/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * For a constraint with counts, such as "fast*2", Slurm tests the job once for each count on that
 * many nodes, and leaves its totals as they are.
 */
#ifndef GC_SELECT_FEATURES_H
#define GC_SELECT_FEATURES_H

#include "plugins/select/gpu_chunk/call.h"

/* Whether the job's --constraint has counts. */
bool gc_features_have_counts(const job_record_t *job);

/* If the call is for such a part of the job, the fewest nodes of the whole job; otherwise 0. */
unsigned gc_features_whole_job_nodes(const struct gc_call *call);

#endif
