/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of compat.h that only code in slurmctld needs. */
#ifndef GC_SLURM_COMPAT_CTLD_H
#define GC_SLURM_COMPAT_CTLD_H

#include "slurm/compat.h"

#include <unistd.h>

#include "src/slurmctld/slurmctld.h"

#include "src/slurmctld/acct_policy.h"
#include "src/slurmctld/locks.h"

#if GC_SLURM_FROM(23, 2)
#include "src/common/job_features.h"
#include "src/interfaces/preempt.h"
#include "src/interfaces/select.h"
#include "src/interfaces/topology.h"
#else
#include "src/common/select.h"
#include "src/common/slurm_topology.h"
#include "src/slurmctld/preempt.h"
#endif

#if GC_SLURM_FROM(23, 11)
#include "src/plugins/select/cons_tres/node_data.h"
#include "src/plugins/select/cons_tres/part_data.h"
#include "src/slurmctld/reservation.h"
#else
#include "src/plugins/select/cons_common/node_data.h"
#include "src/plugins/select/cons_common/part_data.h"
#endif

/* Up to 24.11 the commands load the select plugin too, and they lack the controller's data. */
#pragma weak accounting_enforce
#pragma weak booting_node_bitmap
#pragma weak job_list
#pragma weak last_job_update
#pragma weak last_node_update
#pragma weak last_part_update
#pragma weak slurmctld_tres_cnt

#if GC_SLURM_FROM(24, 5)
#pragma weak power_down_node_bitmap
#define gc_compat_powered_down_nodes() power_down_node_bitmap
#else
#pragma weak power_node_bitmap
#define gc_compat_powered_down_nodes() power_node_bitmap
#endif

#if !GC_SLURM_FROM(25, 11)
#define SELECT_LLN CR_LLN
#define SELECT_MEMORY CR_MEMORY
#define SELECT_ONE_TASK_PER_CORE CR_ONE_TASK_PER_CORE
#define SELECT_SOCKET CR_SOCKET
#endif

/* The last parameters of select_p_job_test(). */
#if GC_SLURM_FROM(24, 11)
struct gc_test_tail {
    resv_exc_t *reserved;
    will_run_data_t *window;
};
#define GC_TEST_TAIL_PARAMS resv_exc_t *reserved, will_run_data_t *window
#define GC_TEST_TAIL_ARGS(from) from reserved, from window
#elif GC_SLURM_FROM(23, 11)
struct gc_test_tail {
    resv_exc_t *reserved;
};
#define GC_TEST_TAIL_PARAMS resv_exc_t *reserved
#define GC_TEST_TAIL_ARGS(from) from reserved
#else
struct gc_test_tail {
    bitstr_t *reserved;
};
#define GC_TEST_TAIL_PARAMS bitstr_t *reserved
#define GC_TEST_TAIL_ARGS(from) from reserved
#endif

/* The time before which backfill will not start the job, or 0. */
static inline time_t gc_compat_window_start(const struct gc_test_tail *tail)
{
#if GC_SLURM_FROM(24, 11)
    return tail->window ? tail->window->start : 0;
#else
    (void)tail;
    return 0;
#endif
}

/* The time after which backfill has no use for a start, as it tries again then; or 0. */
static inline time_t gc_compat_window_end(const struct gc_test_tail *tail)
{
#if GC_SLURM_FROM(24, 11)
    return tail->window ? tail->window->end : 0;
#else
    (void)tail;
    return 0;
#endif
}

/* The reserved GRES that the job must keep out of, or with `*inside` set keep within; or NULL. */
static inline gc_list_t *gc_compat_reserved_gres(const struct gc_test_tail *tail, bool *inside)
{
    *inside = false;
#if GC_SLURM_FROM(23, 11)
    if (tail->reserved) {
        *inside = !tail->reserved->gres_list_exc;
        return *inside ? tail->reserved->gres_list_inc : tail->reserved->gres_list_exc;
    }
#endif
    (void)tail;
    return NULL;
}

/* The cores that reservations keep from the job, with the node's from `*offset` on; or NULL. */
static inline bitstr_t *gc_compat_reserved_cores(const struct gc_test_tail *tail,
                                                 const node_record_t *node, bitoff_t *offset)
{
#if GC_SLURM_FROM(23, 11)
    *offset = 0;
    return tail->reserved && tail->reserved->exc_cores ? tail->reserved->exc_cores[node->index]
                                                       : NULL;
#else
    *offset = tail->reserved ? cr_get_coremap_offset(node->index) : 0;
    return tail->reserved;
#endif
}

/* Room for gc_compat_tail_now() to point to. */
struct gc_no_reservations {
#if GC_SLURM_FROM(23, 11)
    resv_exc_t reserved;
#else
    char unused;
#endif
};

