/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A model of the nodes and GPUs that select/cons_tres picks with no topology and no Links. */
#ifndef GC_REPLAY_PLAIN_H
#define GC_REPLAY_PLAIN_H

#include "common/place/offer.h"

/* A node that has room for the job. */
struct gc_plain_fit {
    unsigned node;
    unsigned cpus;   /* idle, in whole tasks */
    uint64_t weight; /* less is better */
};

/* Whether the node has room. If so it sets the rest of the fit; `weight` is the node's own. */
bool gc_plain_weigh(const struct gc_query *query, const struct gc_node *node, uint32_t weight,
                    struct gc_plain_fit *fit);

/* Picks `wanted` of at least as many fits, which are in the order of their nodes and get used up.
 */
void gc_plain_pick_nodes(struct gc_plain_fit *fits, unsigned count, unsigned wanted,
                         unsigned *nodes);

/* Adds the GPUs that the job gets on a node that has room. */
void gc_plain_pick_gpus(const struct gc_query *query, const struct gc_node *node,
                        struct gc_set *gpus);

#endif
