/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes that a job may use for one query, as the placement core asks for them. */
#ifndef GC_SELECT_POOL_H
#define GC_SELECT_POOL_H

#include "plugins/select/gpu_chunk/place/test.h"

struct gc_job_pool {
    struct gc_pool pool;
    struct gc_job_test *test;
    const struct gc_query *query;
    bitstr_t *nodes;
    bool owns_nodes;
    bool when_idle; /* neither reservations of others nor unknown layouts are in the way */
};

/* It must not be moved. `splits`, which may be NULL, says which nodes the query's split is for. */
void gc_job_pool_open(struct gc_job_pool *pool, struct gc_job_test *test,
                      const struct gc_query *query, const struct gc_splits *splits, bool when_idle);
void gc_job_pool_close(struct gc_job_pool *pool);

/* Whether, on an idle cluster, any nodes of a kind serve the job as well as any others. */
bool gc_job_pool_is_uniform(const struct gc_job_pool *pool);

/* Keeps only the first `most` nodes of each kind, and those that the job names. */
void gc_job_pool_keep_sample(struct gc_job_pool *pool, unsigned most);

#endif