/* The same for a start at once; unless `none` is NULL, also as if nothing were reserved. */
static inline struct gc_test_tail gc_compat_tail_now(const struct gc_test_tail *tail,
                                                     struct gc_no_reservations *none)
{
    struct gc_test_tail now = {.reserved = none ? NULL : tail->reserved};

#if GC_SLURM_FROM(23, 11)
    if (none)
        now.reserved = &none->reserved;
#endif
    return now;
}

/* The node's shard or mps state, or NULL. */
static inline gres_node_state_t *gc_compat_shares(const gres_node_state_t *gpus)
{
#if GC_SLURM_FROM(23, 11)
    return gpus->alt_gres ? gpus->alt_gres->gres_data : NULL;
#else
    return gpus->alt_gres_ns;
#endif
}

/* See gc_shares_fix(). */
static inline bool gc_compat_misplaces_shares(void)
{
    return !GC_SLURM_FROM(23, 11);
}

/* Where the cores of RestrictedCoresPerGPU are kept, or NULL in a release without it. */
static inline bitstr_t ***gc_compat_restricted_cores(gres_node_state_t *gpus)
{
#if GC_SLURM_FROM(24, 5)
    return &gpus->topo_res_core_bitmap;
#else
    (void)gpus;
    return NULL;
#endif
}

static inline bool gc_compat_restricts_cores(const node_record_t *node)
{
#if GC_SLURM_FROM(24, 5)
    return node->res_cores_per_gpu;
#else
    (void)node;
    return false;
#endif
}

static inline bool gc_compat_whole_nodes(const job_record_t *job)
{
#if GC_SLURM_FROM(24, 5)
    return job->details->whole_node & WHOLE_NODE_REQUIRED;
#else
    return job->details->whole_node == WHOLE_NODE_REQUIRED;
#endif
}

static inline bool gc_compat_may_specialize_cores(void)
{
#if GC_SLURM_FROM(24, 5)
    return slurm_conf.conf_flags & CONF_FLAG_ASRU;
#else
    return slurm_conf.conf_flags & CTL_CONF_ASRU;
#endif
}

/* The parts of a submitted job that decide its GPUs, which Slurm completes from one another. */
struct gc_submitted {
    uint32_t tasks, min_nodes, max_nodes, min_cpus;
    uint16_t tasks_per_node, tasks_per_socket, sockets_per_node, cpus_per_task, tasks_per_gpu;
    gc_list_t *gres;
};

static inline int gc_compat_read_gres(const job_desc_msg_t *job, struct gc_submitted *read)
{
#if GC_SLURM_FROM(24, 5)
    gres_job_state_validate_t all = {
        .cpus_per_tres = job->cpus_per_tres,
        .mem_per_tres = job->mem_per_tres,
        .tres_per_job = job->tres_per_job,
        .tres_per_node = job->tres_per_node,
        .tres_per_socket = job->tres_per_socket,
        .tres_per_task = job->tres_per_task,
        .cpus_per_task = &read->cpus_per_task,
        .max_nodes = &read->max_nodes,
        .min_cpus = &read->min_cpus,
        .min_nodes = &read->min_nodes,
        .ntasks_per_node = &read->tasks_per_node,
        .ntasks_per_socket = &read->tasks_per_socket,
        .ntasks_per_tres = &read->tasks_per_gpu,
        .num_tasks = &read->tasks,
        .sockets_per_node = &read->sockets_per_node,
        .gres_list = &read->gres,
    };

    return gres_job_state_validate(&all);
#else
    return gres_job_state_validate(
        job->cpus_per_tres, NULL, job->tres_per_job, job->tres_per_node, job->tres_per_socket,
        job->tres_per_task, job->mem_per_tres, &read->tasks, &read->min_nodes, &read->max_nodes,
        &read->tasks_per_node, &read->tasks_per_socket, &read->sockets_per_node,
        &read->cpus_per_task, &read->tasks_per_gpu, &read->gres);
#endif
}

/* Whether -N gave a list of sizes. */
static inline bool gc_compat_has_size_list(const job_record_t *job)
{
#if GC_SLURM_FROM(23, 2)
    return job->details->job_size_bitmap;
#else
    (void)job;
    return false;
#endif
}

/* Whether Slurm, and not the user, has set the most nodes that the job may have. */
static inline bool gc_compat_implies_max_nodes(const job_record_t *job)
{
#if GC_SLURM_FROM(26, 5)
    if (job->bit_flags & JOB_IMPLICIT_MAX_NODES)
        return true;
#endif
    return !job->details->max_nodes;
}

/* From 26.05 a job that names no most nodes has as many as tasks, which MaxNodes may then refuse.
 */
