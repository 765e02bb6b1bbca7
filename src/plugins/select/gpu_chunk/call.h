/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The arguments of select_p_job_test(), and the way to Slurm's own. */
#ifndef GC_SELECT_CALL_H
#define GC_SELECT_CALL_H

#include "slurm/compat_ctld.h"

struct gc_call {
    job_record_t *job;
    bitstr_t *nodes; /* in: those to choose from; out: those chosen */
    uint32_t min_nodes, max_nodes, req_nodes;
    uint16_t mode;
    gc_list_t *candidates; /* jobs that may be preempted, in Slurm's order */
    gc_list_t **victims;   /* out: those that must be */
    struct gc_test_tail tail;
};

void gc_call_set_stock(void *job_test);
int gc_call_stock(const struct gc_call *call);

/* Slurm places a reservation by testing a job with no id. */
static inline bool gc_call_is_reservation(const struct gc_call *call)
{
    return !call->job->job_id;
}

#endif
