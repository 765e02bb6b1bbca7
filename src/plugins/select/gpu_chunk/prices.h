/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What each busy GPU would cost a waiting job: whom to preempt, or how long to wait. */
#ifndef GC_SELECT_PRICES_H
#define GC_SELECT_PRICES_H

#include "plugins/select/gpu_chunk/search.h"

struct gc_candidate {
    job_record_t *job;
    uint32_t job_id;
    struct gc_price price; /* of preempting it; the holder is its place in `candidates`, from 1 */
};

struct gc_prices {
    struct gc_price *table;
    /* In Slurm's order, but for jobs in their GraceTime: those lead, and cost next to nothing. */
    struct gc_candidate *candidates;
    struct gc_candidate **by_job;
    unsigned candidate_count;
};

/* Sets each site's prices for GC_STAGE_PREEMPT or GC_STAGE_LATER. */
void gc_prices_open(struct gc_prices *prices, struct gc_search *search, enum gc_stage stage);
void gc_prices_close(struct gc_prices *prices);

/* The candidate of this gc_job_leader_id(), or NULL. */
const struct gc_candidate *gc_prices_candidate(const struct gc_prices *prices, uint32_t leader_id);

#endif
