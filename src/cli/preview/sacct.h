/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the saved output of sacct -P. */
#ifndef GC_CLI_PREVIEW_SACCT_H
#define GC_CLI_PREVIEW_SACCT_H

#include "cli/preview/jobs.h"

#define GC_SACCT_COMMAND               \
    "sacct -a -X -P -S now-30days -o " \
    "JobID,User,Partition,Submit,Eligible,Start,End,Timelimit,ReqTRES,AllocTRES"

/* "-" is standard input. */
int gc_sacct_read(struct gc_past *past, const char *path, struct gc_error *err);

#endif
