/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The last columns of "nvidia-smi topo -m": CPU Affinity, NUMA Affinity and GPU NUMA ID. */
#ifndef GC_DETECT_TOPO_AFFINITY_H
#define GC_DETECT_TOPO_AFFINITY_H

#include "common/detect/gpus.h"

struct gc_affinity_columns {
    bool has_cpus, has_numa, has_gpu_numa;
    /* The rows whose CPU cell is empty, and those with a cell that was not understood. */
    struct gc_set empty, unclear;
};

/* `header` is what follows the GPUs in the header. It is cut up. */
void gc_affinity_columns_find(struct gc_affinity_columns *columns, char *header);

/*
 * `cells` is the end of the GPU's row, from the blank after the last cell of a device. It is cut
 * up. What is not certain stays unknown; only a lack of memory fails.
 */
int gc_affinity_columns_read(struct gc_affinity_columns *columns, struct gc_gpus *gpus,
                             unsigned row, char *cells, struct gc_error *err);

/* Adds a note on the cells that stayed unknown, if there are any. */
void gc_affinity_columns_warn(const struct gc_affinity_columns *columns, struct gc_notes *notes);

#endif
