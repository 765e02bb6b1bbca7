/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/chunk/tree.h"

#include <stdlib.h>
#include <sys/param.h>

static uint16_t most_room(const struct gc_tree *tree, unsigned size)
{
    unsigned unit = tree->prefers ? 1 : tree->size[0], most = 0, room = 0;

    for (unsigned first = 0; first < tree->positions; first += unit) {
        if (first % size == 0)
            room = 0;
        if (gc_tree_gpus_in(tree, first, unit) == unit)
            room += unit;
        most = MAX(most, room);
    }
    return (uint16_t)most;
}

struct gc_tree *gc_tree_create(const struct gc_settings *settings, unsigned devices)
{
    const struct gc_numbers *sizes = &settings->sizes, *order = &settings->order;
    unsigned positions = MAX(order->count, devices);
    struct gc_tree *tree = calloc(1, sizeof(*tree) + (positions + 1) * sizeof(uint16_t));

    if (!tree)
        return NULL;
    tree->positions = positions;
    tree->gpus = devices;
    tree->levels = sizes->count + (sizes->value[sizes->count - 1] != positions);
    /* A raised count could keep a job waiting for the sake of a chunk. */
    tree->round_up = settings->round_up && !settings->prefers;
    tree->prefers = settings->prefers;
    for (unsigned i = 0; i < positions; i++)
        tree->gpus_before[i + 1] =
            (uint16_t)(tree->gpus_before[i] + (!order->count || order->value[i] != GC_NO_GPU));
    for (unsigned level = 0; level < tree->levels; level++) {
        tree->size[level] = level < sizes->count ? sizes->value[level] : (uint16_t)positions;
        tree->room[level] = most_room(tree, tree->size[level]);
    }
    return tree;
}

unsigned gc_tree_sizes(const struct gc_tree *tree, uint16_t sizes[static GC_MAX_SIZES])
{
    unsigned count = 0;

    for (unsigned level = 0; level < tree->levels; level++)
        if (tree->room[level] == tree->size[level] && tree->size[level] < tree->gpus)
            sizes[count++] = tree->size[level];
    sizes[count++] = (uint16_t)tree->gpus;
    return count;
}

unsigned gc_tree_level(const struct gc_tree *tree, unsigned count)
{
    unsigned level = 0;

    while (level + 1 < tree->levels && (tree->room[level] < count || count == tree->gpus))
        level++;
    return level;
}

unsigned gc_tree_span(const struct gc_tree *tree, unsigned count)
{
    return tree->size[gc_tree_level(tree, count)];
}

unsigned gc_tree_grant(const struct gc_tree *tree, uint64_t asked)
{
    unsigned count = (unsigned)asked;

    if (asked < 1 || asked > tree->gpus)
        return 0;
    if (tree->prefers)
        return count;
    if (tree->round_up) {
        count = roundup(count, tree->size[0]);
        return count <= tree->room[tree->levels - 1] ? count : tree->gpus;
    }
    return count == tree->gpus || gc_tree_span(tree, count) == count ? count : 0;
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
    bool in_units = !tree->prefers && count < tree->gpus;

    if (!count || gc_tree_grant(tree, count) != count)
        return false;
    span = gc_tree_span(tree, count);
    chunk = gc_set_next(held, 0) / span;
    GC_SET_EACH (position, held)
        if (position >= tree->positions || !gc_tree_gpus_in(tree, position, 1) ||
            position / span != chunk || (in_units && !has_unit(tree, held, position)))
            return false;
    return true;
}
