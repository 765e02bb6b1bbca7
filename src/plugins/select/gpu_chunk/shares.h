/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps shard and mps jobs off the GPUs of other jobs' chunks. */
#ifndef GC_SELECT_SHARES_H
#define GC_SELECT_SHARES_H

#include "plugins/select/gpu_chunk/call.h"

/*
 * From a restart of the controller until a node registers, Slurm 22.05 does not know which GPU a
 * share is of, and takes it from GPU 0 even if a job holds that. This takes such nodes out of the
 * call.
 */
void gc_shares_guard(const struct gc_call *call);

#endif
