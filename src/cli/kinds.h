/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cluster's GPU nodes, idle and with the chunks that gres.conf gives them, grouped where alike.
 */
#ifndef GC_CLI_KINDS_H
#define GC_CLI_KINDS_H

#include "common/place/node.h"
#include "slurm/nodeconf.h"

struct gc_node_kind {
    char *key;
    gc_list_t *gres; /* as configured */
    struct gc_layout layout;
    struct gc_node *node; /* NULL if only the node can tell its chunks, or its lines have a fault */
    struct gc_node_copy room;
};

struct gc_node_kinds {
    unsigned count;
    struct gc_node_kind **kind;
    int *of_node; /* for each of the controller's nodes; -1 if it has no GPUs */
};

/* `lines` is by the index in Slurm's own table. Release `kinds` with gc_node_kinds_clear(). */
void gc_node_kinds_find(struct gc_node_kinds *kinds, const node_info_msg_t *nodes,
                        const struct gc_node_lines *lines);
void gc_node_kinds_clear(struct gc_node_kinds *kinds);

#endif
