/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/replay/plain.h"

#include <string.h>
#include <sys/param.h>

bool gc_plain_weigh(const struct gc_query *query, const struct gc_node *node, uint32_t weight,
                    struct gc_plain_fit *fit)
{
    unsigned idle = 0, near, task = MAX(query->need.least_cpus, 1);
    uint64_t full_sockets = 0;

    if (node->free_gpus < query->gpus || node->idle_memory < query->need.least_memory)
        return false;
    for (unsigned s = 0; s < node->socket_count; s++) {
        idle += node->sockets[s].idle;
        full_sockets |= (uint64_t)!node->sockets[s].idle << s;
    }
    if (idle * node->threads < task)
        return false;

    /* It favours free GPUs that have any idle core beside them, up to the count asked for. */
    near = node->free_gpus;
    for (unsigned i = 0; full_sockets && i < node->gpu_count; i++) {
        const struct gc_gpu *gpu = &node->gpus[i];

        near -= gc_gpu_is_free(gpu) && gpu->sockets && !(gpu->sockets & ~full_sockets);
    }
    fit->cpus = idle * node->threads / task * task;
    fit->weight = (uint64_t)weight << 32 | (query->gpus - MIN(near, query->gpus));
    return true;
}

/* Neighbouring nodes of one weight. */
struct run {
    unsigned first, length;
    uint64_t weight, cpus;
};

/* The run with the fewest idle CPUs that is long enough, or else the one with the most. */
static bool is_better(const struct run *run, const struct run *best, unsigned wanted)
{
    if (!best->length || run->weight != best->weight)
        return !best->length || run->weight < best->weight;
    if (best->length < wanted)
        return run->length >= wanted || run->cpus > best->cpus;
    return run->length >= wanted && run->cpus < best->cpus;
}

static struct run find_run(const struct gc_plain_fit *fits, unsigned count, unsigned wanted)
{
    struct run best = {0};

    for (unsigned at = 0; at < count;) {
        struct run run = {at, 1, fits[at].weight, fits[at].cpus};

        while (++at < count && fits[at].node == fits[at - 1].node + 1 &&
               fits[at].weight == run.weight) {
            run.length++;
            run.cpus += fits[at].cpus;
        }
        if (is_better(&run, &best, wanted))
            best = run;
    }
    return best;
}

static unsigned find_fullest(const struct gc_plain_fit *fits, struct run run)
{
    unsigned fullest = run.first;

    for (unsigned at = run.first + 1; at < run.first + run.length; at++)
        if (fits[at].cpus < fits[fullest].cpus)
            fullest = at;
    return fullest;
}

void gc_plain_pick_nodes(struct gc_plain_fit *fits, unsigned count, unsigned wanted,
                         unsigned *nodes)
{
    while (wanted) {
        struct run run = find_run(fits, count, wanted);
        unsigned taken = MIN(run.length, wanted);

        if (wanted == 1)
            run.first = find_fullest(fits, run);
        for (unsigned i = 0; i < taken; i++)
            *nodes++ = fits[run.first + i].node;
        wanted -= taken;
        count -= taken;
        if (wanted)
            memmove(fits + run.first, fits + run.first + taken,
                    (count - run.first) * sizeof(*fits));
    }
}

/* Counts the socket's free GPUs that are not in `gpus` yet, and adds up to `wanted` of them. */
static unsigned add_gpus(const struct gc_node *node, unsigned socket, unsigned wanted,
                         struct gc_set *gpus)
{
    unsigned found = 0;

    for (unsigned i = 0; i < node->gpu_count; i++) {
        const struct gc_gpu *gpu = &node->gpus[i];

        if (gc_gpu_is_free(gpu) && !gc_set_has(gpus, i) &&
            (!gpu->sockets || gpu->sockets >> socket & 1) && found++ < wanted)
            gc_set_add(gpus, i);
    }
    return found;
}

/* Lists the sockets that have free GPUs, those with the most idle cores first. */
static unsigned list_sockets(const struct gc_node *node, struct gc_set *gpus, unsigned *sockets)
{
    unsigned count = 0;

    for (unsigned s = 0; s < node->socket_count; s++) {
        unsigned at = count;

        if (!add_gpus(node, s, 0, gpus))
            continue;
        for (count++; at && node->sockets[sockets[at - 1]].idle < node->sockets[s].idle; at--)
            sockets[at] = sockets[at - 1];
        sockets[at] = s;
    }
    return count;
}

/* A socket that the job needs only for its cores still gives it one GPU. */
void gc_plain_pick_gpus(const struct gc_query *query, const struct gc_node *node,
                        struct gc_set *gpus)
{
    unsigned sockets[GC_MAX_SOCKETS], count = list_sockets(node, gpus, sockets);
    unsigned wanted = (unsigned)query->gpus, cores = gc_query_cores(query, node->threads);

    for (unsigned i = 0; i < count && cores && wanted; i++) {
        cores -= MIN(cores, node->sockets[sockets[i]].idle);
        if (node->sockets[sockets[i]].idle && add_gpus(node, sockets[i], 1, gpus))
            wanted--;
    }
    for (unsigned i = 0; i < count && wanted; i++) {
        unsigned found = add_gpus(node, sockets[i], wanted, gpus);

        wanted -= MIN(wanted, found);
    }
}
