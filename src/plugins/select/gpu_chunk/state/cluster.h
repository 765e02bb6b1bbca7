/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's GPU nodes in the plain values of placement. The state of a node is read again when a job
 * starts or ends on it, and at the latest after a second; what its jobs hold is kept as they come
 * and go. Only one thread may use it at a time, which Slurm's locks see to.
 */
#ifndef GC_SELECT_CLUSTER_H
#define GC_SELECT_CLUSTER_H

#include "common/place/index.h"
#include "plugins/select/gpu_chunk/layouts/table.h"
#include "plugins/select/gpu_chunk/state/switches.h"
#include "slurm/bitmap.h"

/* Nodes that serve the same jobs when they are idle. */
struct gc_kind {
    uint64_t hash;
    const struct gc_layout *layout; /* not to be read while there are no nodes */
    bitstr_t *nodes;
};

struct gc_cluster_node {
    struct gc_node node;
    gres_node_state_t *gpus; /* NULL if it has none */
    const struct gc_chunks *chunks;
    unsigned kind;
    unsigned holding_room;
    uint32_t version;   /* of its entry in the table of layouts */
    uint32_t read_at;   /* 0 if its state must be read again */
    uint32_t ends_read; /* the cluster's `epoch` at the time */
    bool has_drains;
    bool misfit; /* "scontrol update" has changed its Gres under its layout */
};

/* It starts as zeros but for `table`, and is filled when a job first asks for GPUs. */
struct gc_cluster {
    const struct gc_table *table;
    struct gc_cluster_node *nodes; /* by Slurm's index */
    int node_count;
    uint32_t version;      /* of the table of layouts */
    bitstr_t *changed;     /* nodes to read before the index is used */
    bitstr_t *unconfirmed; /* nodes that have not reported the layout that they are held to */
    struct gc_index index;
    struct gc_kind *kinds;
    unsigned kind_count;
    struct gc_switches switches;

    uint32_t now;
    uint32_t epoch; /* end times hold for as long as this stays the same */
    bool in_backfill;
    uint64_t *verdicts;    /* see verdicts.h */
    gc_list_t *jobs_shown; /* see gc_cons_tres_until() */
};

/* Comes first in each job test, and makes what follows as new as that test needs. */
void gc_cluster_update(struct gc_cluster *cluster, bool is_backfill);

/* The same for a test that we have no part in. */
static inline void gc_cluster_skip(struct gc_cluster *cluster, bool is_backfill)
{
    cluster->in_backfill &= is_backfill;
}

/* NULL if the node has no GPUs. `ends` says that the end times of its jobs will be read. */
const struct gc_node *gc_cluster_node(struct gc_cluster *cluster, unsigned index, bool ends);

/* Whether jobs may be given the node's GPUs on the strength of what is known of its layout. */
static inline bool gc_cluster_trusts(const struct gc_cluster *cluster, const node_record_t *node)
{
    return !gc_bits_have(cluster->unconfirmed, node->index) ||
           (!cluster->nodes[node->index].misfit &&
            gc_table_trusts(node, gc_table_get(cluster->table, node)));
}

/* Follows a job that has started, been suspended or resumed; or with `ended`, given all back. */
void gc_cluster_follow_job(struct gc_cluster *cluster, job_record_t *job, bool ended);

/* Forgets all, as when Slurm's table of nodes changes. */
void gc_cluster_clear(struct gc_cluster *cluster);

#endif
