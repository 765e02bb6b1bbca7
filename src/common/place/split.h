/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The even splits to try for a job that gives only a total of GPUs, fewest nodes first. */
#ifndef GC_PLACE_SPLIT_H
#define GC_PLACE_SPLIT_H

#include "common/place/offer.h"

/* Nodes that are alike when they are idle. */
struct gc_supply {
    const struct gc_node *node; /* any one of them */
    unsigned count;
    unsigned required; /* how many of them the job names */
    unsigned settled;  /* the fewest nodes over which they can run the job; 0 until that is known */
};

/* The caller sets the first part, and the rest starts as zeros. */
struct gc_splits {
    const struct gc_request *request;
    struct gc_supply *supplies;
    unsigned supply_count;
    enum gc_cpu_rule cpu_rule;
    bool exact;
    unsigned part_nodes; /* if not 0, only this many of the job's nodes come from the supplies */
    /* Whether the job could not run on fewer nodes even with no chunks. NULL means never. */
    bool (*needs_nodes)(unsigned nodes, void *arg);
    /* Is told of each supply that a split is turned down on. It may be NULL. */
    void (*explain)(const struct gc_query *query, unsigned supply, enum gc_offer_result verdict,
                    void *arg);
    void *arg;

    unsigned last_nodes;
    bool pushed; /* a legal split could not hold the job, so it needs more nodes than its GPUs do */
};

/* False when no wider split would let the job use another chunked node. */
bool gc_splits_next(struct gc_splits *splits, struct gc_split *split);

/* Says whether the job can run with the last split on an idle cluster. */
void gc_splits_settle(struct gc_splits *splits, struct gc_split split, bool runs);

/* Whether a job may take a part of these nodes in the split. */
bool gc_splits_admit(const struct gc_splits *splits, const struct gc_supply *supply,
                     struct gc_split split);

/* Whether some of the nodes could not hold the job's CPUs or memory on as few as its GPUs fit on.
 */
bool gc_supplies_may_need_nodes(const struct gc_supply *supplies, unsigned count,
                                const struct gc_request *request);

/* The supplies' part in a query: the nodes that have an offer when they are idle. None if a node
 * that the job names has no offer. */
unsigned gc_supplies_serving(const struct gc_supply *supplies, unsigned count,
                             const struct gc_query *query);

/* The fewest GPUs that any of those nodes would give, rounding included; 0 if there is none. */
uint64_t gc_supplies_least_grant(const struct gc_supply *supplies, unsigned count,
                                 const struct gc_query *query);

#endif
