/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Loads one node's GRES by slurmd's own path, and reports what is wrong. */
#ifndef GC_CLI_INSPECT_H
#define GC_CLI_INSPECT_H

#include "cli/findings.h"
#include "cli/source.h"
#include "common/detect/merge.h"
#include "slurm/nodeconf.h"

struct gc_inspection {
    node_record_t *node;
    const struct gc_gresconf *file;     /* the node's lines */
    const struct gc_cli_source *source; /* of its GPUs; NULL for a node that is not this machine */
    bool lists_gpus;
    /* If not NULL, it is shown the GPUs once they are loaded, in a child process. */
    void (*visit)(const struct gc_merged *list, void *arg);
    void *arg;
};

/* Our gres plugin must be first on Slurm's PluginDir. */
void gc_inspect(struct gc_findings *findings, const struct gc_inspection *inspection);

#endif
