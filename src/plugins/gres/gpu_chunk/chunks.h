/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lays the chunk settings over the node's final list of GPUs. */
#ifndef GC_GRES_CHUNKS_H
#define GC_GRES_CHUNKS_H

#include "common/detect/merge.h"
#include "slurm/nodeconf.h"
#include "slurm/report.h"

/*
 * Fills in what to tell the controller, and takes the Links off chunked records. Fails where
 * slurmd must stop; a fault that only drains the node goes in the report. Where `merged` has the
 * devices, it warns of chunks that cut across their wiring.
 */
int gc_chunks_apply(gc_list_t *records, const struct gc_gresconf *file,
                    const struct gc_nodeconf *lines, const struct gc_merged *merged,
                    struct gc_report *report, struct gc_error *err);

#endif
