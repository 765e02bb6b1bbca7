/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

int gc_fail(struct gc_error *err, const char *format, ...)
{
    int saved = errno;
    va_list args;

    va_start(args, format);
    vsnprintf(err->text, sizeof(err->text), format, args);
    va_end(args);
    errno = saved;
    return -1;
}

int gc_fail_in(struct gc_error *err, const char *format, ...)
{
    struct gc_error cause = *err;
    char context[sizeof(err->text) / 2];
    va_list args;

    va_start(args, format);
    vsnprintf(context, sizeof(context), format, args);
    va_end(args);
    return gc_fail(err, "%s: %s", context, cause.text);
}
