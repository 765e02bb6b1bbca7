/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The first line is ChunkSizes, the second ChunkOrder. Whatever is accepted must give chunks. */
#include <stdlib.h>
#include <string.h>

#include "common/chunk/tree.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use(const struct gc_settings *settings, unsigned count)
{
    struct gc_tree *tree = gc_tree_create(settings, count);
    uint16_t sizes[GC_MAX_SIZES];

    for (unsigned i = tree ? gc_tree_sizes(tree, sizes) : 0; i--;) {
        unsigned span = gc_tree_span(tree, sizes[i]), first = 0;
        struct gc_set chunk = {0};

        if (!span)
            abort();
        while (gc_tree_gpus_in(tree, first, span) < sizes[i])
            first += span;
        for (unsigned position = first; position < first + span; position++)
            if (gc_tree_gpus_in(tree, position, 1))
                gc_set_add(&chunk, position);
        if (tree->positions % span || !gc_tree_allows(tree, &chunk))
            abort();
    }
    free(tree);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size), *rest = text;
    const char *sizes = strsep(&rest, "\n"), *order = strsep(&rest, "\n");
    struct gc_settings settings;
    struct gc_error err;

    if (sizes && !gc_settings_parse(&settings, sizes, order, rest, ',', &err))
        for (unsigned count = 4; count <= GC_MAX_DEVICES; count *= 16)
            if (!gc_settings_fit(&settings, count, &err))
                use(&settings, count);
    free(text);
    return 0;
}
