/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The controller's file of what each node last reported. Format 1 is text:
 *
 *     slurm-gpu-chunk state 1
 *     <node> <value>             one line for each node
 *     end <checksum>             FNV-1a (64 bits, hexadecimal) of all the bytes above
 *
 * A value is a layout, GC_STORE_PLAIN or GC_STORE_HELD.
 */
#ifndef GC_COMMON_STORE_H
#define GC_COMMON_STORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "common/error.h"

#define GC_STORE_PLAIN "-" /* the node has no chunks */
#define GC_STORE_HELD "?"  /* its layout is not known, and it may have one */

enum {
    GC_STORE_MAX_BYTES = 256 << 20
};

typedef int gc_store_visit(const char *node, const char *value, void *arg, struct gc_error *err);

/* Calls `visit` for each node, but only if the text is whole. It cuts the text into strings. */
int gc_store_parse(char *text, size_t length, gc_store_visit *visit, void *arg,
                   struct gc_error *err);

/* The same for a file. A missing one has no nodes. */
int gc_store_load(const char *path, gc_store_visit *visit, void *arg, struct gc_error *err);

/* Whether the file is whole and holds a layout. */
bool gc_store_has_chunks(const char *path);

void gc_store_print_node(FILE *lines, const char *node, const char *value);

/* Writes a whole file around these nodes' lines. */
void gc_store_print(FILE *out, const char *lines, size_t length);

/* Replaces the file with one that holds these nodes' lines, or fails and leaves it as it was. */
int gc_store_save(const char *path, const char *lines, size_t length, struct gc_error *err);

#endif
