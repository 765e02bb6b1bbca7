/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Runs a history of jobs through a model of Slurm's two schedulers, first come, first served. The
 * main one stops at the first job of a partition that must wait. Backfill promises whole nodes to
 * waiting jobs, and starts later ones that would end in time.
 */
#ifndef GC_REPLAY_REPLAY_H
#define GC_REPLAY_REPLAY_H

#include "common/replay/history.h"

struct gc_replay_options {
    bool plain;              /* cons_tres places the jobs, and chunks only judge the result */
    uint32_t backfill_every; /* bf_interval, at least 1 */
    unsigned backfill_depth; /* bf_max_job_test; 0 for no backfill */
    /* Backfill skips cycles so as to look at about this many nodes in all; 0 for no limit. */
    uint64_t backfill_effort;
};

/* Slurm's defaults. */
enum {
    GC_BACKFILL_EVERY = 30,
    GC_BACKFILL_DEPTH = 500,
};

/* What became of a job. */
struct gc_replayed {
    uint32_t wait;
    uint32_t node;  /* the first that it got */
    bool ran;       /* if not, no nodes could ever hold it, and nothing else is set */
    bool refused;   /* it ran with the next count that chunks allow */
    bool whole;     /* it had all the GPUs of its nodes */
    bool judged;    /* it had several chunked GPUs on a node */
    bool unaligned; /* somewhere those were not in one chunk of the least size that holds them */
    bool remote;    /* it had cores on a socket with none of its GPUs */
};

struct gc_replay_result {
    struct gc_replayed *jobs; /* to free() */
    unsigned ran, judged, unaligned, remote;
    double mean_wait, whole_node_wait; /* the latter is the mean for jobs that are `whole` */
    uint32_t wait_95;                  /* the 95th percentile */
    double idle_gpu_seconds;           /* while some job waited */
    bool skipped_backfill;
};

/* Returns -1 without memory, and then leaves nothing to free. */
int gc_replay(const struct gc_history *history, const struct gc_replay_options *options,
              struct gc_replay_result *result);

/* Judges one job's GPUs on a node with that layout, which may be NULL. It clears neither flag. */
void gc_replay_judge(const struct gc_layout *layout, const struct gc_set *gpus,
                     struct gc_replayed *job);

#endif
