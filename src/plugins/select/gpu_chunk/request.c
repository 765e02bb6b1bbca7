/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/request.h"

#include "common/place/split.h"
#include "plugins/select/gpu_chunk/nodegpus.h"

struct reading {
    struct gc_request *request;
    const job_record_t *job;
};

uint32_t gc_job_tasks(const job_record_t *job)
{
    return job->details->num_tasks == NO_VAL ? 0 : job->details->num_tasks;
}

static bool takes_whole_nodes(const job_record_t *job)
{
    return gc_compat_whole_nodes(job) || !job->part_ptr->max_share ||
           (job->details->core_spec != NO_VAL16 && gc_compat_may_specialize_cores());
}

static int read_want(void *item, void *arg)
{
    const gres_state_t *gres = item;
    gres_job_state_t *state = gres->gres_data;
    struct gc_request *request = ((struct reading *)arg)->request;
    const job_record_t *job = ((struct reading *)arg)->job;
    struct gc_want want = {state, state->gres_per_node, state->gres_per_job, state->gres_per_task};

    if (gres->plugin_id != gc_gpu_plugin_id() ||
        !(want.per_node || want.total || want.per_task || state->gres_per_socket))
        return 0;
    if (state->gres_per_socket)
        request->refusal = "--gpus-per-socket cannot name a chunk";
    if (!want.per_node && !want.total && want.per_task &&
        __builtin_mul_overflow(want.per_task, MAX(job->details->ntasks_per_node, 1),
                               &want.per_node))
        want.per_node = UINT64_MAX;
    if (request->count == GC_MAX_WANTS) {
        request->refusal = "it asks for too many Types of GPU";
        return 0;
    }
    if (request->count && (!state->type_name || !request->wants[0].state->type_name))
        request->refusal = "it asks for GPUs both with and without a Type";
    request->has_total |= !want.per_node && want.total;
    request->wants[request->count++] = want;
    return 0;
}

bool gc_request_read(struct gc_request *request, const job_record_t *job)
{
    struct reading reading = {request, job};

    if (!job->gres_list_req || !job->details || !job->part_ptr || takes_whole_nodes(job))
        return false;
    *request = (struct gc_request){0};
    list_for_each_ro(job->gres_list_req, read_want, &reading);
    return request->count > 0;
}

uint64_t gc_want_share(const struct gc_want *want, unsigned nodes)
{
    if (want->per_node || !nodes)
        return want->per_node;
    return gc_split_share(want->total, want->per_task, nodes);
}

static bool tasks_follow_gpus(const struct gc_want *want)
{
    return want->per_task ||
           (want->state->ntasks_per_gres && want->state->ntasks_per_gres != NO_VAL16);
}

void gc_request_pin(const struct gc_request *request, job_record_t *job, unsigned nodes,
                    struct gc_pinned *pinned)
{
    uint32_t tasks = gc_job_tasks(job);

    *pinned = (struct gc_pinned){job->details->min_nodes, job->details->max_nodes,
                                 job->details->ntasks_per_node, job->gres_list_req_accum};
    job->details->min_nodes = job->details->max_nodes = nodes;
    /* cons_tres keeps the sums that it makes of a request, so these must be its own. */
    job->gres_list_req_accum = NULL;
    for (unsigned i = 0; i < request->count; i++) {
        const struct gc_want *want = &request->wants[i];

        if (want->per_node)
            continue;
        want->state->gres_per_node = gc_want_share(want, nodes);
        if (tasks_follow_gpus(want) && tasks && tasks % nodes == 0 && tasks / nodes < NO_VAL16)
            job->details->ntasks_per_node = (uint16_t)(tasks / nodes);
    }
}

void gc_request_unpin(const struct gc_request *request, job_record_t *job,
                      const struct gc_pinned *pinned)
{
    for (unsigned i = 0; i < request->count; i++)
        if (!request->wants[i].per_node)
            request->wants[i].state->gres_per_node = 0;
    FREE_NULL_LIST(job->gres_list_req_accum);
    job->gres_list_req_accum = pinned->sums;
    job->details->min_nodes = pinned->min_nodes;
    job->details->max_nodes = pinned->max_nodes;
    job->details->ntasks_per_node = pinned->ntasks_per_node;
}
