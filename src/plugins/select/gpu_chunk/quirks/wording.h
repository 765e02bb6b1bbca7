/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * cons_tres has no way to ask for an even split, and each way of saying it fails for some jobs. The
 * first that starts a job on idle nodes is the one that is used for it.
 */
#ifndef GC_SELECT_WORDING_H
#define GC_SELECT_WORDING_H

#include "common/place/offer.h"
#include "plugins/select/gpu_chunk/call.h"

enum gc_wording {
    GC_WORDING_NODE_COUNT, /* the job as it is, on that many nodes that each show only their share
                            */
    GC_WORDING_NODE_LIMIT, /* the same on at most that many */
    GC_WORDING_AS_SLURM, /* as the first, but with the CPUs that cons_tres gives it, however few */
    GC_WORDING_PER_NODE, /* as with -N, --gpus-per-node and --ntasks-per-node */
    GC_WORDING_UNTIED,   /* the same, with nothing that ties its tasks or CPUs to its GPUs */
    GC_WORDING_ONE_TASK, /* as one task on each node, with all of that node's CPUs and GPUs */
    GC_WORDING_COUNT,
};

/* GC_WORDING_ONE_TASK, or GC_WORDING_UNTIED if the job's layout of tasks would be lost by that. */
enum gc_wording gc_wording_of_last_resort(const job_record_t *job, const struct gc_query *query);

/* Whether cons_tres could loop for ever on the call's nodes, unless it is asked in those last
 * words. */
bool gc_wording_may_hang(const struct gc_call *call, const struct gc_query *query);

/* What gc_wording_apply() sets aside. */
struct gc_reworded {
    uint32_t min_nodes, max_nodes, tasks, cpus, cpus_per_node;
    uint16_t tasks_per_node, tasks_per_gpu, cpus_per_task, asked_cpus_per_task;
    uint64_t spread;
    gc_list_t *sums;
    enum gc_wording wording;
    struct {
        uint64_t per_node, per_socket, per_task, total;
        uint16_t tasks_per_gpu, cpus_per_gpu, default_cpus_per_gpu;
    } wants[GC_MAX_WANTS];
};

/* Rewrites the call and its job for `nodes` of the query's nodes, which may be fewer than all.
 * Their cores have `threads`. */
void gc_wording_apply(struct gc_reworded *old, enum gc_wording wording, struct gc_call *call,
                      const struct gc_query *query, gres_job_state_t *const *wants, unsigned nodes,
                      unsigned threads);
void gc_wording_undo(const struct gc_reworded *old, job_record_t *job, const struct gc_query *query,
                     gres_job_state_t *const *wants);

#endif
