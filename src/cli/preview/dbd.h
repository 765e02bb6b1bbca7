/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the cluster's recent jobs from slurmdbd. */
#ifndef GC_CLI_PREVIEW_DBD_H
#define GC_CLI_PREVIEW_DBD_H

#include "cli/preview/jobs.h"

/* Those of the last 30 days that the user may see. It follows gc_client_open(). */
int gc_dbd_read(struct gc_past *past, struct gc_error *err);

#endif
