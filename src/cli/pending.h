/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why a job waits, in words or as JSON. */
#ifndef GC_CLI_PENDING_H
#define GC_CLI_PENDING_H

#include "cli/client.h"
#include "cli/emit.h"

/* Adds the answer to `json`. If that is NULL it prints it, starting with the end of a line. */
int gc_pending_explain(json_object *json, const slurm_job_info_t *job, struct gc_error *err);

#endif
