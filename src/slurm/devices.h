/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A node's final list of GPUs. It is plain Slurm's wherever plain Slurm has one, as running jobs
 * hold GPUs by index. slurmd and "gpu-chunk check" both come through here.
 */
#ifndef GC_SLURM_DEVICES_H
#define GC_SLURM_DEVICES_H

#include "common/detect/reader.h"
#include "slurm/nodeconf.h"
#include "slurm/records.h"

/* Slurm's own gres/gpu plugin, which keeps the devices for jobs. */
struct gc_stock_gres {
    /* Detects and merges in Slurm's way. */
    int (*load)(gc_list_t *records, node_config_load_t *config, struct gc_error *err);
    /* Takes the list as it is. */
    int (*adopt)(gc_list_t *records, node_config_load_t *config, struct gc_error *err);
};

/* One load of a node's GRES. */
struct gc_load {
    gc_list_t *records; /* Slurm's merge of slurm.conf and gres.conf; becomes the final list */
    node_config_load_t *config;
    const struct gc_stock_gres *stock;
    const struct gc_gresconf *file;  /* the node's lines */
    const struct gc_nodeconf *lines; /* the same, checked; NULL in a slurmd without the preload */
    struct gc_shape shape;
    unsigned cpu_count;    /* that the machine has, whatever slurm.conf says */
    const char *fake_path; /* of a fake_gpus.conf, which need not exist */
    const char *root;      /* or NULL */
    bool elsewhere;        /* the node is another machine, so no driver can be read */
};

enum gc_list_origin {
    GC_LIST_GRESCONF,
    GC_LIST_SLURM_READER,
    GC_LIST_STAND_IN, /* ours in place of Slurm's, which cannot read under a root */
    GC_LIST_OUR_READER,
    GC_LIST_FAKE,
};

struct gc_devices {
    enum gc_list_origin origin;
    struct gc_reading reading;
    unsigned configured;       /* GPUs in slurm.conf */
    struct gc_gpus detected;   /* empty unless our readers have run */
    struct gc_records records; /* of the final list */
    struct gc_merged list;     /* the same, each with its detected GPU; see gc_devices_pair() */
    struct gc_notes warnings, errors;
};

/* Makes the final list, and gives it to Slurm's plugin. Fails where slurmd must stop. */
int gc_devices_load(struct gc_devices *devices, const struct gc_load *load, struct gc_error *err);

/* Has our readers look at the machine, unless they have. What goes wrong is only a warning. */
void gc_devices_detect(struct gc_devices *devices);

/* Fills in `records` and `list` from the final list as it is now. */
int gc_devices_pair(struct gc_devices *devices, const struct gc_load *load, struct gc_error *err);

/* Call it whatever the result of gc_devices_load(). */
void gc_devices_clear(struct gc_devices *devices);

#endif
