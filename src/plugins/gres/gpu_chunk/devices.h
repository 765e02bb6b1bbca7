/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Detection and the merge, as slurmd runs them. */
#ifndef GC_GRES_DEVICES_H
#define GC_GRES_DEVICES_H

#include "plugins/gres/gpu_chunk/records.h"

/* `merged` is empty unless the merge was ours. */
struct gc_devices {
    struct gc_gpus detected;
    struct gc_records configured;
    struct gc_merged merged;
};

/*
 * Turns `records`, Slurm's merge of slurm.conf and gres.conf, into the node's final list, and gives
 * the devices to Slurm's own plugin. `file` and `lines` are the node's; they are NULL in the
 * controller and in a slurmd without the preload. Release `devices` with gc_devices_clear().
 */
int gc_devices_load(struct gc_devices *devices, gc_list_t *records, node_config_load_t *config,
                    const struct gc_gresconf *file, const struct gc_nodeconf *lines,
                    struct gc_error *err);
void gc_devices_clear(struct gc_devices *devices);

#endif
