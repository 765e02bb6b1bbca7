/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the best nodes for a job, looking at no more of them than it must. */
#ifndef GC_PLACE_SEARCH_H
#define GC_PLACE_SEARCH_H

#include "common/place/index.h"
#include "common/place/later.h"
#include "common/place/network.h"

/* The nodes that one job may use. */
struct gc_pool {
    const struct gc_index *index; /* of the whole cluster; it may lag behind */
    const unsigned *required;     /* the nodes that the job names, rising */
    unsigned required_count;
    const struct gc_network *network; /* NULL if the choice is not ours to make */
    bool least_loaded;                /* LLN */

    /* False if the job may not use the node. It is called often, and must be quick. */
    bool (*weigh)(unsigned number, uint64_t *weight, void *arg);
    /* The node's state, or NULL; it must last. `ends` says that its end times will be read. */
    const struct gc_node *(*node)(unsigned number, bool ends, void *arg);
    /* Is told of each node that is turned down now. It may be NULL. */
    void (*explain)(const struct gc_query *query, unsigned number, enum gc_offer_result verdict,
                    void *arg);
    void *arg;
    /*
     * Of the 64 nodes that share a word of a bitmap with this one, some for which `weigh` is sure
     * to say the same. It may be NULL.
     */
    uint64_t (*alike)(unsigned number, void *arg);
};

enum gc_when {
    GC_NOW,
    GC_LATER, /* each node from the moment at which it has an offer */
    GC_IDLE,  /* with no job running; any nodes will do, so the first are taken */
};

/* The caller sets the first part, and the rest starts as zeros. */
struct gc_search {
    const struct gc_query *query;
    const struct gc_pool *pool;
    enum gc_when when;
    struct gc_window window; /* for GC_LATER */

    struct gc_rank *ranks; /* a heap */
    unsigned count, room;
    bool is_complete;                /* it holds every node that has an offer */
    bool is_routed;                  /* its best nodes suit the network */
    const struct gc_node *last_idle; /* the last idle node that had an offer, and its merit */
    struct gc_merit idle_merit;
    bool failed; /* for lack of memory */
};

/*
 * Ranks enough nodes to know the best `wanted`. On a large cluster, end times are compared among
 * only some GC_SEARCH_DEPTH more that are otherwise the best, and runs of free nodes up to the
 * first that is so much longer than the job. Under switches, a job on several nodes sees them all.
 */
void gc_search_best(struct gc_search *search, unsigned wanted);

enum {
    GC_SEARCH_DEPTH = 64
};

/* Ranks every node, afresh. */
void gc_search_all(struct gc_search *search, unsigned wanted);

/* Takes the best remaining rank out. There must be one. */
static inline struct gc_rank gc_search_pop(struct gc_search *search)
{
    return gc_rank_pop(search->ranks, &search->count);
}

/* The offer behind a rank. False if the node's state has changed since. */
bool gc_search_offer(const struct gc_search *search, const struct gc_rank *rank,
                     struct gc_offer *offer) __attribute__((warn_unused_result));

void gc_search_clear(struct gc_search *search);

#endif
