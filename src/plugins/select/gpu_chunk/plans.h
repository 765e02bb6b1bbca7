/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The splits to try for a job that gives only a total, fewest nodes first. */
#ifndef GC_SELECT_PLANS_H
#define GC_SELECT_PLANS_H

#include "plugins/select/gpu_chunk/offer.h"

struct gc_plans {
    struct gc_search *search;
    struct gc_plan *found;
    unsigned count;
    unsigned next_nodes, max_nodes, asked_nodes;
    bool judged;      /* the last plan found has been tested against the hardware */
    bool pushed;      /* one has failed that test, so CPUs or memory need more nodes */
    bool tried_as_is; /* the request has been offered unchanged */
};

void gc_plans_open(struct gc_plans *plans, struct gc_search *search);
void gc_plans_close(struct gc_plans *plans);

/* Works plans out only as they are asked for, since the first one mostly does. */
bool gc_plans_get(struct gc_plans *plans, unsigned index, struct gc_plan *plan);

#endif
