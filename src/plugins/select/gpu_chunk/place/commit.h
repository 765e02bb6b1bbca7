/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The last defence: what cons_tres has selected is checked before Slurm commits it. */
#ifndef GC_SELECT_COMMIT_H
#define GC_SELECT_COMMIT_H

#include "plugins/select/gpu_chunk/place/attempt.h"

/* Whether cons_tres has given a node less than the job's share. */
bool gc_commit_lacks_gpus(const struct gc_attempt *attempt);

/* Whether the job has fewer GPUs in all than it asked for, however they are split. */
bool gc_commit_lacks_total(const struct gc_attempt *attempt);

/* cons_tres drops --mincpus, or the CPUs for each GPU, from some requests. */
bool gc_commit_lacks_cpus(const struct gc_attempt *attempt);

/*
 * Fails if the job is short of GPUs or CPUs, or has cores that it may not. Then raises rounded
 * counts, and fails with a line in the log if the GPUs are not free chunks.
 */
int gc_commit(const struct gc_attempt *attempt);

#endif
