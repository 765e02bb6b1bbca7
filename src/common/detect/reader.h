/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How each AutoDetect value lists the GPUs that the drivers show. */
#ifndef GC_DETECT_READER_H
#define GC_DETECT_READER_H

#include "common/detect/gpus.h"

enum gc_reader {
    GC_READER_NONE, /* no value, or one for which we have no reader */
    GC_READER_NVML,
    GC_READER_NVIDIA,
    GC_READER_RSMI,
    GC_READER_AMD,
    GC_READER_COUNT,
};

/* What the releases of these readers differ in. {0} is the latest. */
struct gc_reader_rules {
    bool mig_in_place;        /* instances come where their GPU would, not after all whole GPUs */
    bool mig_named_by_memory; /* 3g.39gb where the driver says 3g.40gb */
    bool mig_hides_empty;     /* a GPU with MIG on and no instances is left out */
    bool rsmi_keeps_blanks;   /* in a name, where the others put _ */
};

/* {0} reads both vendors' drivers on this machine, as nvml and rsmi would. */
struct gc_reading {
    const char *root; /* a directory that stands for /, or NULL */
    bool real_files;  /* device files keep their names, though the root has a dev directory */
    enum gc_reader reader;
    bool one_vendor;    /* only that of `reader` */
    bool library_order; /* as Slurm's own plugin sorts them, and not as the runtime counts them */
    struct gc_reader_rules rules;
};

/* `autodetect` may be NULL. */
enum gc_reader gc_reader_of(const char *autodetect);
/* The AutoDetect value; NULL for GC_READER_NONE. */
const char *gc_reader_name(enum gc_reader reader);
enum gc_vendor gc_reader_vendor(enum gc_reader reader);

/* Puts GPUs that are in the runtime's order into that of the reading, and sets their ranks. */
int gc_reader_sort(struct gc_gpus *gpus, const struct gc_reading *reading, struct gc_error *err);

/* Where Slurm's own plugin is at work, writes the Types as that does. */
void gc_reader_rename(struct gc_gpus *gpus, const struct gc_reading *reading);

/* Gives sorted GPUs the Links that Slurm's own plugin would. */
int gc_reader_write_links(struct gc_gpus *gpus, struct gc_error *err);

#endif
