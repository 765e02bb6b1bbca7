/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * select/cons_tres. We are linked to Slurm's plugin of the same name, where Slurm finds every
 * entry point that is not defined here.
 */
#include "plugins/select/gpu_chunk/layouts/lifecycle.h"
#include "plugins/select/gpu_chunk/layouts/publish.h"
#include "plugins/select/gpu_chunk/quirks/shares.h"
#include "plugins/select/gpu_chunk/stages.h"
#include "plugins/select/gpu_chunk/tenants.h"

const uint32_t plugin_version = SLURM_VERSION_NUMBER;

int init(void);
int fini(void);
int select_p_reconfigure(void);
int select_p_select_nodeinfo_set_all(void);
int select_p_job_test(job_record_t *job, bitstr_t *nodes, uint32_t min_nodes, uint32_t max_nodes,
                      uint32_t req_nodes, uint16_t mode, gc_list_t *candidates, gc_list_t **victims,
                      GC_TEST_TAIL_PARAMS);

/* For our job_submit plugin. NULL if the node has no chunks. It needs the node read lock. */
const struct gc_layout *gpu_chunk_layout_of(const node_record_t *node);

static struct {
    int (*init)(void);
    void (*fini)(void);
    int (*reconfigure)(void);
    int (*nodeinfo_set_all)(void);
} stock;

static void *find_stock(const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);

    if (!function)
        fatal("gpu_chunk: Slurm's select/cons_tres lacks %s; install slurm-gpu-chunk built for "
              "this Slurm",
              name);
    return function;
}

int init(void)
{
    stock.init = find_stock("init");
    stock.fini = find_stock("fini");
    stock.reconfigure = find_stock("select_p_reconfigure");
    stock.nodeinfo_set_all = find_stock("select_p_select_nodeinfo_set_all");
    gc_call_set_stock(find_stock("select_p_job_test"));
    return stock.init();
}

int fini(void)
{
    gc_lifecycle_stop();
    stock.fini();
    return SLURM_SUCCESS;
}

/* The controller calls this last when it starts or takes over, and whenever its nodes change. */
int select_p_reconfigure(void)
{
    int rc = stock.reconfigure();
    struct gc_error err;

    if (gc_lifecycle_sync(&err))
        fatal("gpu_chunk: %s", err.text);
    return rc;
}

const struct gc_layout *gpu_chunk_layout_of(const node_record_t *node)
{
    const struct gc_chunks *chunks = gc_table_get(node)->chunks;

    return chunks ? &chunks->layout : NULL;
}

int select_p_select_nodeinfo_set_all(void)
{
    gc_publish_missing();
    return stock.nodeinfo_set_all();
}

int select_p_job_test(job_record_t *job, bitstr_t *nodes, uint32_t min_nodes, uint32_t max_nodes,
                      uint32_t req_nodes, uint16_t mode, gc_list_t *candidates, gc_list_t **victims,
                      GC_TEST_TAIL_PARAMS)
{
    const struct gc_call call = {
        .job = job,
        .nodes = nodes,
        .min_nodes = min_nodes,
        .max_nodes = max_nodes,
        .req_nodes = req_nodes,
        .mode = mode,
        .candidates = candidates,
        .victims = victims,
        .tail = {GC_TEST_TAIL_ARGS()},
    };
    int rc;

    gc_tenants_expire(&call);
    gc_shares_guard(&call);
    rc = gc_stages_run(&call);
    return rc == SLURM_SUCCESS ? gc_shares_mend(&call) : rc;
}
