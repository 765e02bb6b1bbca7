/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * select/cons_tres. We are linked to Slurm's plugin of the same name, where Slurm finds every
 * entry point that is not defined here.
 */
#include "plugins/select/gpu_chunk/layouts/lifecycle.h"
#include "plugins/select/gpu_chunk/layouts/publish.h"
#include "plugins/select/gpu_chunk/locks.h"
#include "plugins/select/gpu_chunk/place/drained.h"
#include "plugins/select/gpu_chunk/place/stages.h"
#include "plugins/select/gpu_chunk/quirks/shares.h"

const uint32_t plugin_version = SLURM_VERSION_NUMBER;

int init(void);
int fini(void);
int select_p_node_init(void);
int select_p_reconfigure(void);
int select_p_select_nodeinfo_set_all(void);
int select_p_select_nodeinfo_set(job_record_t *job);
int select_p_job_fini(job_record_t *job);
int select_p_job_suspend(job_record_t *job, bool indefinitely);
int select_p_job_resume(job_record_t *job, bool indefinitely);
int select_p_job_resized(job_record_t *job, node_record_t *node);
int select_p_job_expand(job_record_t *from, job_record_t *to);
gc_job_test_function select_p_job_test;

/* For our job_submit plugin. NULL if the node has no chunks. It needs the node read lock. */
const struct gc_layout *gpu_chunk_layout_of(const node_record_t *node);

/* All that the plugin keeps between calls. */
static struct {
    struct {
        int (*init)(void);
        void (*fini)(void);
        int (*node_init)(void);
        int (*reconfigure)(void);
        int (*nodeinfo_set_all)(void);
        int (*nodeinfo_set)(job_record_t *);
        int (*job_fini)(job_record_t *);
        int (*job_suspend)(job_record_t *, bool);
        int (*job_resume)(job_record_t *, bool);
        int (*job_resized)(job_record_t *, node_record_t *);
        int (*job_expand)(job_record_t *, job_record_t *);
        gc_job_test_function *job_test;
    } cons_tres;
    struct gc_layouts layouts;
    struct gc_cluster cluster;
    struct gc_last_call last_call;
    bool is_configuring; /* Slurm's nodes and jobs may change with no word to us */
} plugin = {
    .layouts = GC_LAYOUTS_INITIALIZER(plugin.layouts),
    .cluster.table = &plugin.layouts.table,
};

static void *find_in_cons_tres(const char *name)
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
    plugin.cons_tres.init = find_in_cons_tres("init");
    plugin.cons_tres.fini = find_in_cons_tres("fini");
    plugin.cons_tres.node_init = find_in_cons_tres("select_p_node_init");
    plugin.cons_tres.reconfigure = find_in_cons_tres("select_p_reconfigure");
    plugin.cons_tres.nodeinfo_set_all = find_in_cons_tres("select_p_select_nodeinfo_set_all");
    plugin.cons_tres.nodeinfo_set = find_in_cons_tres("select_p_select_nodeinfo_set");
    plugin.cons_tres.job_fini = find_in_cons_tres("select_p_job_fini");
    plugin.cons_tres.job_suspend = find_in_cons_tres("select_p_job_suspend");
    plugin.cons_tres.job_resume = find_in_cons_tres("select_p_job_resume");
    plugin.cons_tres.job_resized = find_in_cons_tres("select_p_job_resized");
    plugin.cons_tres.job_expand = find_in_cons_tres("select_p_job_expand");
    plugin.cons_tres.job_test = find_in_cons_tres("select_p_job_test");
    return plugin.cons_tres.init();
}

int fini(void)
{
    gc_cluster_clear(&plugin.cluster);
    gc_lifecycle_stop(&plugin.layouts);
    plugin.cons_tres.fini();
    return SLURM_SUCCESS;
}

int select_p_node_init(void)
{
    plugin.is_configuring = true;
    gc_cluster_clear(&plugin.cluster);
    return plugin.cons_tres.node_init();
}

