/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether the chunks in gres.conf could ever serve a waiting job. */
#ifndef GC_CLI_OUTLOOK_H
#define GC_CLI_OUTLOOK_H

#include "slurm/nodeconf.h"

/* From the worst to the best. */
enum gc_outlook {
    GC_JOB_HELD,
    GC_JOB_UNSURE,
    GC_JOB_RUNS, /* or if it does not, chunks are not the cause */
};

struct gc_cluster;

/* The controller's lists must outlive it. `lines` is by the index in Slurm's own table. */
struct gc_cluster *gc_cluster_create(const node_info_msg_t *nodes,
                                     const partition_info_msg_t *partitions,
                                     const struct gc_node_lines *lines);
void gc_cluster_destroy(struct gc_cluster *cluster);

/* Sets `cause`, to xfree(), unless the job runs. It is worded for several jobs. */
enum gc_outlook gc_outlook_of(const struct gc_cluster *cluster, const slurm_job_info_t *job,
                              char **cause);

#endif
