/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The GPUs that one node would give a job, or why it would give none. */
#ifndef GC_PLACE_OFFER_H
#define GC_PLACE_OFFER_H

#include "common/place/choice.h"
#include "common/place/request.h"

/* Which nodes are turned down for lack of idle CPUs. */
enum gc_cpu_rule {
    GC_CPUS_LEAST,  /* those that surely lack them */
    GC_CPUS_LIKELY, /* also those that probably do, and the same for memory */
    GC_CPUS_SHARED, /* none, since the job may share cores with others */
};

/* One way of placing a request. */
struct gc_query {
    const struct gc_request *request;
    struct gc_split split;
    uint32_t now;
    enum gc_cpu_rule cpu_rule;
    bool exact;           /* the count may not be rounded up */
    bool heeds_drains;    /* in gc_offer_when_idle() too */
    unsigned passed_over; /* how many better choices, each on other sockets, to pass over */

    /* gc_query_make() works these out. */
    struct gc_need need;
    uint64_t shares[GC_MAX_WANTS];
    uint64_t gpus; /* on each node, at the least */
};

struct gc_query gc_query_make(const struct gc_request *request, struct gc_split split,
                              uint32_t now);

/* The fewest nodes that the job takes. */
static inline unsigned gc_query_nodes(const struct gc_query *query)
{
    return query->split.nodes ? query->split.nodes : query->request->min_nodes;
}

/* How many of a core's threads the job may use. */
static inline unsigned gc_query_threads(const struct gc_query *query, unsigned threads)
{
    unsigned most = query->request->threads_per_core;

    return most && most < threads ? most : threads;
}

/* The cores that the job is likely to need on a node whose cores have so many threads. */
unsigned gc_query_cores(const struct gc_query *query, unsigned threads);

/* From the most lasting cause to the least. Of a node's domains, the one that gets furthest tells.
 */
enum gc_offer_result {
    GC_NO_SUCH_GPUS,
    GC_NOT_A_SIZE,
    GC_TOO_THIN,
    GC_NO_CHUNK,
    GC_NO_CPUS,
    GC_NO_MEMORY,
    GC_OFFERED,
};

/* How good an offer is. */
struct gc_merit {
    bool shares_cores; /* only by sharing cores with other jobs can it run there */
    bool cramped;      /* the node has less idle than the job's even part of CPUs or memory */
    struct gc_fit fit;
    uint16_t free_gpus;
    unsigned idle_cpus;
};

enum {
    GC_UNCHUNKED = -1
};

struct gc_offer {
    struct gc_set granted; /* the GPUs of chunks that the job would hold, by index on the node */
    struct gc_set shown;   /* of those, as many as it asked for; and unchunked GPUs to pick from */
    int16_t domain[GC_MAX_WANTS]; /* for each want, or GC_UNCHUNKED */
    uint64_t sockets;             /* those of the granted GPUs; 0 for any */
    bool is_other_choice;         /* all of the query's `passed_over` were passed over */
};

/* Sets `merit`, and `offer` unless that is NULL, only if it returns GC_OFFERED. */
enum gc_offer_result gc_offer_make(const struct gc_query *query, const struct gc_node *node,
                                   struct gc_merit *merit, struct gc_offer *offer)
    __attribute__((warn_unused_result));

/* The same for the node with nothing running on it. */
enum gc_offer_result gc_offer_when_idle(const struct gc_query *query, const struct gc_node *node,
                                        struct gc_merit *merit, struct gc_offer *offer)
    __attribute__((warn_unused_result));

/* False if the node surely has no offer, which is far quicker to see. */
static inline bool gc_node_may_serve(const struct gc_query *query, const struct gc_node *node)
{
    return (node->free_gpus >= query->gpus || node->free_gpus == node->gpu_count) &&
           (query->cpu_rule == GC_CPUS_SHARED ||
            gc_node_idle_cores(node, 0) * node->threads >= query->need.least_cpus);
}

/* Whether the node has an offer. */
bool gc_node_serves(const struct gc_query *query, const struct gc_node *node);

/* Says why the node was turned down, for a log. */
void gc_offer_result_print(FILE *out, enum gc_offer_result verdict, const struct gc_query *query,
                           const struct gc_node *node);

bool gc_want_accepts(const struct gc_want *want, const struct gc_domain *domain);

/* Whether a domain of the layout, which may be NULL, has a Type that the request accepts. */
bool gc_request_meets_chunks(const struct gc_request *request, const struct gc_layout *layout);

/* The same for the domains that only prefer chunks, or for those that enforce them. */
bool gc_request_meets_mode(const struct gc_request *request, const struct gc_layout *layout,
                           bool prefers);

#endif
