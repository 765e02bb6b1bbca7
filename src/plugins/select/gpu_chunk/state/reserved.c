/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/state/reserved.h"

#include "plugins/select/gpu_chunk/quirks/mask.h"
#include "plugins/select/gpu_chunk/state/cores.h"

/*
 * A reservation made while a node's GPUs had no records of their own holds a count and no GPUs.
 * Give it the last positions, so that jobs inside and outside it agree on which it has.
 */
static void name_reserved_gpus(gres_job_state_t *gpus, const struct gc_node *state, uint32_t index)
{
    const struct gc_domain *domain = &state->layout->domains[0];
    uint64_t count = gpus->gres_cnt_node_alloc[index];

    if (domain->type || (gpus->gres_bit_alloc && gpus->gres_bit_alloc[index]))
        return;
    if (!gpus->gres_bit_alloc)
        gpus->gres_bit_alloc = xcalloc(gpus->node_cnt, sizeof(bitstr_t *));
    gpus->gres_bit_alloc[index] = bit_alloc(state->gpu_count);
    for (unsigned position = domain->tree->positions; count && position--;) {
        if (domain->at[position] == GC_NO_GPU)
            continue;
        bit_set(gpus->gres_bit_alloc[index], domain->at[position]);
        count--;
    }
}

static int add_reservation(void *item, void *arg)
{
    const gres_state_t *gres = item;
    struct gc_reserved *reserved = arg;

    if (gres->plugin_id == gc_gpu_plugin_id()) {
        xrecalloc(reserved->gpus, reserved->count + 1, sizeof(*reserved->gpus));
        reserved->gpus[reserved->count++] = gres->gres_data;
    }
    return 0;
}

void gc_reserved_open(struct gc_reserved *reserved, const struct gc_call *call,
                      const struct gc_cluster *cluster)
{
    gc_list_t *gres;

    *reserved = (struct gc_reserved){.call = call};
    gres = gc_compat_reserved_gres(&call->tail, &reserved->keeps_within);
    if (gres)
        list_for_each_ro(gres, add_reservation, reserved);
    for (unsigned r = 0; r < reserved->count; r++) {
        gres_job_state_t *gpus = reserved->gpus[r];

        /* A reservation's arrays go by node index, where a job's go by its own nodes. */
        for (uint32_t i = 0;
             gpus->gres_cnt_node_alloc && i < MIN(gpus->node_cnt, (uint32_t)cluster->node_count);
             i++)
            if (gpus->gres_cnt_node_alloc[i] && cluster->nodes[i].chunks)
                name_reserved_gpus(gpus, &cluster->nodes[i].node, i);
    }
}

void gc_reserved_close(struct gc_reserved *reserved)
{
    for (int i = 0; reserved->nodes && i < node_record_count; i++)
        xfree(reserved->nodes[i]);
    xfree(reserved->nodes);
    xfree(reserved->gpus);
}

bool gc_job_is_confined(const job_record_t *job)
{
    return job->resv_name && job->resv_ptr && !(job->resv_ptr->flags & RESERVE_FLAG_FLEX);
}

/* Returns whether any reservation names GPUs of the node. */
static bool find_gpus(const struct gc_reserved *reserved, uint32_t index, struct gc_set *gpus)
{
    bool found = false;

    for (unsigned r = 0; r < reserved->count; r++) {
        const gres_job_state_t *held = reserved->gpus[r];

        if (!held->gres_bit_alloc || index >= held->node_cnt || !held->gres_bit_alloc[index])
            continue;
        if (!found)
            *gpus = (struct gc_set){0};
        found = true;
        gc_set_add_bits(gpus, held->gres_bit_alloc[index]);
    }
    return found;
}

static bool has_reserved_cores(bitstr_t *cores, bitoff_t offset, const node_record_t *node)
{
    int32_t end = cores ? (int32_t)MIN(offset + node->tot_cores, bit_size(cores)) : 0;

    return offset < end && bit_set_count_range(cores, (int32_t)offset, end);
}

const struct gc_node *gc_reserved_leave(struct gc_reserved *reserved, const struct gc_node *state,
                                        const node_record_t *node)
{
    size_t gpus_size = state->gpu_count * sizeof(*state->gpus);
    size_t sockets_size = state->socket_count * sizeof(*state->sockets);
    bitoff_t offset;
    bitstr_t *cores = gc_compat_reserved_cores(&reserved->call->tail, node, &offset);
    struct gc_node *left = reserved->nodes ? reserved->nodes[node->index] : NULL;
    struct gc_set gpus;
    bool has_gpus;

    if (left) {
        /* The end times may have been read since. */
        left->holding_count = state->holding_count;
        gc_node_set_ends(left);
        return left;
    }
    has_gpus = find_gpus(reserved, node->index, &gpus);
    if (!has_gpus && !has_reserved_cores(cores, offset, node))
        return state;

    if (!reserved->nodes)
        reserved->nodes = xcalloc((size_t)node_record_count, sizeof(*reserved->nodes));
    left = reserved->nodes[node->index] = xmalloc_nz(sizeof(*left) + gpus_size + sockets_size);
    *left = *state;
    left->gpus = memcpy(left + 1, state->gpus, gpus_size);
    left->sockets = memcpy(left->gpus + left->gpu_count, state->sockets, sockets_size);
    for (unsigned i = 0; has_gpus && i < left->gpu_count; i++)
        left->gpus[i].withheld |= gc_set_has(&gpus, i) != reserved->keeps_within;
    gc_node_count_gpus(left);
    gc_cores_read(left, node, cores, offset);
    return left;
}
