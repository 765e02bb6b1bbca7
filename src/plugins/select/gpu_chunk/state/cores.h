/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which of a node's cores are idle, from the rows of busy cores that cons_tres keeps. */
#ifndef GC_SELECT_CORES_H
#define GC_SELECT_CORES_H

#include "common/place/node.h"
#include "slurm/compat_ctld.h"

/* Sets the sockets of `state`. The node's cores start at `offset` in `reserved`, if it is given. */
void gc_cores_read(struct gc_node *state, const node_record_t *node, bitstr_t *reserved,
                   bitoff_t offset);

#endif
