/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "nodes.h"

#include <stdlib.h>

struct gc_node *unit_node_open(struct unit_node *made, unsigned gpus, const char *sizes,
                               const char *order, const char *round)
{
    static struct gc_listed_gpu listed[GC_MAX_DEVICES];
    struct gc_node *node = &made->room.node;
    static struct gc_settings settings;
    struct gc_error err;

    ck_assert_int_eq(gc_settings_parse(&settings, sizes, order, round, ',', &err), 0);
    for (unsigned i = 0; i < gpus; i++) {
        listed[i] = (struct gc_listed_gpu){NULL, sizes ? &settings : NULL};
        made->room.gpus[i] = (struct gc_gpu){.sockets = 2 * i < gpus ? 1 : 2};
    }
    ck_assert_msg(gc_layout_build(&made->layout, listed, gpus, &err) == GC_LAYOUT_OK, "%s",
                  err.text);
    made->room.sockets[0].cores = made->room.sockets[1].cores = UNIT_SOCKET_CORES;
    *node = (struct gc_node){
        .layout = sizes ? &made->layout : NULL,
        .gpus = made->room.gpus,
        .sockets = made->room.sockets,
        .holdings = made->holdings,
        .gpu_count = (uint16_t)gpus,
        .socket_count = 2,
        .threads = 1,
        .memory = UNIT_MEMORY,
    };
    gc_node_count_gpus(node);
    gc_node_release_all(node);
    return node;
}

void unit_node_close(struct unit_node *made)
{
    gc_layout_clear(&made->layout);
}

void unit_hold(struct gc_node *node, uint32_t job, uint32_t seconds, enum gc_resource resource,
               unsigned index, unsigned amount)
{
    struct gc_holding holding = {job, UNIT_NOW + seconds, amount, (uint16_t)index, resource};

    node->holdings[node->holding_count++] = holding;
    gc_node_take(node, &holding);
    gc_node_set_ends(node);
}

void unit_hold_gpus(struct gc_node *node, uint64_t gpus, uint32_t seconds)
{
    for (unsigned i = 0; i < 64; i++)
        if (gpus >> i & 1)
            unit_hold(node, i + 1, seconds, GC_HOLDS_GPU, i, 1);
}

void unit_hold_random(struct gc_node *node, unsigned jobs, uint32_t *last_job, uint64_t *seed)
{
    for (unsigned left = unit_random(seed, jobs + 1); left; left--) {
        unsigned size = 1U << unit_random(seed, 3), socket = unit_random(seed, 2);
        unsigned first = unit_random(seed, node->gpu_count) / size * size;
        unsigned cores = unit_random(seed, node->sockets[socket].idle / 2U + 2);
        unsigned memory = unit_random(seed, (unsigned)node->idle_memory / 2 + 1);
        uint32_t job = ++*last_job, seconds = (1 + unit_random(seed, 8)) * UNIT_HOUR / 4;

        for (unsigned i = first; i < first + size && i < node->gpu_count; i++)
            if (!node->gpus[i].holders)
                unit_hold(node, job, seconds, GC_HOLDS_GPU, i, 1);
        if (cores && cores <= node->sockets[socket].idle)
            unit_hold(node, job, seconds, GC_HOLDS_CORES, socket, cores);
        unit_hold(node, job, seconds, GC_HOLDS_MEMORY, 0, memory);
    }
}

struct gc_request unit_request(uint64_t gpus, unsigned cpus)
{
    struct gc_request request = {.cpus_per_task = cpus, .seconds = UNIT_HOUR};

    gc_request_add(&request, &(struct gc_want){.per_node = gpus});
    gc_request_complete(&request);
    return request;
}
