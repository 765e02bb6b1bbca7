/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A node's chunked domains, and the one text form in which they travel, are saved and are shown:
 *
 *     gpu[:TYPE]:sizes=2/4;order=0/2/1/3[;round=up|;mode=prefer][;devices=3/4/5/6][,gpu...]
 *
 * An empty position is a "-" in the order, as in gres.conf.
 */
#ifndef GC_COMMON_LAYOUT_H
#define GC_COMMON_LAYOUT_H

#include <stddef.h>

#include "common/chunk/tree.h"

/* What a layout follows in a node's Comment or Extra. */
#define GC_LAYOUT_LABEL "GresChunks="

/* More than any valid text: 1024 domains of one device, each with a Type of the longest length. */
enum {
    GC_MAX_TYPE_LENGTH = 128,
    GC_MAX_LAYOUT_TEXT = 256 * 1024,
};

struct gc_domain {
    char *type; /* NULL for untyped GPUs */
    struct gc_tree *tree;
    unsigned listed; /* how many of the tree's sizes gres.conf lists */
    uint16_t *order; /* position -> device number in the domain, or GC_NO_GPU */
    uint16_t
        *devices; /* device number in the domain -> index on the node, rising; tree->gpus of them */
    uint16_t *at; /* position -> index on the node, or GC_NO_GPU */
};

struct gc_layout {
    unsigned count;
    struct gc_domain *domains;
};

/* Either may be NULL, for no Type. */
bool gc_same_type(const char *a, const char *b);

/* One GPU of a node, in the order in which slurmd lists them. */
struct gc_listed_gpu {
    const char *type;
    const struct gc_settings *settings; /* NULL if its line has no chunk keys */
};

enum gc_layout_result {
    GC_LAYOUT_OK,
    GC_LAYOUT_CONFLICT, /* gres.conf contradicts itself */
    GC_LAYOUT_MISFIT,   /* the settings do not suit the devices that the node has */
};

/* These two leave `layout` empty when they fail. Release it with gc_layout_clear(). */
enum gc_layout_result gc_layout_build(struct gc_layout *layout, const struct gc_listed_gpu *gpus,
                                      unsigned count, struct gc_error *err);
/* A domain with no "devices" is put after the highest index named before it. */
int gc_layout_parse(struct gc_layout *layout, const char *text, struct gc_error *err);
void gc_layout_clear(struct gc_layout *layout);

/* Returns the text to free(), or NULL without memory. The brief form leaves out "devices". */
char *gc_layout_format(const struct gc_layout *layout, bool brief);

/*
 * A node's Gres, such as "gpu:t4:3(S:0),gpu:a100:4", mostly tells where the devices of the brief
 * form are: each Type follows those before it. These test that, and put a parsed brief form there.
 */
bool gc_layout_follows_gres(const struct gc_layout *layout, const char *gres);
int gc_layout_place_by_gres(struct gc_layout *layout, const char *gres, struct gc_error *err);

/* The layout in a Comment or Extra, or NULL if it is NULL or an admin's. */
const char *gc_layout_unlabel(const char *text);

/* One more than the highest index on the node that the layout names. */
unsigned gc_layout_extent(const struct gc_layout *layout);

/* Translates indexes on the node to positions in the domain. */
void gc_domain_positions(const struct gc_domain *domain, const struct gc_set *indexes,
                         struct gc_set *positions);

#endif
