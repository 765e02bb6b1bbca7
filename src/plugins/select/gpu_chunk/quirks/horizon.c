/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/quirks/horizon.h"

#include "plugins/select/gpu_chunk/locks.h"
#include "plugins/select/gpu_chunk/state/holdings.h"

struct selection {
    job_record_t **jobs;
    size_t count;
    time_t horizon;
    bitstr_t *nodes; /* NULL if jobs on other nodes matter too */
};

static void add(struct selection *selection, job_record_t *job)
{
    if (!(selection->count & (selection->count - 1)))
        xrealloc_nz(selection->jobs, 2 * MAX(selection->count, 1) * sizeof(*selection->jobs));
    selection->jobs[selection->count++] = job;
}

static int add_if_early(void *item, void *arg)
{
    job_record_t *job = item;
    struct selection *selection = arg;

    if (gc_job_holds_resources(job) && job->end_time <= selection->horizon)
        add(selection, job);
    return 0;
}

static int add_if_near(void *item, void *arg)
{
    job_record_t *job = item;
    struct selection *selection = arg;

    if (!selection->nodes || job->het_job_id || !job->node_bitmap ||
        bit_overlap_any(job->node_bitmap, selection->nodes))
        add(selection, job);
    return 0;
}

static void add_early_on_nodes(struct selection *selection, const struct gc_cluster *cluster)
{
    GC_EACH_BIT (i, selection->nodes) {
        const struct gc_node *node = &cluster->nodes[i].node;

        for (unsigned h = 0; h < node->holding_count; h++) {
            job_record_t *job = h && node->holdings[h].job == node->holdings[h - 1].job
                                    ? NULL
                                    : find_job_record(node->holdings[h].job);

            if (job)
                add_if_early(job, selection);
        }
    }
}

static int compare_jobs(const void *a, const void *b)
{
    uint32_t x = (*(job_record_t *const *)a)->job_id, y = (*(job_record_t *const *)b)->job_id;

    return (x > y) - (x < y);
}

static void list_jobs(gc_list_t *list, const struct gc_call *call, const struct gc_cluster *cluster,
                      time_t horizon)
{
    struct selection selection = {.horizon = horizon};

    /* A licence may be held on any node, and a whole block may be held from another of its nodes.
     */
    if (!call->job->license_list && cluster->switches.topology <= GC_TOPOLOGY_TREE)
        selection.nodes = call->nodes;
    if (selection.nodes)
        add_early_on_nodes(&selection, cluster);
    else
        list_for_each_ro(job_list, add_if_early, &selection);
    if (call->candidates)
        list_for_each_ro(call->candidates, add_if_near, &selection);
    if (selection.count)
        qsort(selection.jobs, selection.count, sizeof(*selection.jobs), compare_jobs);
    for (size_t i = 0; i < selection.count; i++)
        if (!i || selection.jobs[i] != selection.jobs[i - 1])
            list_append(list, selection.jobs[i]);
    xfree(selection.jobs);
}

int gc_cons_tres_until(const struct gc_call *call, struct gc_cluster *cluster, time_t horizon)
{
    gc_list_t *all_jobs = job_list;
    int rc;

    /* A reservation may be placed under the job read lock, while other threads walk job_list. */
    if (gc_call_is_reservation(call) || gc_compat_caches_job_list())
        return gc_call_cons_tres(call);
    GC_ASSERT_LOCKS(GC_HOLDS(JOB_LOCK, WRITE_LOCK));
    /* Some threads count job_list with no lock, which is why its stand-in is never freed. */
    if (!cluster->jobs_shown)
        cluster->jobs_shown = list_create(NULL);
    list_jobs(cluster->jobs_shown, call, cluster, horizon);
    job_list = cluster->jobs_shown;
    rc = gc_call_cons_tres(call);
    job_list = all_jobs;
    list_flush(cluster->jobs_shown);
    return rc;
}
