/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs Slurm's own GRES code in a child process, since it exits on most faults. */
#ifndef GC_CLI_DRYRUN_H
#define GC_CLI_DRYRUN_H

#include "cli/findings.h"

typedef void gc_dryrun_work(struct gc_findings *findings, const void *arg);

/* What `work` finds, and what Slurm logs meanwhile, is added to `findings`. */
void gc_dryrun(struct gc_findings *findings, gc_dryrun_work *work, const void *arg);

/* In the child: reports what Slurm has logged so far. */
void gc_dryrun_report_log(struct gc_findings *findings);

#endif