/* The controller calls this last when it starts or takes over, and whenever its nodes change. */
int select_p_reconfigure(void)
{
    struct gc_error err;
    int rc;

    gc_cluster_clear(&plugin.cluster);
    rc = plugin.cons_tres.reconfigure();
    if (gc_lifecycle_sync(&plugin.layouts, &err))
        fatal("gpu_chunk: %s", err.text);
    plugin.is_configuring = false;
    return rc;
}

const struct gc_layout *gpu_chunk_layout_of(const node_record_t *node)
{
    const struct gc_chunks *chunks = gc_table_get(&plugin.layouts.table, node)->chunks;

    GC_ASSERT_LOCKS(GC_HOLDS(NODE_LOCK, READ_LOCK));
    return chunks ? &chunks->layout : NULL;
}

int select_p_select_nodeinfo_set_all(void)
{
    gc_publish_missing(&plugin.layouts.table, &plugin.layouts.published);
    return plugin.cons_tres.nodeinfo_set_all();
}

/* Passes on what cons_tres has returned. */
static int follow_job(int rc, job_record_t *job, bool ended)
{
    GC_ASSERT_LOCKS(!plugin.cluster.nodes || GC_HOLDS(JOB_LOCK, WRITE_LOCK));
    gc_cluster_follow_job(&plugin.cluster, job, ended);
    return rc;
}

/* This is where cons_tres takes a job's resources. */
int select_p_select_nodeinfo_set(job_record_t *job)
{
    return follow_job(plugin.cons_tres.nodeinfo_set(job), job, false);
}

int select_p_job_fini(job_record_t *job)
{
    return follow_job(plugin.cons_tres.job_fini(job), job, true);
}

int select_p_job_suspend(job_record_t *job, bool indefinitely)
{
    return follow_job(plugin.cons_tres.job_suspend(job, indefinitely), job, false);
}

int select_p_job_resume(job_record_t *job, bool indefinitely)
{
    return follow_job(plugin.cons_tres.job_resume(job, indefinitely), job, false);
}

/* These two are rare, and Slurm goes on changing the job after them. */
int select_p_job_resized(job_record_t *job, node_record_t *node)
{
    gc_cluster_clear(&plugin.cluster);
    return plugin.cons_tres.job_resized(job, node);
}

int select_p_job_expand(job_record_t *from, job_record_t *to)
{
    gc_cluster_clear(&plugin.cluster);
    return plugin.cons_tres.job_expand(from, to);
}

int select_p_job_test(job_record_t *job, bitstr_t *nodes, uint32_t min_nodes, uint32_t max_nodes,
                      uint32_t req_nodes, uint16_t mode, gc_list_t *candidates, gc_list_t **victims,
                      GC_TEST_TAIL_PARAMS)
{
    struct gc_call call = {
        .cons_tres = plugin.cons_tres.job_test,
        .table = &plugin.layouts.table,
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

    if (!gc_lifecycle_is_live(&plugin.layouts))
        return gc_call_cons_tres(&call);
    /* Either keeps out every other job test, and every start or end of a job. */
    GC_ASSERT_LOCKS(GC_HOLDS(NODE_LOCK, WRITE_LOCK)
                        ? GC_HOLDS(JOB_LOCK, READ_LOCK)
                        : GC_HOLDS(NODE_LOCK, READ_LOCK) && GC_HOLDS(JOB_LOCK, WRITE_LOCK));
    call.heeds_drains = gc_drained_are_heeded(&plugin.last_call, &call);
    gc_shares_guard(&call);
    rc = gc_stages_run(&call, &plugin.cluster);
    if (plugin.is_configuring)
        gc_cluster_clear(&plugin.cluster);
    if (rc == SLURM_SUCCESS)
        rc = gc_shares_fix(&call);
    if (rc == SLURM_SUCCESS)
        rc = gc_drained_check(&call);
    gc_drained_follow_call(&plugin.last_call, &call, rc);
    return rc;
}
