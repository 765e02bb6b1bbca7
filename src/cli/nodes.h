/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes of slurm.conf, read with no controller. */
#ifndef GC_CLI_NODES_H
#define GC_CLI_NODES_H

#include "slurm/compat.h"

/* Fills Slurm's table of nodes, with their Gres. It follows gc_client_open(). */
void gc_nodes_read(void);

/* The node that is this machine, or NULL. Several can share a host, so `chosen` may say which. */
node_record_t *gc_nodes_here(const node_record_t *chosen);

#endif
