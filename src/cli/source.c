/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/source.h"

#include <stdio.h>

#include "cli/cli.h"

bool gc_cli_source_option(struct gc_cli_source *source, int option)
{
    if (option == GC_OPTION_ROOT)
        source->root = optarg;
    else if (option == GC_OPTION_FAKE_GPUS)
        source->fake_gpus = optarg;
    else if (option == GC_OPTION_TOPO)
        source->topo = optarg;
    else
        return false;
    return true;
}

const char *gc_cli_source_misuse(const struct gc_cli_source *source, int argc)
{
    if (!!source->root + !!source->fake_gpus + !!source->topo > 1)
        return "give only one source of GPUs";
    return optind < argc ? "it takes only options" : NULL;
}

int gc_cli_source_read(const struct gc_cli_source *source, struct gc_gpus *gpus)
{
    struct gc_error err;
    int rc;

    if (source->fake_gpus)
        rc = gc_detect_fake(gpus, source->fake_gpus, &err);
    else if (source->topo)
        rc = gc_detect_topo(gpus, source->topo, &err);
    else
        rc = gc_detect_machine(gpus, source->root, &err);
    for (unsigned i = 0; i < gpus->notes.count; i++)
        fprintf(stderr, "gpu-chunk: warning: %s\n", gpus->notes.text[i]);
    return rc ? gc_cli_fail(&err) : GC_EXIT_OK;
}
