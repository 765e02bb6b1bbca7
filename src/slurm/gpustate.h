/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the GPUs among Slurm's records of GRES. */
#ifndef GC_SLURM_GPUSTATE_H
#define GC_SLURM_GPUSTATE_H

#include "slurm/compat.h"

uint32_t gc_gpu_plugin_id(void);

/* NULL if a node's list, which may be NULL, has no GPUs. */
gres_node_state_t *gc_gpustate_find(gc_list_t *node_gres);

/* How many slurm.conf gives the node, of one Type or with NULL of all. */
uint64_t gc_gpustate_configured(const gres_node_state_t *gpus, const char *type);

#endif
