/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The state of one select_p_job_test() call that chunks have a say in. */
#ifndef GC_SELECT_SEARCH_H
#define GC_SELECT_SEARCH_H

#include "common/place/cheapest.h"
#include "plugins/select/gpu_chunk/cores.h"
#include "plugins/select/gpu_chunk/nodegpus.h"
#include "plugins/select/gpu_chunk/request.h"

/* Which GPUs count as available. */
enum gc_stage {
    GC_STAGE_EVER,    /* all */
    GC_STAGE_NOW,     /* the free ones */
    GC_STAGE_PREEMPT, /* also those that preemption would free */
    GC_STAGE_LATER,   /* all, each from when its holders end */
};

static inline bool gc_stage_has_prices(enum gc_stage stage)
{
    return stage == GC_STAGE_PREEMPT || stage == GC_STAGE_LATER;
}

/* A node that Slurm lets the job use. */
struct gc_site {
    node_record_t *node;
    gres_node_state_t *gpus;
    const struct gc_chunks *chunks; /* NULL if the job wants no Type that is chunked here */
    struct gc_price *prices;        /* for each GPU, while a stage has prices */
    bool trusted;
    unsigned settled; /* the fewest nodes of a split that it can serve; 0 until that is known */
};

struct gc_search {
    const struct gc_call *call;
    struct gc_request request;
    time_t now;
    struct gc_site *sites;
    unsigned site_count;
    struct gc_cores cores;
    gres_job_state_t **reserved; /* GPUs of reservations */
    unsigned reserved_count;
    bool inside_reserved; /* the job must keep within them, not out of them */
};

/* False, with nothing to close, if chunks have no say in the call. */
bool gc_search_open(struct gc_search *search, const struct gc_call *call);
void gc_search_close(struct gc_search *search);

/* Whether the domain's GPUs are of the Type wanted. */
static inline bool gc_want_accepts(const struct gc_want *want, const struct gc_chunks *chunks,
                                   unsigned domain)
{
    return !want->state->type_name || want->state->type_id == chunks->type_id[domain];
}

bool gc_search_requires(const struct gc_search *search, const struct gc_site *site);

static inline bool gc_search_explains(void)
{
    return slurm_conf.debug_flags & DEBUG_FLAG_SELECT_TYPE;
}

/* Under DebugFlags=SelectType, says which rule turned the node down. */
void gc_search_explain(const struct gc_search *search, const struct gc_site *site,
                       const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
