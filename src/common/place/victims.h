/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which running jobs to preempt so that a job has its chunks, cores and memory on enough nodes. */
#ifndef GC_PLACE_VICTIMS_H
#define GC_PLACE_VICTIMS_H

#include "common/place/offer.h"

/* A job that may be preempted. */
struct gc_victim {
    uint32_t level; /* its class, as by partition or QOS, from 1; lower classes go first */
    uint32_t order; /* its place in Slurm's list, which decides the rest */
    bool suspends;  /* so it gives up its cores alone */
    bool chosen;
    unsigned nodes; /* for gc_victims_choose(): on how many nodes it would be of use */
};

/* Compared in this order. All zeros if no job need go. */
struct gc_cost {
    uint32_t level; /* the highest */
    double jobs;
    uint32_t order; /* the highest */
};

int gc_cost_compare(const struct gc_cost *a, const struct gc_cost *b);

/* A node on which jobs might be preempted. The caller sets the first part, and zeros the rest. */
struct gc_target {
    unsigned number;
    const struct gc_node *node;
    struct gc_victim **holders; /* for each holding; NULL if that job cannot be preempted */
    bool required;

    struct gc_victim **victims; /* who must go besides those already chosen */
    unsigned victim_count;
    struct gc_cost cost;
    bool possible;
    bool ready; /* after gc_victims_choose(): those chosen are enough */
};

/* Finds the node's own cheapest victims. `victims` must have room for one of each holding. */
void gc_target_price(const struct gc_query *query, struct gc_target *target);

/* The offer that the node makes once the chosen jobs, and its own victims, have gone. */
bool gc_target_offer(const struct gc_query *query, const struct gc_target *target,
                     struct gc_merit *merit, struct gc_offer *offer)
    __attribute__((warn_unused_result));

/*
 * Marks as chosen the jobs whose end makes `wanted` of the priced targets ready, all required ones
 * among them. Their highest class is as low as can be, they are few, and none could be spared.
 * Returns false, with none chosen, if that cannot be done.
 */
bool gc_victims_choose(const struct gc_query *query, struct gc_target *targets, unsigned count,
                       unsigned wanted);

#endif
