/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lays the chunk settings over the node's final list of GPUs. */
#ifndef GC_GRES_CHUNKS_H
#define GC_GRES_CHUNKS_H

#include "slurm/nodeconf.h"
#include "slurm/report.h"

/*
 * Fills in what to tell the controller, and takes the Links off chunked records. Fails where
 * slurmd must stop; a fault that only drains the node goes in the report.
 */
int gc_chunks_apply(gc_list_t *records, const struct gc_gresconf *file,
                    const struct gc_nodeconf *lines, struct gc_report *report,
                    struct gc_error *err);

#endif
