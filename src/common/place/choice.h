/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The choice of a chunk in one domain of one node. */
#ifndef GC_PLACE_CHOICE_H
#define GC_PLACE_CHOICE_H

#include "common/place/node.h"

/* What taking some GPUs does to the job and to the node. Less is better in every field. */
struct gc_fit {
    uint8_t spread;   /* by how many levels the chunk around them is larger than it need be */
    bool opens_large; /* the node is idle, and has more than GC_LARGE_NODE GPUs */
    bool remote;      /* their sockets lack the idle cores that the job needs */
    uint16_t broken;  /* the size of the largest free chunk that they come out of */
    uint64_t delay;   /* by how much the job puts off the busy chunks around them, by size */
};

enum {
    /* A delay is counted in this many parts of the job's time limit. */
    GC_DELAY_STEPS = 32,
    /* Past this, opening nodes for local cores leaves fewer of them free than plain Slurm does. */
    GC_LARGE_NODE = 8,
};

/*
 * To break a free chunk puts off, by the job's whole limit, both it and the smaller ones around the
 * job, which add up to as much again. That counts double, as it is certain and limits are loose. So
 * an idle node comes last, and among jobs that end together the smallest chunk wins. On job traces
 * this beats both a strict order of the two and equal weights.
 */
static inline uint64_t gc_fit_cost(const struct gc_fit *fit)
{
    return UINT64_C(4) * GC_DELAY_STEPS * fit->broken + fit->delay;
}

static inline int gc_fit_compare(const struct gc_fit *a, const struct gc_fit *b)
{
    if (a->spread != b->spread)
        return a->spread - b->spread;
    if (a->opens_large != b->opens_large)
        return a->opens_large - b->opens_large;
    if (a->remote != b->remote)
        return a->remote - b->remote;
    if (gc_fit_cost(a) != gc_fit_cost(b))
        return gc_fit_cost(a) < gc_fit_cost(b) ? -1 : 1;
    return a->broken - b->broken;
}

/* What a chunk must give. */
struct gc_chunk_need {
    unsigned gpus;        /* a count that the domain grants */
    unsigned per_socket;  /* how many of them must be on each... */
    unsigned sockets;     /* ...of this many sockets; 0 if the job does not ask by socket */
    unsigned cores;       /* that should be idle on their sockets */
    unsigned bound_cores; /* that must be, with at least one for each GPU's socket; or 0 */
    uint32_t start, end;  /* of the job */
    const uint64_t *passed_sockets; /* a chunk on exactly one of these sets is passed over */
    unsigned passed_count;
};

struct gc_choice {
    struct gc_fit fit;
    uint64_t sockets;
    unsigned count;
    uint16_t gpus[GC_MAX_DEVICES]; /* indexes on the node, in the order of their positions */
};

/*
 * Takes the free chunk that fits best, and of equals the first. A rounded count that finds no
 * wholly free chunk takes what is left of the fullest one that still holds it. Where chunks are
 * only preferred, any free GPUs will do, from the smallest chunk that has enough.
 */
bool gc_choose_chunk(const struct gc_node *node, const struct gc_domain *domain,
                     const struct gc_chunk_need *need, struct gc_choice *choice);

/*
 * `gpus` are free ones, by index. If they are all of one domain and not aligned, it replaces them
 * with as many that are, or that lie in the smallest common chunk.
 */
void gc_choose_closer(const struct gc_node *node, struct gc_set *gpus);

/* Whether these GPUs are on as many sockets as the job asks, with its count on each. */
bool gc_has_counts_by_socket(const struct gc_node *node, const struct gc_chunk_need *need,
                             const uint16_t *gpus, unsigned count);

/* The delay to `size` GPUs that would all be free at `whole_at`; none if that is 0, for now. */
uint64_t gc_chunk_delay(const struct gc_chunk_need *need, unsigned size, uint32_t whole_at);

#endif
