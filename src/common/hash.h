/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A quick hash for telling things apart in memory. It is never saved. */
#ifndef GC_HASH_H
#define GC_HASH_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t gc_hash(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static inline uint64_t gc_hash_bytes(uint64_t hash, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = gc_hash(hash, ((const unsigned char *)bytes)[i]);
    return hash;
}

#endif
