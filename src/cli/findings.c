/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/findings.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

void gc_find(struct gc_findings *findings, enum gc_verdict verdict, const char *format, ...)
{
    static const char *const labels[] = {"ok", "unknown", "warning", "fault"};
    char text[16384];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    /* It quotes files, whose bytes must not steer the terminal. */
    for (char *c = text; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = isspace((unsigned char)*c) ? ' ' : '?';
    findings->count[verdict]++;
    printf("%s: %s: %s\n", labels[verdict], findings->subject, text);
}
