/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Between Slurm's list of GRES records and the merge. */
#ifndef GC_SLURM_RECORDS_H
#define GC_SLURM_RECORDS_H

#include "common/detect/merge.h"
#include "slurm/compat.h"

/* One for each configured GPU, up to one more than the merge takes. */
struct gc_records {
    unsigned count;
    struct gc_record record[GC_MAX_DEVICES + 1];
    struct gc_record_source {
        const gres_slurmd_conf_t *record;
        char *file, *cpus;
    } source[GC_MAX_DEVICES + 1];
};

bool gc_record_is_gpu(const gres_slurmd_conf_t *record);

/* Fills `records`, which must be empty, with pointers into `list`. */
void gc_records_read(struct gc_records *records, gc_list_t *list);

/* Makes `list` the merged GPUs, and then the other GRES. It frees what `records` points to. */
void gc_records_replace(const struct gc_records *records, const struct gc_merged *merged,
                        unsigned cpu_count, gc_list_t *list);

/* Puts `list`, which has a record for each GPU, in the order of `merged`. */
void gc_records_reorder(const struct gc_records *records, const struct gc_merged *merged,
                        gc_list_t *list);
void gc_records_clear(struct gc_records *records);

#endif
