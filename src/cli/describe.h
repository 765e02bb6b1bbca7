/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Jobs, times and drained GPUs, as both status and job show them. */
#ifndef GC_CLI_DESCRIBE_H
#define GC_CLI_DESCRIBE_H

#include "cli/emit.h"
#include "cli/snapshot.h"

enum {
    GC_TIME_TEXT = 256, /* SLURM_TIME_FORMAT can make it long */
    GC_TEXT_WIDTH = 80,
};

struct gc_job_words {
    char id[128]; /* as squeue prints it */
    const char *user;
    bool has_end;
    char end[GC_TIME_TEXT]; /* or why it has none */
};

struct gc_job_words gc_describe_job(const slurm_job_info_t *job);

/* Adds "id", "label", "user" and "end". */
void gc_describe_job_json(json_object *object, const slurm_job_info_t *job);

/* Returns `text`. */
const char *gc_describe_time(char text[static GC_TIME_TEXT], time_t time);

/* A line, or an entry of the list, for each drained GPU that is in `among`; with NULL, for all. */
void gc_describe_drains(const struct gc_snapshot_node *node, const struct gc_set *among);
void gc_describe_drains_json(json_object *list, const struct gc_snapshot_node *node,
                             const struct gc_set *among);

/* Prints it with lines broken at blanks. */
void gc_describe_paragraph(const char *text);

#endif
