/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The first line is a layout, which must read back as it is written; the second is a Gres. */
#include <stdlib.h>
#include <string.h>

#include "common/chunk/layout.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void round_trip(const struct gc_layout *layout)
{
    char *once = gc_layout_format(layout, false), *twice;
    struct gc_layout again;
    struct gc_error err;

    if (!once || gc_layout_parse(&again, once, &err))
        abort();
    twice = gc_layout_format(&again, false);
    if (!twice || strcmp(once, twice) != 0)
        abort();
    gc_layout_clear(&again);
    free(once);
    free(twice);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size), *gres = text;
    struct gc_layout layout;
    struct gc_error err;

    if (text && !gc_layout_parse(&layout, strsep(&gres, "\n"), &err)) {
        round_trip(&layout);
        if (!gc_layout_place_by_gres(&layout, gres, &err) && !gc_layout_follows_gres(&layout, gres))
            abort();
        gc_layout_clear(&layout);
    }
    free(text);
    return 0;
}
