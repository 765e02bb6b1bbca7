/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/source.h"

#include <stdio.h>

#include "cli/cli.h"
#include "cli/numbering.h"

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

/* If no GPU answers the driver is at fault, and the list is still of use. */
static int drop_lost_gpus(struct gc_gpus *gpus, struct gc_error *err)
{
    unsigned sound[GC_MAX_DEVICES], count = 0;

    for (unsigned i = 0; i < gpus->count; i++)
        if (!gpus->gpu[i].fault)
            sound[count++] = i;
    if (!count)
        return 0;
    for (const struct gc_gpu *gpu = gpus->gpu; gpu < gpus->gpu + gpus->count; gpu++)
        if (gpu->fault)
            gc_notes_add(&gpus->notes, "%s is left out: it %s", gpu->file, gpu->fault);
    return gc_gpus_select(gpus, sound, count, err);
}

int gc_cli_source_read(struct gc_cli_source *source, struct gc_gpus *gpus)
{
    struct gc_error err;
    int rc;

    *gpus = (struct gc_gpus){0};
    if (gc_cli_resolve_input(&source->fake_gpus, &err) || gc_cli_resolve_input(&source->topo, &err))
        rc = -1;
    else if (source->fake_gpus)
        rc = gc_detect_fake(gpus, source->fake_gpus, &err);
    else if (source->topo)
        rc = gc_detect_topo(gpus, source->topo, &err);
    else
        rc = gc_numbering_detect(gpus, source->root, source->nodes, &source->autodetect, &err) ||
             drop_lost_gpus(gpus, &err);
    for (unsigned i = 0; i < gpus->notes.count; i++)
        fprintf(stderr, "gpu-chunk: warning: %s\n", gpus->notes.text[i]);
    return rc ? gc_cli_fail(&err) : GC_EXIT_OK;
}
