/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/asked.h"

#include "slurm/compat_ctld.h"
#include "slurm/jobspec.h"

/* A client sees 0 or INFINITE16 in some fields that the job left open. */
static uint16_t or_open(uint16_t value)
{
    return value && value < NO_VAL16 ? value : NO_VAL16;
}

/* In place of the fewest nodes, num_nodes has Slurm's guess of how many the job will get. */
static uint32_t min_nodes_of(const slurm_job_info_t *job)
{
    const char *asked = xstrstr(job->tres_req_str, "node=");

    return asked ? (uint32_t)strtoul(asked + strlen("node="), NULL, 10) : job->num_nodes;
}

/* For a job that names no count of nodes, later releases show their guess as its maximum too. */
static bool max_nodes_may_be_guess(const slurm_job_info_t *job)
{
    return job->max_nodes == job->num_nodes && min_nodes_of(job) <= 1;
}

bool gc_asked_read(struct gc_asked *asked, const slurm_job_info_t *job)
{
    const job_desc_msg_t texts = {
        .cpus_per_tres = job->cpus_per_tres,
        .mem_per_tres = job->mem_per_tres,
        .tres_per_job = job->tres_per_job,
        .tres_per_node = job->tres_per_node,
        .tres_per_socket = job->tres_per_socket,
        .tres_per_task = job->tres_per_task,
    };
    /* Where the job gave no count of tasks, num_tasks is that of its nodes. */
    bool has_tasks = job->bitflags & JOB_NTASKS_SET || xstrstr(job->tres_per_task, "gpu");
    uint32_t max_nodes = max_nodes_may_be_guess(job) ? 0 : job->max_nodes;
    struct gc_submitted read = {
        .tasks = has_tasks ? job->num_tasks : NO_VAL,
        .min_nodes = max_nodes || min_nodes_of(job) > 1 ? min_nodes_of(job) : NO_VAL,
        .max_nodes = max_nodes ? max_nodes : NO_VAL,
        .min_cpus = job->num_cpus,
        .tasks_per_node = or_open(job->ntasks_per_node),
        .tasks_per_socket = or_open(job->ntasks_per_socket),
        .sockets_per_node = job->sockets_per_node,
        .cpus_per_task = job->cpus_per_tres ? NO_VAL16 : job->cpus_per_task,
        .tasks_per_gpu = or_open(job->ntasks_per_tres),
    };
    int rc = gc_compat_read_gres(&texts, &read);
    struct gc_jobspec spec = {
        .gres = rc == SLURM_SUCCESS ? read.gres : NULL,
        .min_nodes = read.min_nodes,
        .max_nodes = read.max_nodes,
        /* Slurm itself caps the nodes at the tasks, so such a maximum is not the job's wish. */
        .names_max_nodes = max_nodes && max_nodes != read.tasks,
        .tasks = read.tasks,
        .cpus = job->num_cpus,
        .tasks_per_node = read.tasks_per_node,
        .tasks_per_core = job->ntasks_per_core,
        .sockets_per_node = read.sockets_per_node,
        .threads_per_core = job->threads_per_core,
        .cpus_per_task = job->cpus_per_task,
        .cpus_per_node = job->pn_min_cpus,
        /* Slurm also shows 0 where a partition's DefMemPerGPU applies. */
        .memory = job->pn_min_memory || job->bitflags & JOB_MEM_SET ? job->pn_min_memory : NO_VAL64,
        .names_memory = job->bitflags & JOB_MEM_SET,
        .binds = job->bitflags & GRES_ENFORCE_BIND,
        .defaults = gc_job_defaults_read(NULL, 0),
    };

    asked->gres = read.gres;
    asked->possible_max_nodes = max_nodes ? 0 : job->max_nodes;
    gc_jobspec_read(&spec, &asked->request, NULL);
    return rc == SLURM_SUCCESS;
}

void gc_asked_clear(struct gc_asked *asked)
{
    FREE_NULL_LIST(asked->gres);
}
