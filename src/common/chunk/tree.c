/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/chunk/tree.h"

#include <stdlib.h>

/* These are expanded twice: for one word, where their loops vanish, and for any width. */
#define WORDWISE static inline __attribute__((always_inline))

static unsigned words_for(unsigned count)
{
    return (count + 63) / 64;
}

struct gc_tree *gc_tree_create(const struct gc_settings *settings, unsigned count)
{
    const struct gc_numbers *sizes = &settings->sizes;
    unsigned levels = sizes->count + (sizes->value[sizes->count - 1] != count);
    size_t words = words_for(count);
    struct gc_tree *tree = calloc(1, sizeof(*tree) + levels * words * sizeof(uint64_t));

    if (!tree)
        return NULL;
    tree->count = count;
    tree->levels = levels;
    tree->round_up = settings->round_up;
    for (unsigned level = 0; level < levels; level++) {
        tree->size[level] = level < sizes->count ? sizes->value[level] : (uint16_t)count;
        for (unsigned first = 0; first < count; first += tree->size[level])
            tree->starts[level * words + first / 64] |= UINT64_C(1) << (first % 64);
    }
    return tree;
}

static unsigned level_for(const struct gc_tree *tree, unsigned count)
{
    unsigned level = 0;

    while (tree->size[level] < count)
        level++;
    return level;
}

unsigned gc_tree_span(const struct gc_tree *tree, unsigned count)
{
    return tree->size[level_for(tree, count)];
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

/* Word `w` of the set moved down by `shift` positions. */
WORDWISE uint64_t moved_down(const uint64_t *set, unsigned words, unsigned w, unsigned shift)
{
    unsigned from = words == 1 ? 0 : w + shift / 64, bits = shift % 64;
    uint64_t low = from < words ? set[from] >> bits : 0;

    return from + 1 < words ? low | set[from + 1] << 1 << (63 - bits) : low;
}

/* Turns the starts of free runs of length `have` into those of free runs of length `want`. */
WORDWISE void lengthen_runs(uint64_t *runs, unsigned words, unsigned have, unsigned want)
{
    while (have < want) {
        unsigned shift = want - have < have ? want - have : have;

        for (unsigned w = 0; w < words; w++)
            runs[w] &= moved_down(runs, words, w, shift);
        have += shift;
    }
}

/*
 * The lowest of `candidates` outside the chunks of `size` that begin at `runs & starts`, or -1.
 * Those chunks, read as one long number, are (their starts << size) - their starts.
 */
WORDWISE int first_outside(const uint64_t *candidates, const uint64_t *runs, const uint64_t *starts,
                           unsigned words, unsigned size)
{
    unsigned skip = size / 64, bits = size % 64;
    bool borrow = false;

    for (unsigned w = 0; w < words; w++) {
        uint64_t begins = runs[w] & starts[w], ends = 0, outside;

        if (w >= skip)
            ends = (runs[w - skip] & starts[w - skip]) << bits;
        if (w > skip)
            ends |= (runs[w - skip - 1] & starts[w - skip - 1]) >> 1 >> (63 - bits);
        outside = candidates[w] & ~(ends - begins - borrow);
        if (outside)
            return (int)(w * 64) + __builtin_ctzll(outside);
        borrow = ends < begins || (borrow && ends == begins);
    }
    return -1;
}

WORDWISE bool pick_in(const struct gc_tree *tree, unsigned words, const uint64_t *free,
                      const uint64_t *wanted, unsigned level, struct gc_pick *pick)
{
    uint64_t candidates[GC_SET_WORDS], runs[GC_SET_WORDS], any = 0;
    unsigned have = 1;

    for (unsigned w = 0; w < words; w++) {
        candidates[w] = wanted[w];
        runs[w] = free[w];
    }
    lengthen_runs(candidates, words, 1, tree->size[level]);
    for (unsigned w = 0; w < words; w++)
        any |= candidates[w] &= tree->starts[level * words + w];
    if (!any)
        return false;

    for (; level + 1 < tree->levels; level++) {
        unsigned parent = tree->size[level + 1];
        int first;

        lengthen_runs(runs, words, have, parent);
        have = parent;
        first = first_outside(candidates, runs, &tree->starts[(level + 1) * words], words, parent);
        if (first >= 0) {
            *pick = (struct gc_pick){(unsigned)first, level};
            return true;
        }
    }
    /* The whole domain is free, so all candidates are equal. */
    for (unsigned w = words; w--;)
        if (candidates[w])
            *pick = (struct gc_pick){w * 64 + (unsigned)__builtin_ctzll(candidates[w]), level};
    return true;
}

bool gc_tree_pick(const struct gc_tree *tree, const struct gc_set *free,
                  const struct gc_set *wanted, unsigned count, struct gc_pick *pick)
{
    unsigned level = level_for(tree, count);

    if (tree->count <= 64)
        return pick_in(tree, 1, free->word, wanted->word, level, pick);
    return pick_in(tree, words_for(tree->count), free->word, wanted->word, level, pick);
}

static bool has_unit(const struct gc_tree *tree, const struct gc_set *set, unsigned position)
{
    unsigned unit = tree->size[0], first = position / unit * unit;

    for (unsigned i = first; i < first + unit; i++)
        if (!gc_set_has(set, i))
            return false;
    return true;
}

/* The first position of the fullest chunk with room for `count` in whole smallest chunks, or -1. */
static int fullest_with_room(const struct gc_tree *tree, const struct gc_set *wanted,
                             unsigned count)
{
    unsigned span = gc_tree_span(tree, count), unit = tree->size[0], least = span + 1;
    int best = -1;

    for (unsigned first = 0; first < tree->count; first += span) {
        unsigned room = 0;

        for (unsigned i = first; i < first + span; i += unit)
            room += has_unit(tree, wanted, i) ? unit : 0;
        if (room >= count && room < least) {
            least = room;
            best = (int)first;
        }
    }
    return best;
}

int gc_tree_take(const struct gc_tree *tree, const struct gc_set *free, const struct gc_set *wanted,
                 unsigned count, struct gc_set *taken)
{
    unsigned unit = tree->size[0];
    struct gc_pick pick;
    bool whole = gc_tree_pick(tree, free, wanted, count, &pick);

    if (!whole) {
        int first = count < gc_tree_span(tree, count) ? fullest_with_room(tree, wanted, count) : -1;

        if (first < 0)
            return -1;
        pick = (struct gc_pick){(unsigned)first, tree->levels};
    }
    *taken = (struct gc_set){0};
    for (unsigned first = pick.first; count; first += unit) {
        if (!whole && !has_unit(tree, wanted, first))
            continue;
        for (unsigned i = first; i < first + unit; i++)
            gc_set_add(taken, i);
        count -= unit;
    }
    return (int)pick.fit;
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
