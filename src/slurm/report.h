/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a chunked node puts in front of the GRES data of its registration. It opens with protocol
 * version 0, so a controller without our plugins cannot unpack it and drains the node, where it
 * would otherwise place jobs with no regard for chunks.
 */
#ifndef GC_SLURM_REPORT_H
#define GC_SLURM_REPORT_H

#include "slurm/compat.h"

/* New forms get new numbers. A controller drains a node that sends one that it does not know. */
enum gc_report_kind {
    GC_REPORT_NONE = 0,   /* the node has no chunks; nothing is sent */
    GC_REPORT_LAYOUT = 1, /* the text is a layout */
    GC_REPORT_FAULT = 2,  /* the text is the reason to drain the node */
};

struct gc_report {
    enum gc_report_kind kind;
    char *text; /* to xfree() */
};

void gc_report_pack(const struct gc_report *report, buf_t *buffer);

/* Takes the report, if there is one, off the buffer. One that is cut short becomes a fault. */
void gc_report_unpack(struct gc_report *report, buf_t *buffer);

#endif
