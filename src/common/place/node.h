/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A node as placement sees it: its GPUs, cores and memory, and what running jobs hold of them. */
#ifndef GC_PLACE_NODE_H
#define GC_PLACE_NODE_H

#include "common/chunk/layout.h"

/* A node with more is described as one socket. */
enum {
    GC_MAX_SOCKETS = 64
};

/* Why a job may not have a GPU, whether it is busy or not. */
enum {
    GC_NOT_FOR_JOB = 1 << 0, /* as by a reservation */
    GC_DRAINED = 1 << 1,
};

struct gc_gpu {
    uint64_t sockets; /* a bit for each socket that its Cores are on; 0 if it has no Cores */
    uint32_t end;     /* when the last of its holders ends */
    uint16_t holders; /* more than one only with shard or mps */
    uint8_t withheld; /* GC_NOT_FOR_JOB, GC_DRAINED, both or 0 */
    bool chunked;     /* it is in a domain of the layout */
};

struct gc_socket {
    uint16_t cores; /* that the job could ever have */
    uint16_t idle;
};

enum gc_resource {
    GC_HOLDS_GPU,    /* the one at `index` */
    GC_HOLDS_CORES,  /* `amount` of them, on the socket at `index` */
    GC_HOLDS_MEMORY, /* `amount` MB */
};

/* One thing that a running job holds on the node. */
struct gc_holding {
    uint32_t job;
    uint32_t end; /* by its time limit, in seconds since the epoch */
    uint32_t amount;
    uint16_t index;
    uint8_t resource;
};

/* Whoever fills it in owns the arrays. */
struct gc_node {
    const struct gc_layout *layout; /* NULL if it has no chunks */
    struct gc_gpu *gpus;            /* by index on the node */
    struct gc_socket *sockets;
    struct gc_holding *holdings; /* in the order of gc_node_set_ends() */
    unsigned holding_count;
    uint16_t gpu_count, free_gpus;
    uint16_t socket_count, threads; /* the latter of each core */
    uint64_t memory, idle_memory;
};

/* Room for a node whose state may be changed. The holdings stay those of the original. */
struct gc_node_copy {
    struct gc_node node;
    struct gc_socket sockets[GC_MAX_SOCKETS];
    struct gc_gpu gpus[GC_MAX_DEVICES];
};

static inline bool gc_gpu_is_free(const struct gc_gpu *gpu)
{
    return !gpu->holders && !gpu->withheld;
}

/* Returns the copy's node. */
struct gc_node *gc_node_copy(struct gc_node_copy *copy, const struct gc_node *node);

/* Sets `free_gpus` and each GPU's `chunked`, after the layout or the GPUs have been filled in. */
void gc_node_count_gpus(struct gc_node *node);

/* After a change to the holdings: sorts them by end and by job, and sets each GPU's end. */
void gc_node_set_ends(struct gc_node *node);

/* Makes what the holding names busy, or idle again. Neither changes the list of holdings. */
void gc_node_take(struct gc_node *node, const struct gc_holding *holding);
void gc_node_release(struct gc_node *node, const struct gc_holding *holding);

/* Makes everything idle. */
void gc_node_release_all(struct gc_node *node);

/* How many jobs have holdings, which must be in order. */
static inline unsigned gc_node_jobs(const struct gc_node *node)
{
    unsigned jobs = 0;

    for (unsigned h = 0; h < node->holding_count; h++)
        jobs += !h || node->holdings[h].job != node->holdings[h - 1].job;
    return jobs;
}

/* The idle cores on the sockets that have a bit in `sockets`, or with 0 on all. */
static inline unsigned gc_node_idle_cores(const struct gc_node *node, uint64_t sockets)
{
    unsigned idle = 0;

    for (unsigned s = 0; s < node->socket_count; s++)
        if (!sockets || sockets >> s & 1)
            idle += node->sockets[s].idle;
    return idle;
}

#endif
