/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The network's topology in the plain values of placement. */
#ifndef GC_SELECT_SWITCHES_H
#define GC_SELECT_SWITCHES_H

#include "common/place/network.h"
#include "slurm/compat_ctld.h"

struct gc_switches {
    enum gc_topology topology;
    struct gc_network network;
    bool is_read;
};

void gc_switches_open(struct gc_switches *switches);
void gc_switches_close(struct gc_switches *switches);

/* NULL if only cons_tres can tell which nodes suit the topology. */
const struct gc_network *gc_switches_network(struct gc_switches *switches);

#endif
