/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The controller's file of what each node last reported, and of drained GPUs. Format 2 is text:
 *
 *     slurm-gpu-chunk state 2
 *     <node> <value>[ <drains> <numbering>]    one line for each node
 *     end <checksum>                           FNV-1a (64 bits, hexadecimal) of all the bytes above
 *
 * Format 1 has no drains and no GC_STORE_UNSEEN, and is otherwise the same.
 */
#ifndef GC_COMMON_STORE_H
#define GC_COMMON_STORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "common/error.h"

#define GC_STORE_PLAIN "-"  /* the node has no chunks */
#define GC_STORE_HELD "?"   /* its layout is not known, and it may have one */
#define GC_STORE_UNSEEN "*" /* it has never registered */

enum {
    GC_STORE_MAX_BYTES = 256 << 20
};

struct gc_stored {
    const char *node;
    const char *value;     /* a layout, or one of the three above */
    const char *drains;    /* or NULL */
    const char *numbering; /* with drains: the layout that their indexes are of, or GC_STORE_HELD */
};

typedef int gc_store_visit(const struct gc_stored *stored, void *arg, struct gc_error *err);

/* Calls `visit` for each node, but only if the text is whole. It cuts the text into strings. */
int gc_store_parse(char *text, size_t length, gc_store_visit *visit, void *arg,
                   struct gc_error *err);

/* The same for a file. A missing one has no nodes. */
int gc_store_load(const char *path, gc_store_visit *visit, void *arg, struct gc_error *err);

/* Whether the file is whole and holds a layout. */
bool gc_store_has_chunks(const char *path);

void gc_store_print_node(FILE *lines, const struct gc_stored *stored);

/* Writes a whole file around these nodes' lines. */
void gc_store_print(FILE *out, const char *lines, size_t length);

/* Replaces the file with one that holds these nodes' lines, or fails and leaves it as it was. */
int gc_store_save(const char *path, const char *lines, size_t length, struct gc_error *err);

#endif
