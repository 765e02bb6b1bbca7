/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds each running slurmd that the keys would stop. */
#ifndef GC_CLI_SLURMDS_H
#define GC_CLI_SLURMDS_H

#include "cli/findings.h"
#include "slurm/compat.h"

/* Until gres.conf has keys, what would stop a slurmd is a warning. */
void gc_slurmds_check(struct gc_findings *findings, bool has_keys, const node_info_msg_t *nodes);

#endif
