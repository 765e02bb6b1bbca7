/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A snapshot in Prometheus's text format. */
#ifndef GC_CLI_METRICS_H
#define GC_CLI_METRICS_H

#include "cli/snapshot.h"

/*
 * The snapshot must have the partitions. `partitions` lists those to count in, or is NULL for all.
 * Without the jobs, the metrics that need them are left out.
 */
void gc_metrics_print(const struct gc_snapshot *snapshot, const char *partitions);

#endif
