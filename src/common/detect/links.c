/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/detect/links.h"

#include <stdlib.h>
#include <string.h>

#include "common/detect/gpus.h"

int gc_links_parse(const char *row, uint16_t counts[static GC_MAX_DEVICES], struct gc_error *err)
{
    int rank = -1, selves = 0;

    memset(counts, 0, GC_MAX_DEVICES * sizeof(*counts));
    for (int i = 0; !i || *row++; i++) {
        char *end;
        long count = strtol(row, &end, 10);
        const char *next = end + strspn(end, " ");

        if (i == GC_MAX_DEVICES)
            return gc_fail(err, "the links have more entries than the limit of %d", GC_MAX_DEVICES);
        /* Slurm takes -2 for no link. */
        if (end == row || (*next && *next != ',') || count < -2 || count > GC_MAX_LINKS)
            return gc_fail(err, "entry %d of the links is not a number from -1 to %d", i + 1,
                           GC_MAX_LINKS);
        if (count == -1) {
            rank = i;
            selves++;
        }
        counts[i] = count > 0 ? (uint16_t)count : 0;
        row = next;
    }
    return selves == 1 ? rank : gc_fail(err, "the links need exactly one -1, for the GPU itself");
}
