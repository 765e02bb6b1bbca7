/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/place/node.h"

#include <string.h>
#include <sys/param.h>

struct gc_node *gc_node_copy(struct gc_node_copy *copy, const struct gc_node *node)
{
    copy->node = *node;
    copy->node.gpus = memcpy(copy->gpus, node->gpus, node->gpu_count * sizeof(*node->gpus));
    copy->node.sockets =
        memcpy(copy->sockets, node->sockets, node->socket_count * sizeof(*node->sockets));
    return &copy->node;
}

void gc_node_count_gpus(struct gc_node *node)
{
    node->free_gpus = 0;
    for (unsigned i = 0; i < node->gpu_count; i++) {
        node->gpus[i].chunked = false;
        node->free_gpus += gc_gpu_is_free(&node->gpus[i]);
    }
    for (unsigned d = 0; node->layout && d < node->layout->count; d++) {
        const struct gc_domain *domain = &node->layout->domains[d];

        for (unsigned i = 0; i < domain->tree->gpus; i++)
            node->gpus[domain->devices[i]].chunked = true;
    }
}

static bool ends_before(const struct gc_holding *a, const struct gc_holding *b)
{
    return a->end != b->end ? a->end < b->end : a->job < b->job;
}

void gc_node_set_ends(struct gc_node *node)
{
    struct gc_holding *holdings = node->holdings;

    /* By insertion, since all but the newest job's are nearly always in order already. */
    for (unsigned sorted = 1; sorted < node->holding_count; sorted++) {
        struct gc_holding next = holdings[sorted];
        unsigned at = sorted;

        for (; at && ends_before(&next, &holdings[at - 1]); at--)
            holdings[at] = holdings[at - 1];
        holdings[at] = next;
    }
    for (unsigned h = 0; h < node->holding_count; h++)
        if (holdings[h].resource == GC_HOLDS_GPU && holdings[h].index < node->gpu_count)
            node->gpus[holdings[h].index].end = holdings[h].end;
}

void gc_node_take(struct gc_node *node, const struct gc_holding *holding)
{
    if (holding->resource == GC_HOLDS_MEMORY) {
        node->idle_memory -= MIN(node->idle_memory, holding->amount);
    } else if (holding->resource == GC_HOLDS_CORES && holding->index < node->socket_count) {
        struct gc_socket *socket = &node->sockets[holding->index];

        socket->idle -= MIN(socket->idle, holding->amount);
    } else if (holding->resource == GC_HOLDS_GPU && holding->index < node->gpu_count) {
        struct gc_gpu *gpu = &node->gpus[holding->index];

        node->free_gpus -= gc_gpu_is_free(gpu);
        gpu->end = gpu->holders++ ? MAX(gpu->end, holding->end) : holding->end;
    }
}

void gc_node_release(struct gc_node *node, const struct gc_holding *holding)
{
    if (holding->resource == GC_HOLDS_MEMORY) {
        node->idle_memory = MIN(node->idle_memory + holding->amount, node->memory);
    } else if (holding->resource == GC_HOLDS_CORES && holding->index < node->socket_count) {
        struct gc_socket *socket = &node->sockets[holding->index];

        /* Oversubscribed jobs hold more cores between them than there are. */
        socket->idle = (uint16_t)MIN(socket->idle + holding->amount, socket->cores);
    } else if (holding->resource == GC_HOLDS_GPU && holding->index < node->gpu_count) {
        struct gc_gpu *gpu = &node->gpus[holding->index];

        if (gpu->holders && !--gpu->holders)
            node->free_gpus += gc_gpu_is_free(gpu);
    }
}

void gc_node_release_all(struct gc_node *node)
{
    node->free_gpus = 0;
    for (unsigned i = 0; i < node->gpu_count; i++) {
        node->gpus[i].holders = 0;
        node->free_gpus += gc_gpu_is_free(&node->gpus[i]);
    }
    for (unsigned s = 0; s < node->socket_count; s++)
        node->sockets[s].idle = node->sockets[s].cores;
    node->idle_memory = node->memory;
    node->holding_count = 0;
}
