/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's test of whether a job could ever run stops before it deals out tasks and GPUs, and knows
 * nothing of reservations, so it passes jobs that would wait for ever. We start the job in earnest
 * on nodes that are made to look idle, and take it all back.
 */
#ifndef GC_SELECT_IDLE_H
#define GC_SELECT_IDLE_H

#include "common/place/request.h"
#include "plugins/select/gpu_chunk/call.h"

/* What gc_idle_enter() sets aside. */
struct gc_idle {
    part_res_record_t *rows, no_rows;
    node_use_record_t *usage; /* of the call's nodes, in order */
    bitstr_t *nodes;
    struct gc_no_reservations no_reservations;
    struct {
        gc_list_t *licenses;
        uint32_t switches, total_cpus;
        uint64_t memory, flags;
    } job;
    struct {
        gres_job_state_t *state;
        uint64_t total;
        bool had_selection;
    } wants[GC_MAX_WANTS];
    unsigned want_count;
};

/*
 * Turns the call into such a start. It needs the node write lock. cons_tres then takes the GRES of
 * each node from select_node_usage, where the caller must put an idle copy.
 */
void gc_idle_enter(struct gc_idle *idle, struct gc_call *call, bool keeps_reservation,
                   gres_job_state_t *const *wants, unsigned want_count);
void gc_idle_leave(struct gc_idle *idle, job_record_t *job);

#endif
