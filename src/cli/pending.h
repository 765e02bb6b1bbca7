/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why a job waits, in words or as JSON. */
#ifndef GC_CLI_PENDING_H
#define GC_CLI_PENDING_H

#include "cli/emit.h"
#include "cli/snapshot.h"

/*
 * Adds the answer to `json`, or prints it if that is NULL. It loads what else it needs into
 * `snapshot`, which is NULL if the user may not see the nodes.
 */
int gc_pending_explain(json_object *json, const slurm_job_info_t *job, struct gc_snapshot *snapshot,
                       struct gc_error *err);

#endif
