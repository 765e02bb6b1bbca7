/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/quirks/wording.h"

#include <sys/param.h>

static bool changes_job(enum gc_wording wording)
{
    return wording >= GC_WORDING_PER_NODE;
}

static void set_aside(struct gc_reworded *old, const job_record_t *job, unsigned want_count,
                      gres_job_state_t *const *wants)
{
    *old = (struct gc_reworded){
        .min_nodes = job->details->min_nodes,
        .max_nodes = job->details->max_nodes,
        .tasks = job->details->num_tasks,
        .cpus = job->details->min_cpus,
        .cpus_per_node = job->details->pn_min_cpus,
        .tasks_per_node = job->details->ntasks_per_node,
        .tasks_per_gpu = job->details->ntasks_per_tres,
        .cpus_per_task = job->details->cpus_per_task,
        .asked_cpus_per_task = job->details->orig_cpus_per_task,
        .spread = job->bit_flags & SPREAD_JOB,
        .sums = job->gres_list_req_accum,
    };
    for (unsigned w = 0; w < want_count; w++) {
        old->wants[w].per_node = wants[w]->gres_per_node;
        old->wants[w].per_socket = wants[w]->gres_per_socket;
        old->wants[w].per_task = wants[w]->gres_per_task;
        old->wants[w].total = wants[w]->gres_per_job;
        old->wants[w].tasks_per_gpu = wants[w]->ntasks_per_gres;
        old->wants[w].cpus_per_gpu = wants[w]->cpus_per_gres;
        old->wants[w].default_cpus_per_gpu = wants[w]->def_cpus_per_gres;
    }
}

/* As Slurm reads --ntasks-per-node. */
static void set_tasks(job_record_t *job, uint64_t per_node, unsigned nodes)
{
    uint64_t cpus = job->details->overcommit ? 1 : per_node * MAX(job->details->cpus_per_task, 1);

    if (!per_node || per_node >= NO_VAL16 || cpus >= NO_VAL16)
        return;
    job->details->ntasks_per_node = (uint16_t)per_node;
    job->details->num_tasks = (uint32_t)per_node * nodes;
    job->details->pn_min_cpus = MAX(job->details->pn_min_cpus, (uint32_t)cpus);
    job->details->min_cpus = MAX(job->details->min_cpus, (uint32_t)cpus * nodes);
}

static void say_per_node(job_record_t *job, const struct gc_query *query,
                         gres_job_state_t *const *wants, unsigned nodes)
{
    const struct gc_request *request = query->request;
    unsigned all = query->split.nodes;

    if (all)
        job->details->min_nodes = job->details->max_nodes = nodes;
    if (nodes < all && request->tasks)
        job->details->num_tasks = MAX(request->tasks / all, 1) * nodes;
    if (nodes < all)
        job->details->min_cpus = MIN(job->details->min_cpus, MAX(request->cpus / all, 1) * nodes);
    for (unsigned w = 0; w < request->want_count; w++) {
        const struct gc_want *want = &request->wants[w];

        wants[w]->gres_per_node = query->shares[w];
        wants[w]->gres_per_socket = 0;
        if (want->per_node)
            continue;
        wants[w]->gres_per_job = query->shares[w] * nodes;
        set_tasks(job,
                  want->per_task ? query->shares[w] / want->per_task
                                 : query->shares[w] * want->tasks_per_gpu,
                  nodes);
    }
}

/* Leaves only a count of GPUs for each node. The caller says what CPUs go with them. */
static void untie_gpus(const struct gc_query *query, gres_job_state_t *const *wants)
{
    for (unsigned w = 0; w < query->request->want_count; w++) {
        wants[w]->gres_per_node = query->shares[w];
        wants[w]->gres_per_socket = wants[w]->gres_per_task = wants[w]->gres_per_job = 0;
        wants[w]->ntasks_per_gres = wants[w]->cpus_per_gres = wants[w]->def_cpus_per_gres = 0;
    }
}

static void say_untied(job_record_t *job, const struct gc_query *query,
                       gres_job_state_t *const *wants, unsigned nodes)
{
    unsigned cpus = MIN(query->need.due_cpus, NO_VAL16 - 1);
    unsigned per_task = query->request->cpus_per_task;

    say_per_node(job, query, wants, nodes);
    untie_gpus(query, wants);
    job->details->ntasks_per_tres = 0;
    job->details->pn_min_cpus = MAX(job->details->pn_min_cpus, cpus);
    job->details->min_cpus = MAX(job->details->min_cpus, cpus * nodes);
    /* cons_tres gives a socket no more CPUs than its tasks there ask for. */
    if (!job->details->overcommit) {
        per_task = MAX(per_task, howmany(cpus, query->need.likely_tasks));
        job->details->min_cpus = MAX(job->details->min_cpus, per_task * job->details->num_tasks);
    }
    job->details->cpus_per_task = job->details->orig_cpus_per_task = (uint16_t)per_task;
}

/* Steps lay their tasks out by the CPUs that the job has on each node, so they are none the worse.
 */
