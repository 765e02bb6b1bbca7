/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One call of select_p_job_test() that chunks have a say in, in the plain values of placement. */
#ifndef GC_SELECT_TEST_H
#define GC_SELECT_TEST_H

#include "common/place/search.h"
#include "common/place/split.h"
#include "plugins/select/gpu_chunk/state/candidates.h"
#include "plugins/select/gpu_chunk/state/reserved.h"

struct gc_job_test {
    const struct gc_call *call;
    struct gc_cluster *cluster;
    struct gc_request request;
    gres_job_state_t *wants[GC_MAX_WANTS]; /* Slurm's record of each */
    unsigned part_nodes; /* see features.h: the nodes of this part of the job; or 0 for all */
    bool shares_cores;   /* it may run on cores that other jobs hold */
    bool idle_heeds_drains;

    struct gc_supply *supplies;   /* the job's nodes of each of the cluster's kinds */
    struct gc_node_copy *samples; /* room for their nodes; NULL while none needs it */
    unsigned supply_count;
    unsigned *required;
    unsigned required_count;
    struct gc_reserved reserved;
    struct gc_candidates candidates;
};

bool gc_job_takes_whole_nodes(const job_record_t *job);

/* False, with nothing to close, if chunks have no say in the call. */
bool gc_job_test_open(struct gc_job_test *test, const struct gc_call *call,
                      struct gc_cluster *cluster);
void gc_job_test_close(struct gc_job_test *test);

/* Whether one of the job's nodes only prefers chunks. */
bool gc_job_test_meets_preferring(const struct gc_job_test *test);

/*
 * Takes out of the call the nodes that enforce chunks or have a drained GPU. False if one that is
 * left may yet turn out to enforce them.
 */
bool gc_job_test_avoid_enforcing(const struct gc_job_test *test);

struct gc_query gc_job_test_query(const struct gc_job_test *test, struct gc_split split);

/* The fewest nodes that the call takes for a query, and how many it takes if it can. */
unsigned gc_job_test_least_nodes(const struct gc_job_test *test, const struct gc_query *query);
unsigned gc_job_test_best_nodes(const struct gc_job_test *test, const struct gc_query *query);
/* The most that it could have a use for. */
unsigned gc_job_test_most_nodes(const struct gc_job_test *test, const struct gc_query *query);

static inline bool gc_job_test_explains(void)
{
    return slurm_conf.debug_flags & DEBUG_FLAG_SELECT_TYPE;
}

/* Under DebugFlags=SelectType, says which rule turned the node down. */
void gc_job_test_explain(const struct gc_job_test *test, const struct gc_query *query,
                         unsigned index, enum gc_offer_result verdict);

/* The first of the job's nodes of one kind, or -1. */
int gc_job_test_first_of_kind(const struct gc_job_test *test, unsigned kind);

#endif
