/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One call of cons_tres that sees only some nodes, and on those only the GPUs that they offer. */
#ifndef GC_SELECT_ATTEMPT_H
#define GC_SELECT_ATTEMPT_H

#include "plugins/select/gpu_chunk/place/test.h"
#include "plugins/select/gpu_chunk/quirks/wording.h"

struct gc_shown_node {
    unsigned index;
    uint32_t start; /* as in its rank */
    struct gc_offer offer;
};

/* What cons_tres is asked. */
enum gc_question {
    GC_ASK_NOW,    /* what Slurm has asked, for a start at once */
    GC_ASK_IDLE,   /* whether the job would start if the nodes were idle */
    GC_ASK_IF_NOW, /* whether it would start at once, were the candidates gone */
    GC_ASK_WHEN,   /* when it would start */
};

/* The caller sets the first part, and the rest starts as zeros. */
struct gc_attempt {
    struct gc_job_test *test;
    const struct gc_query *query;
    enum gc_wording wording;
    enum gc_question question;
    bool unmasked;         /* cons_tres sees all GPUs of the nodes, and picks any */
    bool is_doubtful;      /* the plan before it could never run */
    uint32_t max_nodes;    /* if not 0, a further limit */
    time_t to_beat;        /* if not 0, only an earlier start is of use */
    gc_list_t *candidates; /* may be NULL */
    time_t horizon;        /* for GC_ASK_WHEN: if not 0, no later start is of interest */
    /* Is asked after a failure, before more is spent on the job. It may be NULL if nothing is. */
    bool (*could_ever_run)(void *arg);
    /* The same for GC_ASK_IDLE: whether the job would fail with no chunks too. */
    bool (*is_refused_by_slurm)(void *arg);
    void *arg;

    struct gc_shown_node *shown;
    unsigned count, room;
    bool was_unbound;   /* cons_tres was last asked without the job's enforce-binding */
    bitstr_t *nodes;    /* out: those chosen */
    gc_list_t *victims; /* out: may be NULL */
};

/* Adds a node, and returns its place for the caller to fill in. */
struct gc_shown_node *gc_attempt_show(struct gc_attempt *attempt, unsigned index);

/* For an unmasked attempt: shows just those of the nodes that have GPUs. */
void gc_attempt_show_all(struct gc_attempt *attempt, const bitstr_t *nodes);

/* Returns what cons_tres does, or SLURM_ERROR if its selection will not do. It may be run again. */
int gc_attempt_run(struct gc_attempt *attempt);

void gc_attempt_clear(struct gc_attempt *attempt);

static inline bool gc_attempt_chose(const struct gc_attempt *attempt,
                                    const struct gc_shown_node *shown)
{
    return bit_test(attempt->nodes, shown->index);
}

/* Whether cons_tres sees only some of the node's GPUs. */
static inline bool gc_attempt_masks(const struct gc_attempt *attempt,
                                    const struct gc_shown_node *shown)
{
    const struct gc_cluster_node *kept = &attempt->test->cluster->nodes[shown->index];

    return !attempt->unmasked &&
           (gc_request_meets_chunks(&attempt->test->request, kept->node.layout) ||
            (kept->has_drains && kept->chunks));
}

#endif
