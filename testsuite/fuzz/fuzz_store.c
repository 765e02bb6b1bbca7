/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The input is tried as a state file, and then as the lines of one with a good checksum. */
#include <stdlib.h>
#include <string.h>

#include "common/chunk/drains.h"
#include "common/chunk/store.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int visit(const struct gc_stored *stored, void *unused, struct gc_error *err)
{
    struct gc_layout layout;
    struct gc_drains drains;

    (void)unused;
    if (strchr(stored->node, '\n'))
        abort();
    gc_layout_parse(&layout, stored->value, err);
    gc_layout_clear(&layout);
    gc_drains_parse(&drains, stored->drains, err);
    gc_drains_clear(&drains);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = malloc(size + 1);
    struct gc_error err;
    size_t length;
    FILE *out;

    if (text)
        gc_store_parse(memcpy(text, data, size), size, visit, NULL, &err);
    free(text);
    out = open_memstream(&text, &length);
    if (!out)
        return 0;
    gc_store_print(out, (const char *)data, size);
    if (!fclose(out))
        gc_store_parse(text, length, visit, NULL, &err);
    free(text);
    return 0;
}
