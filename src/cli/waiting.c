/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/waiting.h"

#include "cli/client.h"
#include "cli/outlook.h"

/* The jobs of which the same is said. */
struct group {
    enum gc_outlook outlook;
    char *cause;
    char *ids, *ids_end;
};

/* `groups` has room for every job, and ends at the first with no cause. */
static void sort_job(struct group *groups, const struct gc_cluster *cluster,
                     const slurm_job_info_t *job)
{
    char *cause;
    enum gc_outlook outlook = gc_outlook_of(cluster, job, &cause);
    struct group *group = groups;

    if (outlook != GC_JOB_RUNS) {
        while (group->cause && strcmp(group->cause, cause) != 0)
            group++;
        if (!group->cause)
            *group = (struct group){.outlook = outlook, .cause = xstrdup(cause)};
        xstrfmtcatat(group->ids, &group->ids_end, "%s%u", group->ids ? "," : "jobs ",
                     gc_compat_job_id(job));
    }
    xfree(cause);
}

static void check_jobs(struct gc_findings *findings, const struct gc_cluster *cluster,
                       const job_info_msg_t *jobs)
{
    struct group *groups = xcalloc(jobs->record_count + 1, sizeof(*groups));

    for (uint32_t i = 0; i < jobs->record_count; i++) {
        const slurm_job_info_t *job = &jobs->job_array[i];

        if (IS_JOB_PENDING(job) && job->state_reason != FAIL_BAD_CONSTRAINTS)
            sort_job(groups, cluster, job);
    }
    if (gc_client_may_miss_jobs())
        gc_find(findings, GC_UNKNOWN, "PrivateData may hide other users' jobs; run this as root");
    else if (!groups->cause)
        gc_find(findings, GC_OK, "the chunks would hold no waiting job");
    for (struct group *group = groups; group->cause; group++) {
        findings->subject = group->ids;
        if (group->outlook == GC_JOB_HELD)
            gc_find(findings, GC_WARNING, "would be held as BadConstraints: %s", group->cause);
        else
            gc_find(findings, GC_UNKNOWN, "may be held as BadConstraints: %s", group->cause);
        findings->subject = NULL;
        xfree(group->ids);
        xfree(group->cause);
    }
    xfree(groups);
}

void gc_waiting_check(struct gc_findings *findings, const node_info_msg_t *nodes,
                      const struct gc_node_lines *lines)
{
    partition_info_msg_t *partitions = NULL;
    job_info_msg_t *jobs = NULL;

    findings->subject = "jobs";
    if (slurm_load_partitions(0, &partitions, SHOW_ALL | SHOW_LOCAL) ||
        slurm_load_jobs(0, &jobs, SHOW_ALL | SHOW_LOCAL)) {
        gc_find(findings, GC_UNKNOWN, "cannot list the waiting jobs: %s", slurm_strerror(errno));
    } else {
        struct gc_cluster *cluster = gc_cluster_create(nodes, partitions, lines);

        check_jobs(findings, cluster, jobs);
        gc_cluster_destroy(cluster);
    }
    slurm_free_job_info_msg(jobs);
    slurm_free_partition_info_msg(partitions);
}
