/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists of CPUs or cores, such as 0-3,8. */
#ifndef GC_DETECT_CORES_H
#define GC_DETECT_CORES_H

#include <stdbool.h>

#include "common/error.h"

enum {
    GC_MAX_CPUS = 65535
};

/* A node's CPUs as Slurm has them. */
struct gc_shape {
    unsigned sockets, cores_per_socket;
    bool whole_sockets; /* detected Cores are to be widened to cover whole sockets */
};

/* One more than the highest number in the list, or -1 if it is not a list. */
int gc_cores_extent(const char *list);

/* Whether both are lists of the same numbers. NULL is the empty list. */
bool gc_cores_equal(const char *a, const char *b);

/* Fails, naming the numbers out of range, unless these are cores of the node. */
int gc_cores_check(const char *cores, const struct gc_shape *shape, struct gc_error *err);

/*
 * The same list, or the whole sockets that it touches if the shape calls for them. Returns the
 * text to free(), or NULL without memory.
 */
char *gc_cores_widen(const char *cores, const struct gc_shape *shape);

#endif
