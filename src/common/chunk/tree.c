/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/chunk/tree.h"

#include <stdlib.h>

struct gc_tree *gc_tree_create(const struct gc_settings *settings, unsigned count)
{
    const struct gc_numbers *sizes = &settings->sizes;
    unsigned levels = sizes->count + (sizes->value[sizes->count - 1] != count);
    struct gc_tree *tree = calloc(1, sizeof(*tree));

    if (!tree)
        return NULL;
    tree->count = count;
    tree->levels = levels;
    tree->round_up = settings->round_up;
    for (unsigned level = 0; level < levels; level++)
        tree->size[level] = level < sizes->count ? sizes->value[level] : (uint16_t)count;
    return tree;
}

unsigned gc_tree_level(const struct gc_tree *tree, unsigned count)
{
    unsigned level = 0;

    while (tree->size[level] < count)
        level++;
    return level;
}

unsigned gc_tree_span(const struct gc_tree *tree, unsigned count)
{
    return tree->size[gc_tree_level(tree, count)];
}

unsigned gc_tree_grant(const struct gc_tree *tree, uint64_t asked)
{
    unsigned count = (unsigned)asked, unit = tree->size[0];

    if (asked < 1 || asked > tree->count)
        return 0;
    if (tree->round_up)
        return (count + unit - 1) / unit * unit;
    return gc_tree_span(tree, count) == count ? count : 0;
}

static bool has_unit(const struct gc_tree *tree, const struct gc_set *set, unsigned position)
{
    unsigned unit = tree->size[0], first = position / unit * unit;

    for (unsigned i = first; i < first + unit; i++)
        if (!gc_set_has(set, i))
            return false;
    return true;
}

bool gc_tree_allows(const struct gc_tree *tree, const struct gc_set *held)
{
    unsigned count = gc_set_count(held), span, chunk;

    if (!count || gc_tree_grant(tree, count) != count)
        return false;
    span = gc_tree_span(tree, count);
    chunk = gc_set_next(held, 0) / span;
    GC_SET_EACH (position, held)
        if (position >= tree->count || position / span != chunk || !has_unit(tree, held, position))
            return false;
    return true;
}
