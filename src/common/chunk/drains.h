/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A node's drained GPUs, and the one text form in which they are saved and shown:
 *
 *     3;since=1767225600;reason=ECC%20errors[,5...]
 *
 * A reason is written with the escapes of a URL, so that the text is one word whatever it holds.
 */
#ifndef GC_COMMON_DRAINS_H
#define GC_COMMON_DRAINS_H

#include "common/chunk/layout.h"

/* What drains follow in a node's Comment or Extra, where they come before the layout. */
#define GC_DRAINS_LABEL "GresDrained="

enum {
    GC_MAX_REASON = 255 /* bytes */
};

struct gc_drain {
    unsigned index; /* on the node */
    int64_t since;  /* in seconds since the epoch */
    char reason[GC_MAX_REASON + 1];
};

/* {0} is empty. */
struct gc_drains {
    unsigned count;
    struct gc_drain *gpu; /* by rising index */
};

/* NULL if the GPU is in service. */
const struct gc_drain *gc_drains_find(const struct gc_drains *drains, unsigned index);

struct gc_set gc_drains_indexes(const struct gc_drains *drains);

/*
 * A GPU that is drained already keeps its time and takes the new reason. A reason is cut to fit,
 * and its control characters become spaces.
 */
int gc_drains_add(struct gc_drains *drains, unsigned index, int64_t since, const char *reason,
                  struct gc_error *err);
void gc_drains_remove(struct gc_drains *drains, const struct gc_set *indexes);
void gc_drains_clear(struct gc_drains *drains);

int gc_drains_copy(struct gc_drains *copy, const struct gc_drains *drains, struct gc_error *err);

/*
 * Fills `moved` with the same GPUs, by their indexes under a new layout. When a GPU is taken out or
 * put back, the others keep their positions, and one whose position is now empty is left out.
 * Returns false, with `moved` empty, if the layouts do not tell which GPU is which.
 */
bool gc_drains_renumber(struct gc_drains *moved, const struct gc_drains *drains,
                        const struct gc_layout *from, const struct gc_layout *to);

/* Reads up to a space or the end; NULL is no drains. It leaves `drains` empty when it fails. */
int gc_drains_parse(struct gc_drains *drains, const char *text, struct gc_error *err);

/* Returns the text to free(), or NULL without memory. */
char *gc_drains_format(const struct gc_drains *drains);

/* The drains in a Comment or Extra, or NULL if it is NULL, shows none or is an admin's. */
const char *gc_drains_unlabel(const char *text);

#endif
