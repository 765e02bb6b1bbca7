/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sizes of the nested, aligned chunks over the positions 0 to N-1 of one domain. */
#ifndef GC_COMMON_TREE_H
#define GC_COMMON_TREE_H

#include "common/chunk/settings.h"

struct gc_tree {
    unsigned count;  /* N */
    unsigned levels; /* the listed sizes, and N if it is not one of them */
    bool round_up;
    uint16_t size[GC_MAX_SIZES];
};

/* The settings must have passed gc_settings_fit(). NULL without memory; release with free(). */
struct gc_tree *gc_tree_create(const struct gc_settings *settings, unsigned count);

/* How many GPUs a job that asks for `asked` is given, or 0 if the domain refuses that count. */
unsigned gc_tree_grant(const struct gc_tree *tree, uint64_t asked);

/* The level, and the size, of the smallest chunk that holds `count`, which is from 1 to N. */
unsigned gc_tree_level(const struct gc_tree *tree, unsigned count);
unsigned gc_tree_span(const struct gc_tree *tree, unsigned count);

/* Whether a job may hold exactly these positions. */
bool gc_tree_allows(const struct gc_tree *tree, const struct gc_set *held);

#endif
