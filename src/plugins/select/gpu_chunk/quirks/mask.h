/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's record of a node's GPUs: reading it, and hiding part of it from cons_tres. */
#ifndef GC_SELECT_MASK_H
#define GC_SELECT_MASK_H

#include "plugins/select/gpu_chunk/layouts/table.h"
#include "slurm/gpustate.h"

/* NULL if the node has no such record. */
static inline gres_node_state_t *gc_gpustate_of(const node_record_t *node)
{
    return gc_gpustate_find(node->gres_list);
}

/* `node` may be NULL. */
bool gc_node_has_gpus(const node_record_t *node);

/* Checks that each domain has all the GPUs that slurm.conf gives its Type. */
int gc_gpustate_check_layout(const gres_node_state_t *gpus, const struct gc_chunks *chunks,
                             struct gc_error *err);

/* How many of the node's GPUs a set can name. */
static inline unsigned gc_gpustate_count(const gres_node_state_t *gpus)
{
    return (unsigned)MIN(gpus->gres_cnt_avail, GC_MAX_DEVICES);
}

/* `bits` may be NULL. */
void gc_set_add_bits(struct gc_set *set, bitstr_t *bits);

/* The GPUs that a job holds, or holds shares of. */
void gc_gpustate_busy(const gres_node_state_t *gpus, struct gc_set *busy);

/*
 * Gives each GPU a topology record of its own, at its own index, as hiding needs. Slurm keeps one
 * for each line of gres.conf, and none without Type or Cores or before the node has registered.
 */
void gc_gpustate_itemize(gres_node_state_t *gpus, const struct gc_chunks *chunks);

/* Drops records made before a first registration; Slurm would keep them and miss the Cores. */
void gc_gpustate_await_registration(gres_node_state_t *gpus);

/* What gc_gpustate_hide() sets aside. */
struct gc_hidden {
    int **links;
    int link_count;
    uint64_t found;
};

/* Leaves cons_tres only `shown` of itemized GPUs, until gc_gpustate_reveal(). */
void gc_gpustate_hide(gres_node_state_t *gpus, const struct gc_set *shown, bool keep_links,
                      struct gc_hidden *hidden);
void gc_gpustate_reveal(gres_node_state_t *gpus, const struct gc_hidden *hidden);

#endif
