/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The running and suspended jobs, and the GPUs that they hold. Backfill asks about them thousands
 * of times in a cycle, and this is far quicker to walk than Slurm's records. It needs the node
 * write lock.
 */
#ifndef GC_SELECT_TENANTS_H
#define GC_SELECT_TENANTS_H

#include "plugins/select/gpu_chunk/call.h"

struct gc_tenant {
    time_t end;
    uint32_t job_id;    /* and no pointer, as the job may be gone */
    uint32_t leader_id; /* that of its heterogeneous leader, or its own */
    int node;           /* its only node; -1 if it has more, or is heterogeneous */
    unsigned holdings;  /* how many of the list are its own */
};

struct gc_holding {
    int node;
    unsigned gpu;
};

struct gc_tenants {
    struct gc_tenant *jobs;
    struct gc_holding *holdings; /* in the order of the jobs */
    unsigned count, holding_count;
};

/* Comes first in each job test. What was read is kept only within one second of backfill. */
void gc_tenants_expire(const struct gc_call *call);

/* Reads job_list, unless what was read still holds. */
const struct gc_tenants *gc_tenants_get(void);

void gc_tenants_clear(void);

static inline uint32_t gc_job_leader_id(const job_record_t *job)
{
    return job->het_job_id ? job->het_job_id : job->job_id;
}

static inline bool gc_job_is_tenant(const job_record_t *job)
{
    return IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job);
}

typedef void gc_holding_visit(int node_index, bitstr_t *gpus, void *arg);

/* Visits the GPUs that a running or suspended job holds, or holds shares of, on each node. */
void gc_job_visit_holdings(job_record_t *job, gc_holding_visit *visit, void *arg);

#endif
