/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a replay's schedulers ask of the select plugin, and the nodes that they keep from a job. */
#ifndef GC_REPLAY_SELECT_H
#define GC_REPLAY_SELECT_H

#include "common/place/search.h"
#include "common/replay/demand.h"
#include "common/replay/plain.h"

/* The time for which a whole node is promised to waiting jobs. */
struct gc_promise {
    uint32_t from, until; /* `until` is 0 if there is none */
};

struct gc_selector {
    struct gc_replay_cluster cluster;
    bool plain;
    uint32_t now;
    unsigned *chosen; /* the nodes that the last call found */
    bool failed;      /* for lack of memory */
    uint64_t visits;  /* how many nodes it has looked at */

    uint64_t *closed; /* nodes that no job may have */
    struct gc_promise *promises;
    bool has_promises;

    /* For the job at hand. */
    const struct gc_reach *reach;
    struct gc_request request;
    struct gc_query query;
    struct gc_search search;
    struct gc_plain_fit *fits;
    struct gc_holding promised[GC_MAX_DEVICES];
    struct gc_node_copy promised_node;
};

/* NULL without memory. */
struct gc_selector *gc_selector_create(const struct gc_history *history, bool plain);
void gc_selector_destroy(struct gc_selector *selector);

/* Whether the job can start now, and end before its nodes are promised. It sets `chosen`. */
bool gc_select_now(struct gc_selector *selector, const struct gc_demand *demand);

/* After that: sets the GPUs and cores that the job gets on one of those nodes. */
void gc_select_share(struct gc_selector *selector, unsigned node, struct gc_share *share);

/* Promises the job the nodes on which it can start first, as Slurm's backfill does. */
void gc_select_promise(struct gc_selector *selector, const struct gc_demand *demand);

/* Keeps the job's partition from all others, as Slurm's main scheduler does. */
void gc_select_close_partition(struct gc_selector *selector, const struct gc_demand *demand);

/* Whether some node with a free GPU is not closed. */
bool gc_select_has_room(const struct gc_selector *selector);

/* Ends all promises and opens all nodes. */
void gc_select_reset(struct gc_selector *selector);

/* The sum of two times, which stops short of the value that means never. */
static inline uint32_t gc_time_add(uint32_t time, uint32_t seconds)
{
    uint64_t sum = (uint64_t)time + seconds;

    return sum < UINT32_MAX - 2 ? (uint32_t)sum : UINT32_MAX - 2;
}

#endif
