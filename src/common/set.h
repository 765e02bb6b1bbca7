/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A set of devices or positions. It is a plain value: {0} is empty and assignment copies. */
#ifndef GC_COMMON_SET_H
#define GC_COMMON_SET_H

#include <stdbool.h>
#include <stdint.h>

enum {
    GC_MAX_DEVICES = 1024,
    GC_SET_WORDS = GC_MAX_DEVICES / 64,
};

struct gc_set {
    uint64_t word[GC_SET_WORDS];
};

static inline bool gc_set_has(const struct gc_set *set, unsigned member)
{
    return set->word[member / 64] >> (member % 64) & 1;
}

static inline void gc_set_add(struct gc_set *set, unsigned member)
{
    set->word[member / 64] |= UINT64_C(1) << (member % 64);
}

static inline void gc_set_remove(struct gc_set *set, unsigned member)
{
    set->word[member / 64] &= ~(UINT64_C(1) << (member % 64));
}

/* Makes it the set of 0 to `count` less 1. */
static inline void gc_set_fill(struct gc_set *set, unsigned count)
{
    *set = (struct gc_set){0};
    for (unsigned w = 0; w < count / 64; w++)
        set->word[w] = UINT64_MAX;
    if (count % 64)
        set->word[count / 64] = (UINT64_C(1) << (count % 64)) - 1;
}

static inline void gc_set_merge(struct gc_set *set, const struct gc_set *other)
{
    for (unsigned w = 0; w < GC_SET_WORDS; w++)
        set->word[w] |= other->word[w];
}

static inline void gc_set_keep(struct gc_set *set, const struct gc_set *other)
{
    for (unsigned w = 0; w < GC_SET_WORDS; w++)
        set->word[w] &= other->word[w];
}

static inline void gc_set_subtract(struct gc_set *set, const struct gc_set *other)
{
    for (unsigned w = 0; w < GC_SET_WORDS; w++)
        set->word[w] &= ~other->word[w];
}

static inline unsigned gc_set_count(const struct gc_set *set)
{
    unsigned count = 0;

    for (unsigned w = 0; w < GC_SET_WORDS; w++)
        if (set->word[w])
            count += (unsigned)__builtin_popcountll(set->word[w]);
    return count;
}

/* The lowest member that is at least `from`, or GC_MAX_DEVICES. */
static inline unsigned gc_set_next(const struct gc_set *set, unsigned from)
{
    for (; from < GC_MAX_DEVICES; from = (from | 63) + 1) {
        uint64_t rest = set->word[from / 64] >> (from % 64);

        if (rest)
            return from + (unsigned)__builtin_ctzll(rest);
    }
    return GC_MAX_DEVICES;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `member` is the name of the loop's variable. */
#define GC_SET_EACH(member, set)                                         \
    for (unsigned member = gc_set_next(set, 0); member < GC_MAX_DEVICES; \
         member = gc_set_next(set, member + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
