/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The order of the nodes that have an offer for a job. */
#ifndef GC_PLACE_RANK_H
#define GC_PLACE_RANK_H

#include "common/place/offer.h"

/* gc_rank_compare() says in which order the fields count. Less is better, except in `jobs`. */
struct gc_rank {
    uint64_t weight; /* as the site has set it */
    struct gc_merit merit;
    unsigned node;  /* its number in the cluster */
    uint32_t start; /* when it has the offer; 0 for now */
    unsigned jobs;  /* that run on it; 0 for an offer in the future */
    uint32_t slack; /* how much of a switch, or of a run of nodes, it would leave over */
    uint16_t load;  /* under LLN only */
    bool optional;  /* the job does not name it */
    bool outside;   /* of the block that the job should use; see network.h */
    uint8_t detour; /* from the switches that the job should use; see network.h */
};

/* Adds to an offer for the present what the jobs that run on the node mean for it. */
void gc_rank_count_jobs(struct gc_rank *rank, const struct gc_node *node);

/* Compares all but `slack` and `node`. */
int gc_rank_compare_offers(const struct gc_rank *a, const struct gc_rank *b);

int gc_rank_compare(const struct gc_rank *a, const struct gc_rank *b);

/* Arranges the ranks so that gc_rank_pop() can take them out, best first. */
void gc_rank_heapify(struct gc_rank *ranks, unsigned count);
struct gc_rank gc_rank_pop(struct gc_rank *ranks, unsigned *count);

#endif
