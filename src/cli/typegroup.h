/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writing gres.conf lines for detected GPUs. */
#ifndef GC_CLI_TYPEGROUP_H
#define GC_CLI_TYPEGROUP_H

#include "common/chunk/layout.h"
#include "common/wiring/suggest.h"

/* The detected GPUs that get one Type, in device order. */
struct gc_typegroup {
    char type[GC_MAX_TYPE_LENGTH + 1]; /* empty for none */
    unsigned count;
    const struct gc_gpu *member[GC_MAX_DEVICES];
};

/* Takes the lowest of the GPUs in `left`, and all others of its Type, out of that set. */
void gc_typegroup_take(struct gc_typegroup *group, const struct gc_gpus *gpus, struct gc_set *left);

/* Whether a file can stand in gres.conf and mean only itself. */
bool gc_typegroup_can_name(const char *file);

/* The number that a file's name ends in, or -1. */
long gc_typegroup_file_number(const char *file);

/* Prints the group's lines, each after `prefix`. */
void gc_typegroup_print(const struct gc_typegroup *group, const char *prefix,
                        const struct gc_suggestion *suggestion);

#endif
