/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The jobs that Slurm would let one job preempt. */
#ifndef GC_SELECT_CANDIDATES_H
#define GC_SELECT_CANDIDATES_H

#include "common/place/victims.h"
#include "slurm/compat_ctld.h"

struct gc_candidate_id {
    uint32_t job; /* each component of a heterogeneous job has one */
    unsigned place;
};

/* In Slurm's order, but for jobs in their GraceTime: those lead, and cost next to nothing. */
struct gc_candidates {
    job_record_t **jobs;
    struct gc_victim *victims; /* for each job */
    unsigned count;
    struct gc_candidate_id *ids; /* rising */
    unsigned id_count;
};

/* `list` may be NULL. */
void gc_candidates_open(struct gc_candidates *candidates, gc_list_t *list);
void gc_candidates_close(struct gc_candidates *candidates);

/* NULL if the job cannot be preempted. */
struct gc_victim *gc_candidates_find(const struct gc_candidates *candidates, uint32_t job_id);

#endif
