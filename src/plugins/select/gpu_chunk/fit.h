/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which nodes cons_tres would prefer, among those of one cost and Weight. */
#ifndef GC_SELECT_FIT_H
#define GC_SELECT_FIT_H

#include "plugins/select/gpu_chunk/offer.h"

/* Compared in this order; lower is better. */
struct gc_queued {
    uint64_t cost; /* 0 for a node that the job requires, and one more than its cost for others */
    uint64_t weight;
    uint64_t fit;
    const struct gc_site *site;
};

/* How far the order can be trusted. */
struct gc_fit {
    bool is_rough;    /* cons_tres may differ, so it must see all nodes of one cost... */
    unsigned leading; /* ...unless this many from the front will do; 0 if there are none such */
};

/* Sets the `fit` of each node. They are in the order of their indexes. */
struct gc_fit gc_fit_nodes(const struct gc_round *round, struct gc_queued *nodes, unsigned count);

#endif