static inline bool gc_compat_takes_tasks_as_max_nodes(void)
{
    return GC_SLURM_FROM(26, 5);
}

/* Slurm 24.05 and 24.11 crash if they look for nodes for a total of GPUs with --spread-job. */
static inline bool gc_compat_crashes_on_spread(void)
{
    return GC_SLURM_FROM(24, 5) && !GC_SLURM_FROM(25, 5);
}

/* The job's --segment, or 0. */
static inline unsigned gc_compat_segment_size(const job_record_t *job)
{
#if GC_SLURM_FROM(24, 5)
    return job->details->segment_size;
#else
    (void)job;
    return 0;
#endif
}

/* Whether the job has --segment or --exclusive=topo. */
static inline bool gc_compat_shapes_blocks(const job_record_t *job)
{
#if GC_SLURM_FROM(24, 5)
    return gc_compat_segment_size(job) || IS_JOB_WHOLE_TOPO(job);
#else
    (void)job;
    return false;
#endif
}

static inline bool gc_compat_has_segments(const job_desc_msg_t *job)
{
#if GC_SLURM_FROM(24, 5)
    return job->segment_size && job->segment_size != NO_VAL16;
#else
    (void)job;
    return false;
#endif
}

static inline bool gc_compat_youngest_first(void)
{
#if GC_SLURM_FROM(23, 2)
    if (xstrcasestr(slurm_conf.preempt_params, "youngest_first"))
        return true;
#endif
    return xstrcasestr(slurm_conf.sched_params, "preempt_youngest_first");
}

enum gc_topology {
    GC_TOPOLOGY_NONE,
    GC_TOPOLOGY_TREE,   /* one for the whole cluster, used for every job */
    GC_TOPOLOGY_BLOCKS, /* the same */
    GC_TOPOLOGY_OTHER,
};

/* It may look for a file. */
static inline enum gc_topology gc_compat_topology(void)
{
    const char *plugin = slurm_conf.topology_plugin, *options = slurm_conf.topology_param;

#if GC_SLURM_FROM(25, 5)
    char *path = get_extra_conf_path("topology.yaml");
    bool has_yaml = !access(path, F_OK);

    xfree(path);
    if (has_yaml)
        return GC_TOPOLOGY_OTHER;
#endif
    if (!plugin || strstr(plugin, "/none") || strstr(plugin, "/default") || strstr(plugin, "/flat"))
        return GC_TOPOLOGY_NONE;
    if (strstr(plugin, "/block"))
        return GC_TOPOLOGY_BLOCKS;
    return strstr(plugin, "/tree") && !xstrcasestr(options, "dragonfly") &&
                   !xstrcasestr(options, "TopoOptional")
               ? GC_TOPOLOGY_TREE
               : GC_TOPOLOGY_OTHER;
}

/* As in SLURM_TOPOLOGY_ADDR, to xfree(); or NULL. */
static inline char *gc_compat_node_address(const node_record_t *node)
{
    char *address = NULL, *pattern = NULL;

#if GC_SLURM_FROM(23, 11)
    topology_g_get_node_addr(node->name, &address, &pattern);
#else
    slurm_topo_get_node_addr(node->name, &address, &pattern);
#endif
    xfree(pattern);
    return address;
}

/* From 25.05 a node may be given a Topology of its own, and no select plugin is told of that. */
static inline bool gc_compat_can_change_switch(const node_record_t *node)
{
#if GC_SLURM_FROM(25, 5)
    return node->topology_str;
#else
    (void)node;
    return false;
#endif
}

/* From 26.05 cons_tres may keep what it reads from job_list for later calls. */
static inline bool gc_compat_caches_job_list(void)
{
    return GC_SLURM_FROM(26, 5) && (slurm_conf.preempt_mode & PREEMPT_MODE_GANG) &&
           slurm_conf.preempt_exempt_time && slurm_conf.preempt_exempt_time != INFINITE;
}

/* From 24.05 cons_tres puts off taking ended jobs out of its rows of busy cores. */
static inline void gc_compat_refresh_rows(void)
{
#if GC_SLURM_FROM(24, 5)
    part_data_rebuild_rows(select_part_record);
#endif
}

/*
 * Makes the check of limits that follows a selection count total_gres. From 24.05 it counts
 * gres_per_job until this array exists. Slurm frees the array before it allocates.
 */
static inline void gc_compat_limit_by_total(gres_job_state_t *gpus)
{
#if GC_SLURM_FROM(24, 5)
    if (!gpus->gres_cnt_node_alloc)
        gpus->gres_cnt_node_alloc = xcalloc((size_t)node_record_count, sizeof(uint64_t));
#else
    (void)gpus;
#endif
}

#endif
