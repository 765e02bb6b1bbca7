/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/search.h"

#include "plugins/select/gpu_chunk/layouts/lifecycle.h"
#include "plugins/select/gpu_chunk/reserved.h"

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
    const struct gc_table_entry *entry = gc_table_get(node);
    struct gc_site site = {
        .node = node,
        /* Slurm may place a reservation while it is still reading its configuration. */
        .gpus = gc_call_is_reservation(search->call) ? gc_nodegpus_of(node) : gc_table_gpus(node),
        .chunks = wants_chunked_type(&search->request, entry->chunks) ? entry->chunks : NULL,
        .trusted = gc_table_trusts(node, entry),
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

bool gc_search_open(struct gc_search *search, const struct gc_call *call)
{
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
    gc_reserved_read(search);
    gc_cores_open(&search->cores);
    return true;
}

void gc_search_close(struct gc_search *search)
{
    gc_cores_close(&search->cores);
    xfree(search->reserved);
    xfree(search->sites);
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
