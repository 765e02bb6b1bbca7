/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Between Slurm's list of GRES records and the merge. */
#ifndef GC_GRES_RECORDS_H
#define GC_GRES_RECORDS_H

#include "common/detect/merge.h"
#include "slurm/nodeconf.h"

/* One for each configured GPU, up to one more than the merge takes. */
struct gc_records {
    unsigned count;
    struct gc_record record[GC_MAX_DEVICES + 1];
    struct gc_origin {
        const gres_slurmd_conf_t *record;
        char *file, *cpus;
    } origin[GC_MAX_DEVICES + 1];
    gc_list_t *taken;
};

/* Empties `list` into `records`, which must be empty. `lines` may be NULL. */
void gc_records_take(struct gc_records *records, gc_list_t *list, const struct gc_nodeconf *lines);

/* Refills `list` with the merged GPUs, and then the records of other GRES. */
void gc_records_put(struct gc_records *records, const struct gc_merged *merged, unsigned cpu_count,
                    gc_list_t *list);
void gc_records_clear(struct gc_records *records);

#endif
