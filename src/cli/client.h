/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command as a client of Slurm. */
#ifndef GC_CLI_CLIENT_H
#define GC_CLI_CLIENT_H

#include "common/chunk/layout.h"
#include "slurm/compat_client.h"

/* Reads slurm.conf. Fails if the installed Slurm is not the release that we were built for. */
int gc_client_read_conf(struct gc_error *err);

/* The same, and loads the plugins that talking to the daemons needs. */
int gc_client_open(struct gc_error *err);

/* A ping fails at once, where any other request is tried again for many seconds. */
bool gc_client_controller_answers(void);

/* Whether PrivateData may hide other users' jobs from this one. */
bool gc_client_may_miss_jobs(void);

/* Fails with Slurm's explanation of the call that has just failed. */
int gc_client_fail(struct gc_error *err, const char *doing);

/* A host list with no name twice, to hostlist_destroy(). NULL if it is empty or has a fault. */
gc_hostlist_t *gc_client_hosts(const char *names, struct gc_error *err);

/* The layout that a node shows, or NULL. */
const char *gc_client_layout_text(const node_info_t *node);

/* Release `layout` with gc_layout_clear(). It is empty for a node that shows none. */
int gc_client_layout(struct gc_layout *layout, const node_info_t *node, struct gc_error *err);

/* The GPUs named in a job's or node's GRES details: those held, and those with shares in use. */
struct gc_held {
    struct gc_set whole, shared;
};

void gc_held_parse(struct gc_held *held, const char *details);

static inline bool gc_held_has(const struct gc_held *held, unsigned index)
{
    return gc_set_has(&held->whole, index) || gc_set_has(&held->shared, index);
}

/* Where some GPUs of a node lie in one of its domains. */
struct gc_holding_place {
    unsigned gpus; /* of them in the domain; the rest is set only if there are any */
    bool is_aligned;
    unsigned size, number, chunks; /* they are in chunk `number`, from 1, of `chunks` of `size` */
};

struct gc_holding_place gc_client_place(const struct gc_domain *domain, const struct gc_set *gpus);

/* The CPUs that Slurm counts in each core of the node. */
unsigned gc_client_core_cpus(const node_info_t *node);

/* What a job holds on one node. */
struct gc_allocation {
    const slurm_job_info_t *job;
    unsigned offset; /* among the job's nodes */
    unsigned cpus;
    uint64_t memory; /* in MB */
    struct gc_held held;
};

typedef void gc_job_node_visit(const struct gc_allocation *allocation, const char *node, void *arg);

/* Visits each node of a running or suspended job that was loaded with SHOW_DETAIL. */
void gc_client_visit_nodes(const slurm_job_info_t *job, gc_job_node_visit *visit, void *arg);

#endif
