/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/jobspec.h"

#include "slurm/compat_ctld.h"
#include "slurm/gpustate.h"

struct reading {
    const struct gc_jobspec *spec;
    struct gc_request *request;
    gres_job_state_t **states;
    bool has_memory_per_gres;
};

static unsigned given16(uint16_t value)
{
    return value >= NO_VAL16 ? 0 : value;
}

static unsigned given32(uint32_t value)
{
    return value >= NO_VAL ? 0 : value;
}

static int read_want(void *item, void *arg)
{
    const gres_state_t *gres = item;
    gres_job_state_t *state = gres->gres_data;
    struct reading *reading = arg;
    const struct gc_job_defaults *defaults = &reading->spec->defaults;
    struct gc_want want = {
        .type = state->type_name,
        .per_node = state->gres_per_node,
        .per_socket = state->gres_per_socket,
        .per_task = state->gres_per_task,
        .total = state->gres_per_job,
        .tasks_per_gpu = given16(state->ntasks_per_gres),
        .cpus_per_gpu = given16(state->cpus_per_gres),
        .default_cpus_per_gpu = (unsigned)MIN(defaults->cpus_per_gpu, UINT16_MAX),
    };

    reading->has_memory_per_gres |= state->mem_per_gres != 0;
    if (gres->plugin_id != gc_gpu_plugin_id() ||
        !(want.per_node || want.per_socket || want.per_task || want.total))
        return 0;
    if (defaults->counts_memory && !reading->spec->names_memory)
        want.memory_per_gpu = state->mem_per_gres ? state->mem_per_gres : defaults->memory_per_gpu;
    if (reading->states && reading->request->want_count < GC_MAX_WANTS)
        reading->states[reading->request->want_count] = state;
    gc_request_add(reading->request, &want);
    return 0;
}

bool gc_jobspec_read(const struct gc_jobspec *spec, struct gc_request *request,
                     gres_job_state_t *states[GC_MAX_WANTS])
{
    struct reading reading = {spec, request, .states = states};
    uint64_t seconds = given32(spec->minutes) ? UINT64_C(60) * spec->minutes : YEAR_SECONDS;

    *request = (struct gc_request){
        .min_nodes = given32(spec->min_nodes),
        .max_nodes = given32(spec->max_nodes),
        .asked_nodes = spec->names_max_nodes ? given32(spec->max_nodes) : 0,
        .tasks = given32(spec->tasks),
        .tasks_per_node = given16(spec->tasks_per_node),
        .sockets_per_node = given16(spec->sockets_per_node),
        .threads_per_core = given16(spec->threads_per_core),
        .cpus = given32(spec->cpus),
        .cpus_per_node = given16(spec->cpus_per_node),
        .cpus_per_task = given16(spec->cpus_per_task),
        .overcommit = spec->overcommit,
        .core_per_task = spec->tasks_per_core == 1 ||
                         (spec->defaults.core_per_task && !given16(spec->tasks_per_core)),
        .binds = spec->binds,
        .seconds = (uint32_t)MIN(seconds, YEAR_SECONDS),
    };
    if (spec->gres)
        list_for_each_ro(spec->gres, read_want, &reading);
    /* Memory for each GPU takes the place of the defaults for nodes and CPUs. */
    if (spec->defaults.counts_memory && spec->memory < NO_VAL64 &&
        !request->wants[0].memory_per_gpu) {
        if (spec->memory & MEM_PER_CPU)
            request->memory_per_cpu = spec->memory & ~MEM_PER_CPU;
        else
            request->memory_per_node = spec->memory;
        request->all_memory = !spec->memory && !reading.has_memory_per_gres;
    }
    gc_request_complete(request);
    return request->want_count;
}

static int read_default(void *item, void *arg)
{
    const job_defaults_t *setting = item;
    struct gc_job_defaults *defaults = arg;

    if (setting->type == JOB_DEF_CPU_PER_GPU)
        defaults->cpus_per_gpu = setting->value;
    else if (setting->type == JOB_DEF_MEM_PER_GPU)
        defaults->memory_per_gpu = setting->value;
    return 0;
}

struct gc_job_defaults gc_job_defaults_read(gc_list_t *partition_defaults, uint16_t select_type)
{
    struct gc_job_defaults defaults = {
        .counts_memory = (slurm_conf.select_type_param & SELECT_MEMORY) &&
                         (!select_type || (select_type & SELECT_MEMORY)),
        .core_per_task = slurm_conf.select_type_param & SELECT_ONE_TASK_PER_CORE,
    };

    if (slurm_conf.job_defaults_list)
        list_for_each_ro(slurm_conf.job_defaults_list, read_default, &defaults);
    if (partition_defaults)
        list_for_each_ro(partition_defaults, read_default, &defaults);
    return defaults;
}
