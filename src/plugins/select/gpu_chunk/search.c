/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/search.h"

#include "plugins/select/gpu_chunk/lifecycle.h"

static bool wants_chunked_type(const struct gc_request *request, const struct gc_chunks *chunks)
{
    for (unsigned w = 0; chunks && w < request->count; w++)
        for (unsigned d = 0; d < chunks->layout.count; d++)
            if (gc_want_accepts(&request->wants[w], chunks, d))
                return true;
    return chunks && request->count == GC_MAX_WANTS;
}

/* Returns whether the node needs us. */
static bool add_site(struct gc_search *search, node_record_t *node)
{
    const struct gc_known *known = gc_roster_get(node);
    struct gc_site site = {
        .node = node,
        /* Slurm may place a reservation while it is still reading its configuration. */
        .gpus = gc_call_is_reservation(search->call) ? gc_nodegpus_of(node) : gc_roster_gpus(node),
        .chunks = wants_chunked_type(&search->request, known->chunks) ? known->chunks : NULL,
        .trusted = gc_roster_trusts(node, known),
    };

    if (!site.gpus || !site.gpus->gres_cnt_avail)
        return false;
    /* "scontrol update" can change a node's Gres under its layout. */
    if (site.chunks && site.chunks->extent > site.gpus->gres_cnt_avail) {
        site.chunks = NULL;
        site.trusted = false;
    }
    search->sites[search->site_count++] = site;
    return site.chunks || (!site.trusted && search->call->mode != SELECT_MODE_TEST_ONLY);
}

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

bool gc_search_open(struct gc_search *search, const struct gc_call *call)
{
    gc_list_t *reserved;
    bool needed = false;

    if (!gc_lifecycle_is_live() || !call->job->gres_list_req)
        return false;
    *search = (struct gc_search){.call = call, .now = time(NULL)};
    if (!gc_request_read(&search->request, call->job))
        return false;

    search->sites = xcalloc_nz((size_t)bit_set_count(call->nodes) + 1, sizeof(*search->sites));
    for (bitoff_t i = MAX(bit_ffs(call->nodes), 0), last = bit_fls(call->nodes); i <= last; i++)
        if (bit_test(call->nodes, i) && node_record_table_ptr[i])
            needed |= add_site(search, node_record_table_ptr[i]);
    if (!needed) {
        xfree(search->sites);
        return false;
    }
    reserved = gc_compat_reserved_gres(&call->tail, &search->inside_reserved);
    if (reserved)
        list_for_each_ro(reserved, add_reserved, search);
    gc_cores_open(&search->cores);
    return true;
}

void gc_search_close(struct gc_search *search)
{
    gc_cores_close(&search->cores);
    xfree(search->reserved);
    xfree(search->sites);
}

void gc_search_heed_reservations(const struct gc_search *search, const struct gc_site *site,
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

bool gc_search_requires(const struct gc_search *search, const struct gc_site *site)
{
    bitstr_t *required = search->call->job->details->req_node_bitmap;

    return required && bit_test(required, site->node->index);
}

void gc_search_explain(const struct gc_search *search, const struct gc_site *site,
                       const char *format, ...)
{
    char rule[256];
    va_list args;

    if (!gc_search_explains())
        return;
    va_start(args, format);
    vsnprintf(rule, sizeof(rule), format, args);
    va_end(args);
    info("SELECT_TYPE: gpu_chunk: JobId=%u cannot use node %s: %s", search->call->job->job_id,
         site->node->name, rule);
}
