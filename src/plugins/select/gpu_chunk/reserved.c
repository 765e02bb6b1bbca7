/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/reserved.h"

/*
 * A reservation made while a node's GPUs had no records of their own holds a count and no GPUs.
 * Give it the last positions, so that jobs inside and outside it agree on which it has.
 */
static void name_reserved_gpus(gres_job_state_t *state, const struct gc_site *site)
{
    const struct gc_domain *domain = &site->chunks->layout.domains[0];
    uint32_t index = site->node->index;
    uint64_t count = index < state->node_cnt && state->gres_cnt_node_alloc
                         ? state->gres_cnt_node_alloc[index]
                         : 0;

    if (!count || domain->type || (state->gres_bit_alloc && state->gres_bit_alloc[index]))
        return;
    if (!state->gres_bit_alloc)
        state->gres_bit_alloc = xcalloc(state->node_cnt, sizeof(bitstr_t *));
    state->gres_bit_alloc[index] = bit_alloc(gc_nodegpus_count(site->gpus));
    for (unsigned position = domain->tree->count; position && count; count--)
        bit_set(state->gres_bit_alloc[index], domain->at[--position]);
}

static int add_reserved(void *item, void *arg)
{
    const gres_state_t *gres = item;
    struct gc_search *search = arg;

    if (gres->plugin_id != gc_gpu_plugin_id())
        return 0;
    xrecalloc(search->reserved, search->reserved_count + 1, sizeof(*search->reserved));
    search->reserved[search->reserved_count++] = gres->gres_data;
    for (unsigned i = 0; i < search->site_count; i++)
        if (search->sites[i].chunks)
            name_reserved_gpus(gres->gres_data, &search->sites[i]);
    return 0;
}

void gc_reserved_read(struct gc_search *search)
{
    gc_list_t *reserved = gc_compat_reserved_gres(&search->call->tail, &search->inside_reserved);

    if (reserved)
        list_for_each_ro(reserved, add_reserved, search);
}

void gc_reserved_heed(const struct gc_search *search, const struct gc_site *site,
                      struct gc_set *allowed)
{
    struct gc_set reserved = {0};

    if (!search->reserved_count)
        return;
    for (unsigned i = 0; i < search->reserved_count; i++) {
        const gres_job_state_t *state = search->reserved[i];

        /* A reservation's arrays go by node index, where a job's go by its own nodes. */
        if (state->gres_bit_alloc && site->node->index < state->node_cnt)
            gc_set_add_bits(&reserved, state->gres_bit_alloc[site->node->index]);
    }
    if (search->inside_reserved)
        gc_set_keep(allowed, &reserved);
    else
        gc_set_subtract(allowed, &reserved);
}

static bool is_chunk_size(const struct gc_search *search, const struct gc_chunks *chunks)
{
    const struct gc_want *want = &search->request.wants[0];
    uint64_t share = gc_want_share(want, MAX(search->call->min_nodes, 1));

    for (unsigned d = 0; share && d < chunks->layout.count; d++)
        if (gc_want_accepts(want, chunks, d) &&
            gc_tree_grant(chunks->layout.domains[d].tree, share) == share)
            return true;
    return false;
}

int gc_reserve_unaligned(const struct gc_search *search)
{
    for (unsigned i = 0; i < search->site_count; i++) {
        const struct gc_site *site = &search->sites[i];

        if (!site->chunks)
            continue;
        if (is_chunk_size(search, site->chunks))
            return SLURM_ERROR;
        /* With a record for each GPU, the reservation holds certain GPUs and not just a count. */
        gc_nodegpus_itemize(site->gpus, site->chunks);
    }
    return gc_call_stock(search->call);
}
