/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/state/holdings.h"

#include "slurm/gpustate.h"
#include "slurm/hardware.h"

struct reading {
    struct gc_node *state;
    unsigned *room;
    const job_record_t *job;
    uint32_t offset;
};

static uint32_t end_of(const job_record_t *job)
{
    return (uint32_t)MIN(job->end_time, UINT32_MAX - 1);
}

static void add(const struct reading *reading, enum gc_resource resource, unsigned index,
                uint64_t amount)
{
    struct gc_node *state = reading->state;

    if (!amount)
        return;
    if (state->holding_count == *reading->room) {
        *reading->room += *reading->room / 2 + 4;
        xrealloc_nz(state->holdings, *reading->room * sizeof(*state->holdings));
    }
    state->holdings[state->holding_count++] = (struct gc_holding){
        reading->job->job_id,
        end_of(reading->job),
        (uint32_t)MIN(amount, UINT32_MAX),
        (uint16_t)index,
        resource,
    };
}

/* GPUs that have no device files are only counted, so any that are not yet held will do. */
static void add_counted_gpus(const struct reading *reading, uint64_t count)
{
    const struct gc_node *state = reading->state;
    struct gc_set held = {0};

    for (unsigned h = 0; h < state->holding_count; h++)
        if (state->holdings[h].resource == GC_HOLDS_GPU)
            gc_set_add(&held, state->holdings[h].index);
    for (unsigned i = 0; count && i < state->gpu_count; i++) {
        if (!gc_set_has(&held, i)) {
            add(reading, GC_HOLDS_GPU, i, 1);
            count--;
        }
    }
}

static int add_gres(void *item, void *arg)
{
    const gres_state_t *gres = item;
    const gres_job_state_t *held = gres->gres_data;
    const struct reading *reading = arg;
    bool is_gpu = gres->plugin_id == gc_gpu_plugin_id();
    bitstr_t *bits;

    if (!(is_gpu || gres_id_shared(gres->config_flags)) || reading->offset >= held->node_cnt)
        return 0;
    bits = held->gres_bit_alloc ? held->gres_bit_alloc[reading->offset] : NULL;
    for (bitoff_t i = 0; bits && i < MIN(bit_size(bits), reading->state->gpu_count); i++)
        add(reading, GC_HOLDS_GPU, (unsigned)i, bit_test(bits, i) != 0);
    if (!bits && is_gpu && !reading->state->layout && held->gres_cnt_node_alloc)
        add_counted_gpus(reading, held->gres_cnt_node_alloc[reading->offset]);
    return 0;
}

void gc_holdings_add(struct gc_node *state, unsigned *room, job_record_t *job,
                     const node_record_t *node, uint32_t offset)
{
    const gres_node_state_t *gpus = gc_gpustate_find(node->gres_list);
    struct reading reading = {state, room, job, offset};
    job_resources_t *resources = job->job_resrcs;
    int32_t size = (int32_t)gc_hardware_socket_cores(node);
    /* A suspended job has given its cores back. */
    int32_t first = resources->core_bitmap && !IS_JOB_SUSPENDED(job)
                        ? get_job_resources_offset(resources, offset, 0, 0)
                        : -1;

    if (job->gres_list_alloc && gpus && !gpus->no_consume)
        list_for_each_ro(job->gres_list_alloc, add_gres, &reading);
    for (unsigned s = 0;
         first >= 0 && s < state->socket_count && first + size <= bit_size(resources->core_bitmap);
         s++, first += size)
        add(&reading, GC_HOLDS_CORES, s,
            (uint64_t)bit_set_count_range(resources->core_bitmap, first, first + size));
    if (resources->memory_allocated)
        add(&reading, GC_HOLDS_MEMORY, 0, resources->memory_allocated[offset]);
}

void gc_holdings_remove(struct gc_node *state, uint32_t job_id)
{
    unsigned kept = 0;

    for (unsigned h = 0; h < state->holding_count; h++)
        if (state->holdings[h].job != job_id)
            state->holdings[kept++] = state->holdings[h];
    state->holding_count = kept;
}

bool gc_holdings_read_ends(struct gc_node *state)
{
    const job_record_t *job = NULL;
    unsigned kept = 0, count = state->holding_count;

    for (unsigned h = 0; h < count; h++) {
        if (!job || job->job_id != state->holdings[h].job)
            job = find_job_record(state->holdings[h].job);
        if (job && gc_job_holds_resources(job)) {
            state->holdings[kept] = state->holdings[h];
            state->holdings[kept++].end = end_of(job);
        }
    }
    state->holding_count = kept;
    gc_node_set_ends(state);
    return kept == count;
}
