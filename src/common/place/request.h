/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job asks for, as plain values, and what that comes to on each of its nodes. */
#ifndef GC_PLACE_REQUEST_H
#define GC_PLACE_REQUEST_H

#include <stdbool.h>
#include <stdint.h>

enum {
    GC_MAX_WANTS = 16
};

/* The GPUs of one Type. A count that the job does not give is 0. */
struct gc_want {
    const char *type; /* NULL for any */
    uint64_t per_node, per_socket, per_task, total;
    unsigned tasks_per_gpu, cpus_per_gpu;
    unsigned default_cpus_per_gpu; /* DefCpuPerGPU, which Slurm does not always apply */
    uint64_t memory_per_gpu;
};

/* A field that the job leaves open is 0. Memory is in MB, and 0 where Slurm does not count it. */
struct gc_request {
    unsigned want_count;
    struct gc_want wants[GC_MAX_WANTS];
    const char *refusal; /* why no chunk can serve it, or NULL */

    unsigned min_nodes, max_nodes;
    unsigned asked_nodes; /* the top of a range of nodes that the user named */
    unsigned tasks, tasks_per_node, sockets_per_node, threads_per_core;
    unsigned cpus, cpus_per_node, cpus_per_task;
    uint64_t memory_per_node, memory_per_cpu;
    bool all_memory;    /* --mem=0 */
    bool overcommit;    /* its tasks may share CPUs */
    bool core_per_task; /* no two of its tasks share a core */
    bool binds;         /* --gres-flags=enforce-binding */
    uint32_t seconds;   /* the time limit */
};

/* An even split of a job's totals. With 0 nodes, the request stands as it is. */
struct gc_split {
    unsigned nodes;
    bool may_be_thin; /* it may take under half a domain on each node */
    bool is_plain;    /* domains that only prefer chunks count as unchunked GPUs */
};

/*
 * What a job needs on one node. Slurm may deal tasks unevenly, so no node with less than `least`
 * will do, and a node with `likely` nearly always does.
 */
struct gc_need {
    unsigned least_cpus, likely_cpus;
    unsigned due_cpus;  /* what the job is owed on each node, though Slurm may start it with less */
    unsigned task_cpus; /* of those, what its tasks need, in threads that they may use */
    unsigned likely_tasks;
    uint64_t least_memory, likely_memory;
};

/* Adds a want, or sets the refusal if chunks cannot serve it together with the earlier ones. */
void gc_request_add(struct gc_request *request, const struct gc_want *want);

/* Works out what follows from the fields that are given. Call it once they are all set. */
void gc_request_complete(struct gc_request *request);

/* Whether some want has no count for each node, so that it must be split. */
bool gc_request_has_total(const struct gc_request *request);

static inline bool gc_request_is_on_one_node(const struct gc_request *request,
                                             struct gc_split split)
{
    return split.nodes == 1 || request->max_nodes == 1;
}

/* The GPUs on each of `nodes`. 0 if they do not divide, or if they depend on a `nodes` of 0. */
uint64_t gc_want_share(const struct gc_want *want, unsigned nodes);

/* Whether the job's tasks go where these GPUs are. */
static inline bool gc_want_has_tasks(const struct gc_want *want)
{
    return want->per_task || want->tasks_per_gpu;
}

struct gc_need gc_request_need(const struct gc_request *request, struct gc_split split);

#endif
