/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a failing call hands its explanation to the plugin or command that prints it. */
#ifndef GC_COMMON_ERROR_H
#define GC_COMMON_ERROR_H

struct gc_error {
    char text[1024];
};

/* Sets the text, cut to fit, and returns -1. errno is kept, so "%m" works. */
int gc_fail(struct gc_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Puts "<context>: " in front of the text and returns -1. */
int gc_fail_in(struct gc_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
