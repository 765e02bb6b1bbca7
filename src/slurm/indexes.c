/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/indexes.h"

#include <ctype.h>

#include "slurm/compat.h"

/* Slurm's bit_unfmt() wraps large numbers around, and passes over what it cannot read. */
int gc_indexes_parse(struct gc_set *indexes, const char *text, struct gc_error *err)
{
    for (const char *next = text; isdigit((unsigned char)*next);) {
        char *end;
        unsigned long first = strtoul(next, &end, 10), last = first;

        if (*end == '-' && isdigit((unsigned char)end[1]))
            last = strtoul(end + 1, &end, 10);
        if (last < first || last >= GC_MAX_DEVICES || (*end && *end != ','))
            break;
        while (first <= last)
            gc_set_add(indexes, (unsigned)first++);
        if (!*end)
            return 0;
        next = end + 1;
    }
    return gc_fail(err, "'%s' is not a list of GPU indexes from 0 to %d, such as 3 or 2-3,6", text,
                   GC_MAX_DEVICES - 1);
}

char *gc_indexes_format(const struct gc_set *indexes)
{
    bitstr_t *bits = bit_alloc(GC_MAX_DEVICES);
    char *text;

    GC_SET_EACH (index, indexes)
        bit_set(bits, index);
    text = bit_fmt_full(bits);
    FREE_NULL_BITMAP(bits);
    return text;
}
