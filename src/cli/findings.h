/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What gpu-chunk check prints, one line each. */
#ifndef GC_CLI_FINDINGS_H
#define GC_CLI_FINDINGS_H

#include <stdio.h>

#include "common/error.h"

enum gc_verdict {
    GC_OK,
    GC_UNKNOWN, /* no fault that can be seen from this machine */
    GC_WARNING,
    GC_FAULT,
};

struct gc_findings {
    const char *subject; /* some nodes, or "install" */
    unsigned count[GC_FAULT + 1];
    FILE *kept; /* for --json; a file, since some are found in a child process */
};

void gc_find(struct gc_findings *findings, enum gc_verdict verdict, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Adds the subject's GPUs, a line for each. It may change `listing`. */
void gc_findings_list_gpus(struct gc_findings *findings, char *listing);

/* Adds lines for the subject's gres.conf. It may change `lines`. */
void gc_findings_add_lines(struct gc_findings *findings, char *lines);

/* After the first of these, nothing is printed until the second. */
int gc_findings_keep_for_json(struct gc_findings *findings, struct gc_error *err);
void gc_findings_print_json(struct gc_findings *findings);

#endif
