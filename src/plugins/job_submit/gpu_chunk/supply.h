/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes that a submitted job could use, as far as its options tell. */
#ifndef GC_SUBMIT_SUPPLY_H
#define GC_SUBMIT_SUPPLY_H

#include "common/place/advice.h"
#include "slurm/compat_ctld.h"

typedef const struct gc_layout *gc_layout_source(const node_record_t *node);

struct gc_submit_nodes {
    bitstr_t *usable;
    part_record_t *partition; /* the first that the job names */
    bool has_partitions;      /* it names more than one */
    bitstr_t *named;          /* by --nodelist; may be NULL */
    bool is_rough;            /* the job may turn out to have fewer nodes than these */
};

/* False, with nothing to close, if the job takes whole nodes or names no real partition. */
bool gc_submit_nodes_open(struct gc_submit_nodes *nodes, const job_desc_msg_t *job);
void gc_submit_nodes_close(struct gc_submit_nodes *nodes);

/* Sorts the nodes into kinds, with only their GPUs of the Types that the request accepts. */
void gc_stock_open(struct gc_stock *stock, const struct gc_submit_nodes *nodes,
                   const struct gc_request *request, gc_layout_source *layout_of);
void gc_stock_close(struct gc_stock *stock);

#endif
