/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which cores are idle. This only guides our choices; cons_tres decides what fits. */
#ifndef GC_SELECT_CORES_H
#define GC_SELECT_CORES_H

#include "common/set.h"
#include "slurm/compat_ctld.h"

/* The rows of busy cores that cons_tres keeps, each an array by node index. */
struct gc_cores {
    bitstr_t ***rows;
    unsigned count;
};

/* Good until a job starts or ends. */
void gc_cores_open(struct gc_cores *cores);
void gc_cores_close(struct gc_cores *cores);

unsigned gc_cores_idle_cpus(const struct gc_cores *cores, const node_record_t *node);

/* The itemized GPUs whose Cores have `cpus` idle, or that have no Cores. */
void gc_cores_near(const struct gc_cores *cores, const node_record_t *node,
                   const gres_node_state_t *gpus, unsigned cpus, struct gc_set *near);

#endif
