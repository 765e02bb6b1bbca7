/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The arguments of select_p_job_test(), and the way to Slurm's own. */
#ifndef GC_SELECT_CALL_H
#define GC_SELECT_CALL_H

#include "slurm/bitmap.h"
#include "slurm/compat_ctld.h"

typedef int gc_job_test_function(job_record_t *, bitstr_t *, uint32_t, uint32_t, uint32_t, uint16_t,
                                 gc_list_t *, gc_list_t **, GC_TEST_TAIL_PARAMS);

struct gc_call {
    gc_job_test_function *cons_tres;
    const struct gc_table *table; /* of layouts */
    job_record_t *job;
    bitstr_t *nodes; /* in: those to choose from; out: those chosen */
    uint32_t min_nodes, max_nodes, req_nodes;
    uint16_t mode;
    gc_list_t *candidates; /* jobs that may be preempted, in Slurm's order */
    gc_list_t **victims;   /* out: those that must be */
    struct gc_test_tail tail;
    bool heeds_drains; /* false in the test of whether the job could ever run */
};

static inline int gc_call_cons_tres(const struct gc_call *call)
{
    return call->cons_tres(call->job, call->nodes, call->min_nodes, call->max_nodes,
                           call->req_nodes, call->mode, call->candidates, call->victims,
                           GC_TEST_TAIL_ARGS(call->tail.));
}

/* cons_tres takes it for granted that there are nodes, with all that the job names among them. */
static inline bool gc_call_has_nodes(const struct gc_call *call)
{
    bitstr_t *required = call->job->details->req_node_bitmap;

    return bit_ffs(call->nodes) >= 0 && (!required || bit_super_set(required, call->nodes));
}

/* Slurm places a reservation by testing a job with no id. */
static inline bool gc_call_is_reservation(const struct gc_call *call)
{
    return !call->job->job_id;
}

#endif
