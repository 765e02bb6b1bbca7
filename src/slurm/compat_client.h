/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of compat.h that only the gpu-chunk command needs. */
#ifndef GC_SLURM_COMPAT_CLIENT_H
#define GC_SLURM_COMPAT_CLIENT_H

#include "slurm/compat.h"

#include "src/common/job_resources.h"
#include "src/common/parse_time.h"
#include "src/common/slurm_protocol_defs.h"
#include "src/common/uid.h"
#if GC_SLURM_FROM(24, 5)
#include "src/common/job_state_reason.h"
#endif
#if GC_SLURM_FROM(26, 5)
#include "src/interfaces/gpu.h"
#endif

static inline int gc_compat_load_job(job_info_msg_t **jobs, uint32_t id, uint16_t flags)
{
#if GC_SLURM_FROM(26, 5)
    slurm_step_id_t step = SLURM_STEP_ID_INITIALIZER;

    step.job_id = id;
    return slurm_load_job(jobs, step, flags);
#else
    return slurm_load_job(jobs, id, flags);
#endif
}

static inline uint32_t gc_compat_job_id(const slurm_job_info_t *job)
{
#if GC_SLURM_FROM(26, 5)
    return job->step_id.job_id;
#else
    return job->job_id;
#endif
}

static inline uint32_t gc_compat_allocated_job_id(const resource_allocation_response_msg_t *reply)
{
#if GC_SLURM_FROM(25, 11)
    return reply->step_id.job_id;
#else
    return reply->job_id;
#endif
}

/* What comes before a count of GPUs in a job's tres_per_node. */
static inline const char *gc_compat_gpu_prefix(void)
{
    return GC_SLURM_FROM(23, 11) ? "gres/gpu:" : "gres:gpu:";
}

static inline const char *gc_compat_reason_string(uint32_t reason)
{
#if GC_SLURM_FROM(24, 5)
    return job_state_reason_string(reason);
#else
    return job_reason_string(reason);
#endif
}

/* The CPUs, and the memory in MB, that jobs hold on a node. */
static inline void gc_compat_node_usage(const node_info_t *node, unsigned *cpus, uint64_t *memory)
{
#if GC_SLURM_FROM(25, 5)
    *cpus = node->alloc_cpus;
    *memory = node->alloc_memory;
#else
    uint16_t count = 0;

    *memory = 0;
    slurm_get_select_nodeinfo(node->select_nodeinfo, SELECT_NODEDATA_SUBCNT, NODE_STATE_ALLOCATED,
                              &count);
    slurm_get_select_nodeinfo(node->select_nodeinfo, SELECT_NODEDATA_MEM_ALLOC,
                              NODE_STATE_ALLOCATED, memory);
    *cpus = count;
#endif
}

/* How many threads slurmd steps over from one core to the next: those it has, or slurm.conf's. */
#if GC_SLURM_FROM(23, 11)
#define GC_THREADS_IN_CPU_MAP(conf) ((conf)->actual_threads)
#else
#define GC_THREADS_IN_CPU_MAP(conf) ((conf)->threads)
#endif

/* AutoDetect=full takes the first reader that finds a GPU. */
#define GC_HAS_AUTODETECT_FULL GC_SLURM_FROM(26, 5)

/* Has Slurm try its readers for that value, which it did not, as we are no slurmd. */
static inline void gc_compat_probe_readers(node_config_load_t *config)
{
#if GC_HAS_AUTODETECT_FULL
    if (config->in_slurmd && (gres_get_autodetect_flags() & GRES_AUTODETECT_GPU_FULL)) {
        gpu_plugin_fini();
        gpu_plugin_init(config);
    }
#else
    (void)config;
#endif
}

/* Judges the GRES just loaded for a node, as the controller would when it registers. */
static inline int gc_compat_validate_gres(node_record_t *node, char **reason)
{
    const config_record_t *config = node->config_ptr;
#if GC_SLURM_FROM(24, 5)
    bool overrides = slurm_conf.conf_flags & CONF_FLAG_OR;
#else
    bool overrides = slurm_conf.conf_flags & CTL_CONF_OR;
#endif

#if GC_SLURM_FROM(25, 11)
    return gres_node_config_validate(node, config->threads, config->cores, config->tot_sockets,
                                     overrides, reason);
#else
    return gres_node_config_validate(node->name, config->gres, &node->gres, &node->gres_list,
                                     config->threads, config->cores, config->tot_sockets, overrides,
                                     reason);
#endif
}

#endif
