/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the keys in gres.conf would do to the cluster as it runs now. */
#ifndef GC_CLI_LIVE_H
#define GC_CLI_LIVE_H

#include "cli/findings.h"
#include "slurm/nodeconf.h"

/* `lines` has those of each node in Slurm's table, by its index. */
void gc_live_check(struct gc_findings *findings, bool has_keys, const struct gc_node_lines *lines);

#endif
