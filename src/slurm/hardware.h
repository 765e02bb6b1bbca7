/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads what a node has into the plain values of placement, for both controller plugins. */
#ifndef GC_SLURM_HARDWARE_H
#define GC_SLURM_HARDWARE_H

#include "common/place/offer.h"
#include "slurm/compat.h"

/* How many of the node's cores placement counts as one socket. */
unsigned gc_hardware_socket_cores(const node_record_t *node);

/* The node with nothing running on it. `layout` may be NULL. It changes nothing in Slurm. */
struct gc_node *gc_hardware_read(struct gc_node_copy *copy, const node_record_t *node,
                                 const gres_node_state_t *gpus, const struct gc_layout *layout);

/* Placement takes a GPU outside chunks to be of any Type. This withholds as many as are not. */
void gc_hardware_keep_types(struct gc_node *hardware, const gres_node_state_t *gpus,
                            const struct gc_request *request);

/* Equal for nodes that serve the same jobs when they are idle. */
uint64_t gc_hardware_hash(const struct gc_node *hardware, const node_record_t *node);

#endif
