/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's bitmaps by the word. A call of bit_test() for each node of a cluster is too slow. */
#ifndef GC_SLURM_BITMAP_H
#define GC_SLURM_BITMAP_H

#include "slurm/compat.h"

/* Bits `64 * word` and on, the first as the lowest. Those past the end are 0. */
static inline uint64_t gc_bits_word(const bitstr_t *bits, unsigned word)
{
    bitoff_t left = bits ? gc_compat_bitmap_size(bits) - (bitoff_t)word * 64 : 0;

    if (left <= 0)
        return 0;
    return gc_compat_bitmap_word(bits, word) & (left < 64 ? (UINT64_C(1) << left) - 1 : UINT64_MAX);
}

static inline bool gc_bits_have(const bitstr_t *bits, unsigned bit)
{
    return gc_bits_word(bits, bit / 64) >> (bit % 64) & 1;
}

/* The first bit from `from` on that is set in both bitmaps, or -1. Either may be NULL, for none. */
static inline int gc_bits_next_common(const bitstr_t *a, const bitstr_t *b, int from)
{
    uint64_t mask = UINT64_MAX << (from % 64);

    for (unsigned word = (unsigned)from / 64; a && (bitoff_t)word * 64 < gc_compat_bitmap_size(a);
         word++, mask = UINT64_MAX) {
        uint64_t common = gc_bits_word(a, word) & gc_bits_word(b, word) & mask;

        if (common)
            return (int)word * 64 + __builtin_ctzll(common);
    }
    return -1;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `bit` is the name of the loop's variable. */
#define GC_EACH_COMMON_BIT(bit, a, b) \
    for (int bit = gc_bits_next_common(a, b, 0); bit >= 0; bit = gc_bits_next_common(a, b, bit + 1))
#define GC_EACH_BIT(bit, bits) GC_EACH_COMMON_BIT (bit, bits, bits)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
