/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells a user why chunks refuse a request, and which counts near it would run. */
#ifndef GC_COMMON_ADVICE_H
#define GC_COMMON_ADVICE_H

#include <stddef.h>

#include "common/chunk/tree.h"

/* A kind of domain, and how many of the job's nodes have it. */
struct gc_supply {
    const struct gc_tree *tree;
    unsigned nodes;
};

struct gc_demand {
    uint64_t count;
    bool is_total;     /* and not a count for each node */
    bool per_socket;   /* which no chunk serves */
    uint64_t per_task; /* 0 if the GPUs are not tied to tasks */
    unsigned min_nodes, max_nodes;
    unsigned asked_nodes; /* up to how many nodes a thin split will do */
};

/* Returns false, and prints nothing, if the demand can be served. */
bool gc_advice_print(FILE *out, const struct gc_supply *supplies, size_t count,
                     const struct gc_demand *demand);

#endif
