/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has Slurm itself load and judge a node's GRES, for the faults that do not concern chunks. */
#ifndef GC_CLI_REHEARSE_H
#define GC_CLI_REHEARSE_H

#include "cli/findings.h"
#include "slurm/compat_client.h"

/* With `detects`, the count of GPUs is left for our own merge to judge. */
void gc_rehearse(struct gc_findings *findings, node_record_t *node, bool detects);

#endif
