/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the network's topology means for the choice of nodes. It needs the node write lock. */
#ifndef GC_SELECT_TOPOLOGY_H
#define GC_SELECT_TOPOLOGY_H

#include "slurm/compat_ctld.h"

/* Follows a change to the configuration or to the table of nodes. */
void gc_topology_reset(void);

/* Whether a topology has a say in which nodes a job gets. */
bool gc_topology_matters(void);

/* How many leaf switches there are; 0 unless jobs go to the tightest leaf of a tree. */
unsigned gc_topology_leaf_count(void);

/* After gc_topology_leaf_count(): the node's leaf, counted from 1; or 0 if that is not known. */
unsigned gc_topology_leaf(const node_record_t *node);

#endif
