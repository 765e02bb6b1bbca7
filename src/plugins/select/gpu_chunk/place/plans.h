/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ways to try for a job: for a total, each even split, in a wording that cons_tres takes. Where
 * chunks are only preferred, the last is the job as it is, on any of those GPUs.
 */
#ifndef GC_SELECT_PLANS_H
#define GC_SELECT_PLANS_H

#include "plugins/select/gpu_chunk/place/attempt.h"
#include "plugins/select/gpu_chunk/place/pool.h"
#include "plugins/select/gpu_chunk/place/verdicts.h"

struct gc_plan {
    struct gc_split split;
    enum gc_wording wording;
    enum gc_verdict verdict; /* on an idle cluster */
    bool is_spare;           /* it is of use only if the one before fails there */
    bool follows_failure;    /* the one before is known to fail there */
    bool is_turned_down;     /* by cons_tres, on nodes that have an offer now */
};

struct gc_plans {
    struct gc_job_test *test;
    struct gc_splits splits;
    struct gc_verdicts verdicts;
    struct gc_plan *found;
    unsigned count;
    bool is_complete;
};

/* It must not be moved. */
void gc_plans_open(struct gc_plans *plans, struct gc_job_test *test);
void gc_plans_close(struct gc_plans *plans);

/* Works plans out only as they are asked for, since the first mostly does. NULL after the last. */
struct gc_plan *gc_plans_get(struct gc_plans *plans, unsigned index);

/* Whether the plan at `index`, which has been worked out, is worth trying. */
bool gc_plans_may_run(const struct gc_plans *plans, unsigned index);

typedef int gc_placer(struct gc_attempt *attempt, struct gc_job_pool *pool);

/* The best answer so far. It starts as {SLURM_ERROR}. */
struct gc_outcome {
    int rc;
    bitstr_t *nodes;
    gc_list_t *victims;
    time_t start_time;
    struct gc_split split;
};

/*
 * Tries a plan, and keeps the outcome if it is the first success or starts earlier. For a job that
 * is particular about sockets it goes on to chunks on other sockets.
 */
void gc_plans_try(struct gc_plans *plans, struct gc_plan *plan, gc_placer *place,
                  struct gc_outcome *best);

/* Whether plain Slurm would start the job on an idle cluster, on at most so many nodes. */
bool gc_runs_without_chunks(struct gc_plans *plans, unsigned nodes);

void gc_outcome_clear(struct gc_outcome *outcome);

#endif
