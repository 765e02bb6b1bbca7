/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads what a job asks for into the plain values of placement, for both controller plugins. */
#ifndef GC_SLURM_JOBSPEC_H
#define GC_SLURM_JOBSPEC_H

#include "common/place/request.h"
#include "slurm/compat.h"

/* What slurm.conf adds to a request in one partition. */
struct gc_job_defaults {
    uint64_t cpus_per_gpu, memory_per_gpu; /* 0 for none */
    bool counts_memory, core_per_task;
};

/* A job's numbers in Slurm's own form: any may be NO_VAL, or INFINITE, of its width. */
struct gc_jobspec {
    gc_list_t *gres; /* of gres_job_state_t */
    uint32_t min_nodes, max_nodes, tasks, cpus, minutes;
    bool names_max_nodes; /* the user has set max_nodes */
    uint16_t tasks_per_node, tasks_per_core, sockets_per_node, threads_per_core;
    uint16_t cpus_per_task, cpus_per_node;
    uint64_t memory;   /* for each node, or with MEM_PER_CPU for each CPU */
    bool names_memory; /* and it is not just a default */
    bool overcommit, binds;
    struct gc_job_defaults defaults;
};

/*
 * False if the job asks for no GPU. `states`, which may be NULL, gets Slurm's record of each want.
 * The request points into `spec->gres`.
 */
bool gc_jobspec_read(const struct gc_jobspec *spec, struct gc_request *request,
                     gres_job_state_t *states[GC_MAX_WANTS]);

/* For a partition with these JobDefaults, which may be NULL, and SelectTypeParameters. */
struct gc_job_defaults gc_job_defaults_read(gc_list_t *partition_defaults, uint16_t select_type);

#endif
