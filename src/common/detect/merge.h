/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The merge of the configured GPUs with the detected ones, with the result that Slurm's has. */
#ifndef GC_DETECT_MERGE_H
#define GC_DETECT_MERGE_H

#include "common/detect/cores.h"
#include "common/detect/gpus.h"

/* One GPU that slurm.conf and gres.conf give the node. A text is NULL where they do not set it. */
struct gc_record {
    const char *type, *file, *cores, *links;
    /* What slurmd makes of `cores`: Linux CPU numbers, out of `cpu_count`. */
    const char *cpus;
    unsigned cpu_count;
};

/* One GPU of the node's final list. */
struct gc_device {
    const struct gc_record *record;
    const struct gc_gpu *gpu; /* NULL if only the configuration has it */
    const char *type, *file;
    char *cores, *links;
};

/* It points into the records and the detected GPUs, which must outlive it. */
struct gc_merged {
    const struct gc_gpus *gpus;
    unsigned count;
    struct gc_device *device;
    struct gc_notes faults; /* configured GPUs that are left out */
    struct gc_notes notes;  /* all else that an admin should know */
};

/*
 * Whatever the result of these two, release `merged` with gc_merged_clear(). The first takes a list
 * that is final, and only pairs each record that has a file with its GPU.
 */
int gc_merge_pair(struct gc_merged *merged, const struct gc_record *records, unsigned count,
                  const struct gc_gpus *gpus, struct gc_error *err);
int gc_merge(struct gc_merged *merged, const struct gc_record *records, unsigned count,
             const struct gc_gpus *gpus, const struct gc_shape *shape, struct gc_error *err);
void gc_merged_clear(struct gc_merged *merged);

#endif
