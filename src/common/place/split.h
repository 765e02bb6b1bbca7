/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rule for spreading a total number of GPUs evenly over nodes. */
#ifndef GC_COMMON_SPLIT_H
#define GC_COMMON_SPLIT_H

#include "common/chunk/tree.h"

enum gc_split {
    GC_SPLIT_ILLEGAL, /* the share is not a count that the domain gives */
    GC_SPLIT_THIN,    /* under half the domain on nodes that the job did not ask for */
    GC_SPLIT_GOOD,
};

/* The GPUs on each of `nodes`, or 0 unless that is a whole number of tasks of `per_task` GPUs. */
uint64_t gc_split_share(uint64_t total, uint64_t per_task, unsigned nodes);

/* Judges a share on each of `nodes`, for a job that asked for up to `asked_nodes`. */
enum gc_split gc_split_judge(const struct gc_tree *tree, uint64_t share, unsigned nodes,
                             unsigned asked_nodes);

#endif
