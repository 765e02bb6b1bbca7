/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The GPU jobs of a cluster's past, from slurmdbd or from the saved output of sacct. */
#ifndef GC_CLI_PREVIEW_JOBS_H
#define GC_CLI_PREVIEW_JOBS_H

#include "common/replay/history.h"

/* Texts that are numbered as they first come. It starts as zeros. */
struct gc_names {
    char **texts;
    unsigned count;
    void *tree;
};

struct gc_past_job {
    struct gc_replay_job job;
    uint32_t user;
    uint32_t tasks;         /* more than 1 for the tasks of an array that have not started */
    uint32_t running_since; /* if its duration is still to be worked out */
    bool started;
};

/* It starts as zeros. */
struct gc_past {
    struct gc_past_job *jobs;
    size_t count;
    struct gc_names users;
    struct gc_names targets; /* each "TYPE|PARTITIONS", where either may be empty */
    uint32_t latest;         /* the last moment that any record tells of */
};

/* A job as accounting has it. What is not known is 0 or NULL. */
struct gc_accounted {
    const char *user, *partitions;
    const char *allocated, *requested; /* TRES, as in "cpu=4,mem=8G,node=1,gres/gpu:a100=2" */
    const char *array_tasks;           /* as in "[1-9:2,12%4]" */
    uint32_t submit, eligible, start, end;
    uint32_t elapsed, limit, nodes;
};

/* Adds the job if it has GPUs. Fails if its TRES cannot be read. */
int gc_past_add(struct gc_past *past, const struct gc_accounted *job, struct gc_error *err);

/* After the last job: ends those that still run, and sorts all by when they could first start. */
void gc_past_finish(struct gc_past *past);

void gc_past_clear(struct gc_past *past);

#endif
