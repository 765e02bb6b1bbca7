/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Answers select_p_job_test(): free chunks first, then preemption, then the future. */
#ifndef GC_SELECT_STAGES_H
#define GC_SELECT_STAGES_H

#include "plugins/select/gpu_chunk/call.h"
#include "plugins/select/gpu_chunk/state/cluster.h"

int gc_stages_run(const struct gc_call *call, struct gc_cluster *cluster);

#endif
