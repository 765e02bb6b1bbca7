/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cluster's GPU nodes with nothing running on them, grouped where alike. */
#ifndef GC_CLI_KINDS_H
#define GC_CLI_KINDS_H

#include "cli/snapshot.h"
#include "common/place/advice.h"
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

/* With the chunks that gres.conf gives them. `lines` is by the index in Slurm's own table. */
void gc_node_kinds_find(struct gc_node_kinds *kinds, const node_info_msg_t *nodes,
                        const struct gc_node_lines *lines);
/* With the chunks that they show now. The snapshot must outlive `kinds`. */
void gc_node_kinds_as_shown(struct gc_node_kinds *kinds, const struct gc_snapshot *snapshot);
void gc_node_kinds_clear(struct gc_node_kinds *kinds);

/* Sets the supplies, to xfree(). Returns whether the chunks of all eligible nodes are known. */
bool gc_node_kinds_stock(struct gc_stock *stock, const struct gc_node_kinds *kinds,
                         bitstr_t *eligible, const struct gc_request *request);

/* What gc_advice_print() says, to xfree(). */
char *gc_stock_advice(const struct gc_stock *stock, const struct gc_request *request);

#endif
