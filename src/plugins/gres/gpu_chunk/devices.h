/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Detection and the merge, as slurmd runs them. */
#ifndef GC_GRES_DEVICES_H
#define GC_GRES_DEVICES_H

#include "slurm/gresconf.h"

/*
 * Turns `records`, Slurm's merge of slurm.conf and gres.conf, into the node's final list, and gives
 * the devices to Slurm's own plugin. `file` has the node's lines; it is NULL in the controller and
 * in a slurmd without the preload.
 */
int gc_devices_load(gc_list_t *records, node_config_load_t *config, const struct gc_gresconf *file,
                    struct gc_error *err);

#endif
