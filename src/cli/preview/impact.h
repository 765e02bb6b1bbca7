/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What chunks would have done to a cluster's past jobs, and how its running jobs stand. */
#ifndef GC_CLI_PREVIEW_IMPACT_H
#define GC_CLI_PREVIEW_IMPACT_H

#include "cli/preview/jobs.h"
#include "cli/preview/nodes.h"
#include "common/replay/replay.h"

/* The refused jobs of one user, or those that have one count of GPUs on a node. */
struct gc_refusals {
    const char *user;
    uint32_t gpus;
    uint64_t jobs;
};

enum gc_model {
    GC_MODEL_PLAIN,
    GC_MODEL_PREFER,
    GC_MODEL_ENFORCE,
    GC_MODELS,
};

/* It starts as zeros. */
struct gc_impact {
    uint64_t jobs, refused;
    uint64_t unfit;                        /* not even plain Slurm could run them on these nodes */
    uint64_t refused_if_rounding;          /* with ChunkRound=up */
    double gpu_hours;                      /* that the jobs used */
    double rounding_gpu_hours;             /* that ChunkRound=up would add */
    double next_size_gpu_hours;            /* or refused jobs, if they asked for the next size */
    struct gc_refusals *by_user, *by_gpus; /* each with the most jobs first, and then one of 0 */

    unsigned replayed;
    struct gc_replay_result models[GC_MODELS];

    bool is_live;
    unsigned running, running_unaligned; /* of the jobs with several chunked GPUs on a node */
};

/* `past` must outlive it. Whatever the result, release it with gc_impact_clear(). */
int gc_impact_make(struct gc_impact *impact, struct gc_past *past,
                   const struct gc_proposed_nodes nodes[GC_PROPOSALS], struct gc_error *err);

/* Judges the running jobs, if the controller answers. */
void gc_impact_add_running(struct gc_impact *impact, const struct gc_proposed_nodes *nodes);

void gc_impact_clear(struct gc_impact *impact);

#endif
