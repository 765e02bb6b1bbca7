/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading the small text files that describe GPUs. */
#ifndef GC_DETECT_TEXT_H
#define GC_DETECT_TEXT_H

#include <dirent.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/error.h"

enum {
    GC_MAX_DRIVER_FILE = 1024 * 1024,      /* one file of sysfs or procfs */
    GC_MAX_WRITTEN_FILE = 8 * 1024 * 1024, /* fake_gpus.conf or a saved matrix */
};

/* Returns the text to free(), or NULL with errno set: to EFBIG if it has over `limit` bytes. */
char *gc_text_read(const char *path, size_t limit, struct gc_error *err);

/* Formats a path. One that is too long becomes empty, which names no file. */
const char *gc_text_path(char path[static PATH_MAX], const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A walk over the lines of a text, which it cuts up. Start with {text}. */
struct gc_lines {
    char *rest;
    unsigned number; /* of the line last returned */
};

/* The next line that is not blank, trimmed and without a byte order mark; NULL at the end. */
char *gc_lines_next(struct gc_lines *lines);

/* Cuts the blanks off both ends. */
char *gc_text_trim(char *text);

/* Whether it is UTF-8 with no control characters, and so safe in JSON and on a terminal. */
bool gc_text_printable(const char *text);

/* Reads a text that is nothing but a decimal number of at most `limit`. */
bool gc_text_number(const char *text, uint64_t limit, uint64_t *value);

/* The entries of a directory in numeric order, without those that begin with a dot. */
struct gc_listing {
    unsigned count;
    struct dirent **entry;
};

/* A directory that cannot be read has no entries. */
struct gc_listing gc_listing_read(const char *path);
void gc_listing_clear(struct gc_listing *listing);

#endif
