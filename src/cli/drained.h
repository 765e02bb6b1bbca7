/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The drained GPUs that a node shows beside its layout. */
#ifndef GC_CLI_DRAINED_H
#define GC_CLI_DRAINED_H

#include "common/chunk/drains.h"
#include "slurm/compat_client.h"

/* Release `drains` with gc_drains_clear(). It is empty for a node that shows none. */
static inline int gc_drained_read(struct gc_drains *drains, const node_info_t *node,
                                  struct gc_error *err)
{
    const char *text = gc_drains_unlabel(node->comment);

    if (gc_drains_parse(drains, text ? text : gc_drains_unlabel(node->extra), err))
        return gc_fail_in(err, "node %s shows drained GPUs that cannot be read", node->name);
    return 0;
}

#endif
