/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What gpu-chunk check prints, one line each. */
#ifndef GC_CLI_FINDINGS_H
#define GC_CLI_FINDINGS_H

enum gc_verdict {
    GC_OK,
    GC_UNKNOWN, /* no fault that can be seen from this machine */
    GC_WARNING,
    GC_FAULT,
};

struct gc_findings {
    const char *subject; /* some nodes, or "install" */
    unsigned count[GC_FAULT + 1];
};

void gc_find(struct gc_findings *findings, enum gc_verdict verdict, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
