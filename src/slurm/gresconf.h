/* SPDX-License-Identifier: GPL-2.0-or-later */
/* gres.conf with our keys in it, read by Slurm's own parser. */
#ifndef GC_SLURM_GRESCONF_H
#define GC_SLURM_GRESCONF_H

#include "common/chunk/layout.h"
#include "slurm/compat.h"

/* The values of one line as written; NULL where a key is absent. */
struct gc_line {
    char *nodes, *name, *type, *file, *count, *cores, *links, *flags, *autodetect;
    char *sizes, *order, *round, *mode;
    bool multiple_files;
    char *text; /* the start of the line, for messages */
};

/* In Slurm's order: the lines with no NodeName first. */
struct gc_gresconf {
    struct gc_line **lines;
    size_t count;
    char *autodetect; /* from a line of its own */
    char *path;
};

enum gc_line_choice {
    GC_LINES_ALL,
    GC_LINES_OF_NODE,   /* those that apply to the node named */
    GC_LINES_WITH_KEYS, /* those with one of our keys; much the fastest */
};

/*
 * Reads the gres.conf beside slurm.conf; a missing file has no lines. On a syntax error Slurm's
 * parser logs the place. Whatever the result, release `conf` with gc_gresconf_clear().
 */
int gc_gresconf_read(struct gc_gresconf *conf, enum gc_line_choice choice, const char *node,
                     struct gc_error *err);
/* The same for another file, unless `path` is NULL. */
int gc_gresconf_read_file(struct gc_gresconf *conf, const char *path, enum gc_line_choice choice,
                          const char *node, struct gc_error *err);
void gc_gresconf_clear(struct gc_gresconf *conf);

/* Makes the lines what Slurm sees of them. */
void gc_gresconf_drop_keys(struct gc_gresconf *conf);

/* The AutoDetect value in force, given the lines of one node; NULL if there is none. */
const char *gc_gresconf_autodetect(const struct gc_gresconf *conf);

/*
 * The File, or MultipleFiles, of each GPU in the order written; to xfree_array(). It stops soon
 * after GC_MAX_DEVICES.
 */
char **gc_gresconf_gpu_files(const struct gc_gresconf *conf, unsigned *count);

/* Whatever hides our keys from Slurm's parser defines this. While set, this thread sees them. */
void gpu_chunk_keys_show(bool show);

bool gc_line_has_keys(const struct gc_line *line);
bool gc_line_is_gpu(const struct gc_line *line);

#endif
