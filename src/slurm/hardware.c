/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/hardware.h"

#include "common/hash.h"
#include "slurm/bitmap.h"
#include "slurm/gpustate.h"

/* A node that slurm.conf gives only a count of CPUs has a socket for each. */
enum {
    MOST_SOCKETS_OF_ONE_CORE = 8
};

unsigned gc_hardware_socket_cores(const node_record_t *node)
{
    bool has_sockets =
        node->tot_sockets <= (node->cores > 1 ? GC_MAX_SOCKETS : MOST_SOCKETS_OF_ONE_CORE);

    return MAX(has_sockets ? node->cores : node->tot_cores, 1);
}

static unsigned count_on_socket(bitstr_t *cores, unsigned socket, unsigned size)
{
    int32_t first = (int32_t)(socket * size), end = (int32_t)MIN(first + size, bit_size(cores));

    return first < end ? (unsigned)bit_set_count_range(cores, first, end) : 0;
}

static void read_gpu_sockets(struct gc_node *hardware, const gres_node_state_t *gpus, unsigned size)
{
    for (unsigned record = 0; gpus->topo_gres_bitmap && record < gpus->topo_cnt; record++) {
        bitstr_t *own = gpus->topo_gres_bitmap[record];
        bitstr_t *cores = gpus->topo_core_bitmap ? gpus->topo_core_bitmap[record] : NULL;
        uint64_t sockets = 0;

        if (!own || !cores || bit_ffs(own) < 0)
            continue;
        for (unsigned s = 0; s < hardware->socket_count; s++)
            sockets |= (uint64_t)(count_on_socket(cores, s, size) > 0) << s;
        if (__builtin_popcountll(sockets) == hardware->socket_count)
            continue;
        GC_EACH_BIT (i, own)
            if (i < hardware->gpu_count)
                hardware->gpus[i].sockets = sockets;
    }
}

struct gc_node *gc_hardware_read(struct gc_node_copy *copy, const node_record_t *node,
                                 const gres_node_state_t *gpus, const struct gc_layout *layout)
{
    unsigned size = gc_hardware_socket_cores(node);
    struct gc_node *hardware = &copy->node;

    *hardware = (struct gc_node){
        .layout = layout,
        .gpus = copy->gpus,
        .sockets = copy->sockets,
        .gpu_count = (uint16_t)MIN(gpus->gres_cnt_avail, GC_MAX_DEVICES),
        .socket_count = (uint16_t)MAX(MIN(node->tot_cores / size, GC_MAX_SOCKETS), 1),
        .threads = MAX(node->tpc, 1),
        .memory = node->real_memory - MIN(node->mem_spec_limit, node->real_memory),
    };
    memset(copy->gpus, 0, hardware->gpu_count * sizeof(copy->gpus[0]));
    read_gpu_sockets(hardware, gpus, size);
    for (unsigned s = 0; s < hardware->socket_count; s++)
        copy->sockets[s].cores =
            (uint16_t)(node->node_spec_bitmap ? count_on_socket(node->node_spec_bitmap, s, size)
                                              : size);
    gc_node_count_gpus(hardware);
    gc_node_release_all(hardware);
    return hardware;
}

void gc_hardware_keep_types(struct gc_node *hardware, const gres_node_state_t *gpus,
                            const struct gc_request *request)
{
    uint64_t usable = 0;

    for (const struct gc_want *want = request->wants; want < request->wants + request->want_count;
         want++) {
        uint64_t count = gc_gpustate_configured(gpus, want->type);

        for (unsigned d = 0; hardware->layout && d < hardware->layout->count; d++)
            if (gc_want_accepts(want, &hardware->layout->domains[d]))
                count -= MIN(count, hardware->layout->domains[d].tree->gpus);
        usable += count;
    }
    for (struct gc_gpu *gpu = hardware->gpus; gpu < hardware->gpus + hardware->gpu_count; gpu++) {
        gpu->withheld = !gpu->chunked && !usable;
        usable -= !gpu->chunked && usable;
    }
    gc_node_count_gpus(hardware);
}

uint64_t gc_hardware_hash(const struct gc_node *hardware, const node_record_t *node)
{
    const char *gres = node->config_ptr->gres;
    /* The memory that like nodes report differs by a few MB, and slurm.conf has the least. */
    uint64_t hash = gc_hash(gc_hash(1, (uintptr_t)hardware->layout), node->config_ptr->real_memory);

    hash =
        gc_hash(gc_hash(gc_hash(hash, node->mem_spec_limit), node->tot_sockets), hardware->threads);
    for (unsigned s = 0; s < hardware->socket_count; s++)
        hash = gc_hash(hash, hardware->sockets[s].cores);
    for (unsigned i = 0; i < hardware->gpu_count; i++)
        hash = gc_hash(hash, hardware->gpus[i].sockets + 1);
    return gres ? gc_hash_bytes(hash, gres, strlen(gres)) : hash;
}
