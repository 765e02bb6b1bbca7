/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/quirks/shares.h"

#include "plugins/select/gpu_chunk/quirks/mask.h"

static int is_shared(void *item, void *unused)
{
    (void)unused;
    return gres_id_shared(((gres_state_t *)item)->config_flags);
}

/* What the job asks of shard or mps, if the call is to start it; or NULL. */
static const gres_job_state_t *shares_to_start(const struct gc_call *call)
{
    const gres_state_t *gres =
        call->mode == SELECT_MODE_RUN_NOW && call->job->gres_list_req
            ? list_find_first_ro(call->job->gres_list_req, is_shared, call->job)
            : NULL;

    return gres ? gres->gres_data : NULL;
}

static bool would_overlap(const struct gc_table *table, const node_record_t *node)
{
    const gres_node_state_t *gpus =
        gc_table_get(table, node)->chunks ? gc_table_gpus(table, node) : NULL;
    const gres_node_state_t *shares = gpus && gpus->gres_cnt_alloc ? gc_compat_shares(gpus) : NULL;

    return shares && !shares->topo_cnt;
}

void gc_shares_guard(const struct gc_call *call)
{
    if (!shares_to_start(call))
        return;
    for (int i = 0; i < node_record_count; i++)
        if (node_record_table_ptr[i] && would_overlap(call->table, node_record_table_ptr[i]))
            bit_clear(call->nodes, i);
}

static gres_node_state_t *shares_in_use(const node_record_t *node)
{
    const gres_node_state_t *gpus = gc_gpustate_of(node);
    gres_node_state_t *shares = gpus ? gc_compat_shares(gpus) : NULL;

    return shares && shares->gres_cnt_alloc && shares->topo_gres_bitmap ? shares : NULL;
}

/* The GPU that a record of shares stands for, or -1. */
static bitoff_t gpu_of(const gres_node_state_t *shares, unsigned record)
{
    bitstr_t *bits = shares->topo_gres_bitmap[record];
    bitoff_t index = bits ? bit_ffs(bits) : -1;

    return index < GC_MAX_DEVICES ? index : -1;
}

/* Whether the selection is now clear of the node's held GPUs. */
static bool move_off_held(const struct gc_table *table, const gres_job_state_t *wanted,
                          const node_record_t *node)
{
    const gres_node_state_t *gpus =
        gc_table_get(table, node)->chunks ? gc_table_gpus(table, node) : NULL;
    const gres_node_state_t *shares = gpus ? gc_compat_shares(gpus) : NULL;
    bitstr_t *selected =
        node->index < wanted->total_node_cnt ? wanted->gres_bit_select[node->index] : NULL;
    bitoff_t taken = selected ? bit_ffs(selected) : -1;
    struct gc_set held = gc_drains_indexes(&gc_table_get(table, node)->drains);

    if (!shares || taken < 0 || taken >= GC_MAX_DEVICES)
        return true;
    gc_set_add_bits(&held, gpus->gres_bit_alloc);
    if (!gc_set_has(&held, (unsigned)taken))
        return true;
    for (unsigned i = 0; i < shares->topo_cnt; i++) {
        bitoff_t index = gpu_of(shares, i);

        if (index < 0 || index >= bit_size(selected) || gc_set_has(&held, (unsigned)index) ||
            (wanted->type_name && wanted->type_id != shares->topo_type_id[i]) ||
            shares->topo_gres_cnt_avail[i] < shares->topo_gres_cnt_alloc[i] + wanted->gres_per_node)
            continue;
        bit_clear(selected, taken);
        bit_set(selected, index);
        return true;
    }
    return false;
}

int gc_shares_fix(const struct gc_call *call)
{
    const gres_job_state_t *wanted = gc_compat_misplaces_shares() ? shares_to_start(call) : NULL;

    if (!wanted || !wanted->gres_bit_select || !call->job->job_resrcs)
        return SLURM_SUCCESS;
    GC_EACH_BIT (i, call->nodes) {
        if (!move_off_held(call->table, wanted, node_record_table_ptr[i])) {
            free_job_resources(&call->job->job_resrcs);
            return SLURM_ERROR;
        }
    }
    return SLURM_SUCCESS;
}

static void hide_on_node(const struct gc_call *call, const node_record_t *node,
                         struct gc_hidden_shares *hidden)
{
    const gres_node_state_t *gpus = gc_gpustate_of(node);
    gres_node_state_t *shares = gpus ? gc_compat_shares(gpus) : NULL;

    /* A reservation may be placed under the node read lock, so it must leave the node as it is. */
    if (!shares || !shares->topo_cnt || !shares->topo_gres_bitmap || gc_call_is_reservation(call)) {
        bit_clear(call->nodes, node->index);
        return;
    }
    for (unsigned i = 0; i < shares->topo_cnt; i++) {
        uint64_t *avail = &shares->topo_gres_cnt_avail[i];
        bitoff_t index = gpu_of(shares, i);

        if (index < 0 || !gc_drains_find(&gc_table_get(call->table, node)->drains, (unsigned)index))
            continue;
        xrecalloc(hidden->counts, hidden->count + 1, sizeof(*hidden->counts));
        hidden->counts[hidden->count++] = (struct gc_hidden_count){avail, *avail};
        /* Except in a test, cons_tres subtracts those in use, and would wrap around from 0. */
        *avail = call->mode == SELECT_MODE_TEST_ONLY ? 0 : shares->topo_gres_cnt_alloc[i];
    }
}

void gc_shares_hide_drained(const struct gc_call *call, struct gc_hidden_shares *hidden)
{
    if (!list_find_first_ro(call->job->gres_list_req, is_shared, call->job))
        return;
    GC_EACH_COMMON_BIT (i, call->table->drained_nodes, call->nodes)
        hide_on_node(call, node_record_table_ptr[i], hidden);
}

void gc_shares_reveal(struct gc_hidden_shares *hidden)
{
    for (unsigned i = 0; i < hidden->count; i++)
        *hidden->counts[i].where = hidden->counts[i].count;
    xfree(hidden->counts);
    hidden->count = 0;
}

uint64_t *gc_shares_count(const node_record_t *node)
{
    const gres_node_state_t *shares = shares_in_use(node);
    uint64_t *counts = shares ? xcalloc(GC_MAX_DEVICES, sizeof(*counts)) : NULL;

    for (unsigned i = 0; shares && i < shares->topo_cnt; i++)
        if (gpu_of(shares, i) >= 0)
            counts[gpu_of(shares, i)] += shares->topo_gres_cnt_alloc[i];
    return counts;
}

void gc_shares_restore(const node_record_t *node, const uint64_t *counts)
{
    gres_node_state_t *shares = counts ? shares_in_use(node) : NULL;

    for (unsigned i = 0; shares && shares->gres_bit_alloc && i < shares->topo_cnt; i++) {
        bitoff_t index = gpu_of(shares, i);

        if (index < 0 || index >= bit_size(shares->gres_bit_alloc) || !counts[index] ||
            shares->topo_gres_cnt_alloc[i])
            continue;
        shares->topo_gres_cnt_alloc[i] = counts[index];
        bit_set(shares->gres_bit_alloc, index);
        xfree(shares->gres_used);
    }
}
