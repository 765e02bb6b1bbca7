/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The input is tried as a state file, and then as the lines of one with a good checksum. */
#include <stdlib.h>
#include <string.h>

#include "common/chunk/layout.h"
#include "common/chunk/store.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int visit(const char *node, const char *value, void *unused, struct gc_error *err)
{
    struct gc_layout layout;

    (void)unused;
    if (strchr(node, '\n'))
        abort();
    gc_layout_parse(&layout, value, err);
    gc_layout_clear(&layout);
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
