/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/place/request.h"

#include <limits.h>
#include <sys/param.h>

/* More than any node has, and small enough that a product of two such cannot overflow. */
#define PLENTY (UINT64_C(1) << 31)

static uint64_t times(uint64_t a, uint64_t b)
{
    return MIN(MIN(a, PLENTY) * MIN(b, PLENTY), PLENTY);
}

void gc_request_add(struct gc_request *request, const struct gc_want *want)
{
    if (request->want_count == GC_MAX_WANTS) {
        request->refusal = "it asks for too many Types of GPU";
        return;
    }
    if (request->want_count && (!want->type || !request->wants[0].type))
        request->refusal = "it asks for GPUs both with and without a Type";
    request->wants[request->want_count++] = *want;
}

void gc_request_complete(struct gc_request *request)
{
    request->cpus_per_task = MAX(request->cpus_per_task, 1);
    request->min_nodes = MAX(request->min_nodes, 1);
    if (!request->max_nodes)
        request->max_nodes = UINT_MAX;

    for (unsigned w = 0; w < request->want_count; w++) {
        struct gc_want *want = &request->wants[w];

        if (want->total && want->per_task && request->tasks > want->total / want->per_task)
            request->refusal = "its tasks need more GPUs than its total";
        if (!want->per_node && want->per_socket)
            want->per_node = times(want->per_socket, MAX(request->sockets_per_node, 1));
        if (!want->per_node && !want->total)
            want->per_node = times(want->per_task, MAX(request->tasks_per_node, 1));
        if (want->per_node && want->total / want->per_node > request->min_nodes)
            request->min_nodes = (unsigned)MIN(want->total / want->per_node, PLENTY);
    }

    /* With --ntasks-per-node, Slurm adds tasks if the GPUs need more nodes. Otherwise it cannot. */
    if (request->tasks && request->tasks_per_node)
        request->min_nodes =
            MAX(request->min_nodes, (request->tasks - 1) / request->tasks_per_node + 1);
    else if (request->tasks)
        request->max_nodes = MIN(request->max_nodes, MAX(request->tasks, request->min_nodes));
    request->asked_nodes = MAX(request->asked_nodes, request->min_nodes);
}

bool gc_request_has_total(const struct gc_request *request)
{
    for (unsigned w = 0; w < request->want_count; w++)
        if (!request->wants[w].per_node)
            return true;
    return false;
}

uint64_t gc_want_share(const struct gc_want *want, unsigned nodes)
{
    uint64_t share;

    if (want->per_node || !nodes)
        return want->per_node;
    share = want->total / nodes;
    return want->total % nodes || (want->per_task && share % want->per_task) ? 0 : share;
}

/* The tasks that each node must run. */
static uint64_t least_tasks(const struct gc_request *request, struct gc_split split)
{
    for (unsigned w = 0; w < request->want_count; w++) {
        const struct gc_want *want = &request->wants[w];
        uint64_t share = gc_want_share(want, split.nodes);

        if (share && want->per_task)
            return MAX(share / want->per_task, 1);
        if (share && want->tasks_per_gpu)
            return 1;
    }
    return MAX(request->tasks_per_node, 1);
}

struct gc_need gc_request_need(const struct gc_request *request, struct gc_split split)
{
    unsigned nodes = split.nodes ? split.nodes : request->min_nodes;
    uint64_t tasks = least_tasks(request, split), memory = request->memory_per_node;
    uint64_t least = MAX(request->cpus_per_node, 1), likely, due = 0;
    uint64_t task_cpus = request->overcommit ? 0 : times(tasks, request->cpus_per_task);

    least = MAX(least, task_cpus);
    if (gc_request_is_on_one_node(request, split))
        least = MAX(least, request->cpus);
    tasks = request->overcommit ? 1 : MAX(tasks, howmany((uint64_t)request->tasks, nodes));
    likely = MAX(times(tasks, request->cpus_per_task), howmany((uint64_t)request->cpus, nodes));

    for (unsigned w = 0; w < request->want_count; w++) {
        const struct gc_want *want = &request->wants[w];
        uint64_t share = gc_want_share(want, split.nodes);

        least = MAX(least, times(share, want->cpus_per_gpu));
        if (!want->cpus_per_gpu)
            due = MAX(due, times(share, want->default_cpus_per_gpu));
        if (want->tasks_per_gpu && !request->overcommit)
            tasks = MAX(tasks, times(share, want->tasks_per_gpu));
        if (!request->overcommit)
            task_cpus =
                MAX(task_cpus, times(times(share, want->tasks_per_gpu), request->cpus_per_task));
        memory = MAX(memory, times(share, want->memory_per_gpu));
    }
    due = MAX(MAX(due, least), task_cpus);
    likely = MAX(likely, due);
    return (struct gc_need){
        .least_cpus = (unsigned)least,
        .likely_cpus = (unsigned)likely,
        .due_cpus = (unsigned)due,
        .task_cpus = (unsigned)task_cpus,
        .likely_tasks = (unsigned)tasks,
        .least_memory = MAX(memory, request->memory_per_cpu),
        .likely_memory = MAX(memory, times(likely, request->memory_per_cpu)),
    };
}
