/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds each waiting job that the chunks in gres.conf could never serve. */
#ifndef GC_CLI_WAITING_H
#define GC_CLI_WAITING_H

#include "cli/findings.h"
#include "slurm/nodeconf.h"

/* `lines` has those of each node in Slurm's own table, by its index. */
void gc_waiting_check(struct gc_findings *findings, const node_info_msg_t *nodes,
                      const struct gc_node_lines *lines);

#endif
