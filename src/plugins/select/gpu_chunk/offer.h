/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The GPUs that one node would give the job. */
#ifndef GC_SELECT_OFFER_H
#define GC_SELECT_OFFER_H

#include "plugins/select/gpu_chunk/search.h"

/* Over how many nodes the job goes. */
struct gc_plan {
    unsigned nodes;       /* an even split of its totals; 0 leaves the request as it is */
    unsigned asked_nodes; /* up to how many the job asked for */
    bool needed;          /* its CPUs or memory need this many, so a thin share will do */
};

/* One round of a search. */
struct gc_round {
    const struct gc_search *search;
    enum gc_stage stage;
    struct gc_plan plan;
    unsigned passed_over; /* how many choices on other sockets to pass over on each node */
};

enum {
    GC_UNCHUNKED = -1
};

struct gc_offer {
    const struct gc_site *site;
    uint64_t cost;
    struct gc_set shown;          /* indexes on the node; only if the site has chunks */
    int16_t domain[GC_MAX_WANTS]; /* for each want, or GC_UNCHUNKED */
    bool is_other_choice;         /* all of round->passed_over were passed over */
};

/* The costs found in one round, for nodes that are alike. It starts as {0}. */
struct gc_cost_memo {
    struct {
        const struct gc_chunks *chunks;
        uint64_t busy, cost;
    } slot[257];
};

/* The least that the site costs, or GC_COST_NEVER. It is quick, and changes nothing in Slurm. */
uint64_t gc_offer_cost(const struct gc_round *round, const struct gc_site *site,
                       struct gc_cost_memo *memo);

/* Itemizes the GPUs of a site that has a cost, and chooses among them with regard to cores. */
void gc_offer_make(const struct gc_round *round, const struct gc_site *site,
                   struct gc_offer *offer);

/* The CPUs that the job is likely to need on each node. */
unsigned gc_round_cpus(const struct gc_round *round);

/* The fewest nodes that the job takes. */
unsigned gc_round_nodes(const struct gc_round *round);

/* How many it takes if it can. */
unsigned gc_round_preferred_nodes(const struct gc_round *round);

#endif
