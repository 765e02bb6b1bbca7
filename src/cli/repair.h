/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lines of gres.conf that put a node back in service without the GPUs that it has lost. */
#ifndef GC_CLI_REPAIR_H
#define GC_CLI_REPAIR_H

#include "cli/findings.h"
#include "slurm/devices.h"

/*
 * These find nothing unless a chunked GPU is missing and others are left. The first goes by the
 * node's final list and its driver. The second is for a node whose slurmd would not get so far: it
 * goes by the order of gres.conf, and by which device files exist.
 */
void gc_repair_by_devices(struct gc_findings *findings, const node_record_t *node,
                          const struct gc_load *load, const struct gc_devices *devices);
void gc_repair_by_files(struct gc_findings *findings, const node_record_t *node,
                        const struct gc_load *load);

#endif