static void say_one_task(job_record_t *job, const struct gc_query *query,
                         gres_job_state_t *const *wants, unsigned nodes, unsigned threads)
{
    unsigned usable = gc_query_threads(query, threads);
    unsigned cpus = query->request->core_per_task ? gc_query_cores(query, threads) * usable
                                                  : query->need.likely_cpus;

    cpus = MIN(cpus, NO_VAL16 - 1);
    job->details->min_nodes = job->details->max_nodes = job->details->num_tasks = nodes;
    job->details->ntasks_per_node = 1;
    job->details->ntasks_per_tres = 0;
    job->details->pn_min_cpus = cpus;
    job->details->min_cpus = cpus * nodes;
    /* The second keeps cons_tres from applying DefCpuPerGPU, which the count has in it. */
    job->details->cpus_per_task = job->details->orig_cpus_per_task = (uint16_t)cpus;
    untie_gpus(query, wants);
}

enum gc_wording gc_wording_of_last_resort(const job_record_t *job, const struct gc_query *query)
{
    const multi_core_data_t *layout = job->details->mc_ptr;

    if ((layout && layout->ntasks_per_socket &&
         layout->ntasks_per_socket < query->need.likely_tasks) ||
        (job->details->task_dist & SLURM_DIST_STATE_BASE) == SLURM_DIST_ARBITRARY)
        return GC_WORDING_UNTIED;
    return GC_WORDING_ONE_TASK;
}

/*
 * To place the overcommitted tasks of a job with GPUs for each task, cons_tres looks for a core of
 * the job among as many of its first node's as its last node has. A chunk on a later socket has
 * none there.
 */
bool gc_wording_may_hang(const struct gc_call *call, const struct gc_query *query)
{
    bool has_per_task = false;
    unsigned most = 0;

    for (unsigned w = 0; w < query->request->want_count; w++)
        has_per_task |= query->request->wants[w].per_task != 0;
    if (!has_per_task || !query->request->overcommit || call->mode != SELECT_MODE_RUN_NOW ||
        query->split.nodes == 1 || call->max_nodes == 1)
        return false;
    GC_EACH_BIT (i, call->nodes) {
        unsigned cores = node_record_table_ptr[i]->tot_cores;

        if (cores < most)
            return true;
        most = cores;
    }
    return false;
}

void gc_wording_apply(struct gc_reworded *old, enum gc_wording wording, struct gc_call *call,
                      const struct gc_query *query, gres_job_state_t *const *wants, unsigned nodes,
                      unsigned threads)
{
    job_record_t *job = call->job;
    bool has_total = false;

    set_aside(old, job, query->request->want_count, wants);
    for (unsigned w = 0; w < query->request->want_count; w++)
        has_total |= wants[w]->gres_per_job != 0;
    /* With the number of nodes settled, there is nothing to spread. */
    if (query->split.nodes || (has_total && gc_compat_crashes_on_spread()))
        job->bit_flags &= ~(uint64_t)SPREAD_JOB;
    if (query->split.nodes || wording == GC_WORDING_ONE_TASK) {
        call->max_nodes = MIN(call->max_nodes, nodes);
        call->min_nodes = wording == GC_WORDING_NODE_LIMIT ? MIN(call->min_nodes, nodes) : nodes;
        call->req_nodes = MAX(call->min_nodes, MIN(call->req_nodes, nodes));
    }
    old->wording = wording;
    /* cons_tres keeps the sums that it makes of a request, so these must be its own. */
    if (changes_job(wording))
        job->gres_list_req_accum = NULL;
    if (wording == GC_WORDING_PER_NODE)
        say_per_node(job, query, wants, nodes);
    else if (wording == GC_WORDING_UNTIED)
        say_untied(job, query, wants, nodes);
    else if (wording == GC_WORDING_ONE_TASK)
        say_one_task(job, query, wants, nodes, threads);
}

void gc_wording_undo(const struct gc_reworded *old, job_record_t *job, const struct gc_query *query,
                     gres_job_state_t *const *wants)
{
    job->bit_flags |= old->spread;
    if (!changes_job(old->wording))
        return;
    /* Slurm counts the ports for MPI by these. */
    for (uint32_t i = 0; old->wording == GC_WORDING_ONE_TASK && job->job_resrcs &&
                         job->job_resrcs->tasks_per_node && i < job->job_resrcs->nhosts;
         i++)
        job->job_resrcs->tasks_per_node[i] = (uint16_t)MIN(query->need.likely_tasks, NO_VAL16 - 1);
    for (unsigned w = 0; w < query->request->want_count; w++) {
        wants[w]->gres_per_node = old->wants[w].per_node;
        wants[w]->gres_per_socket = old->wants[w].per_socket;
        wants[w]->gres_per_task = old->wants[w].per_task;
        wants[w]->gres_per_job = old->wants[w].total;
        wants[w]->ntasks_per_gres = old->wants[w].tasks_per_gpu;
        wants[w]->cpus_per_gres = old->wants[w].cpus_per_gpu;
        wants[w]->def_cpus_per_gres = old->wants[w].default_cpus_per_gpu;
    }
    FREE_NULL_LIST(job->gres_list_req_accum);
    job->gres_list_req_accum = old->sums;
    job->details->min_nodes = old->min_nodes;
    job->details->max_nodes = old->max_nodes;
    job->details->num_tasks = old->tasks;
    job->details->min_cpus = old->cpus;
    job->details->pn_min_cpus = old->cpus_per_node;
    job->details->ntasks_per_node = old->tasks_per_node;
    job->details->ntasks_per_tres = old->tasks_per_gpu;
    job->details->cpus_per_task = old->cpus_per_task;
    job->details->orig_cpus_per_task = old->asked_cpus_per_task;
}
