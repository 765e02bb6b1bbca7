/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job asks of GPUs, and the rewrite that pins it to an even split for one attempt. */
#ifndef GC_SELECT_REQUEST_H
#define GC_SELECT_REQUEST_H

#include "plugins/select/gpu_chunk/call.h"

enum {
    GC_MAX_WANTS = 16
};

/* One Type, or untyped GPUs. */
struct gc_want {
    gres_job_state_t *state;
    uint64_t per_node; /* 0 if the job gives only a total */
    uint64_t total;
    uint64_t per_task;
};

struct gc_request {
    unsigned count;
    struct gc_want wants[GC_MAX_WANTS];
    bool has_total;      /* some want has no count per node */
    const char *refusal; /* why no chunked GPU can serve it, or NULL */
};

/* False if chunks have no say: the job asks for no GPU, or takes whole nodes. */
bool gc_request_read(struct gc_request *request, const job_record_t *job);

/* The GPUs on each of `nodes`. 0 if they do not divide, or if `nodes` is 0 and they depend on it.
 */
uint64_t gc_want_share(const struct gc_want *want, unsigned nodes);

/* What gc_request_pin() sets aside. */
struct gc_pinned {
    uint32_t min_nodes, max_nodes;
    uint16_t ntasks_per_node;
    gc_list_t *sums;
};

void gc_request_pin(const struct gc_request *request, job_record_t *job, unsigned nodes,
                    struct gc_pinned *pinned);
void gc_request_unpin(const struct gc_request *request, job_record_t *job,
                      const struct gc_pinned *pinned);

/* The job's count of tasks, or 0 if it leaves that open. */
uint32_t gc_job_tasks(const job_record_t *job);

#endif
