/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Made-up nodes and requests for the tests of placement. */
#ifndef GC_TESTSUITE_NODES_H
#define GC_TESTSUITE_NODES_H

#include "common/place/offer.h"
#include "unit.h"

enum {
    UNIT_NOW = 1000000,
    UNIT_HOUR = 3600,
    UNIT_SOCKET_CORES = 8,
    UNIT_MEMORY = 16000,
};

/* Two sockets, with the first half of the GPUs on the first. It must not be moved. */
struct unit_node {
    struct gc_node_copy room;
    struct gc_layout layout;
    struct gc_holding holdings[GC_MAX_DEVICES + 256];
};

/* `order` and `round` may be NULL. With no `sizes` it has no chunks. */
struct gc_node *unit_node_open(struct unit_node *made, unsigned gpus, const char *sizes,
                               const char *order, const char *round);
void unit_node_close(struct unit_node *made);

/* Adds what a job holds, to end so many seconds from now. */
void unit_hold(struct gc_node *node, uint32_t job, uint32_t seconds, enum gc_resource resource,
               unsigned index, unsigned amount);

/* Gives each GPU that has a bit in `gpus` to a job of its own, numbered from 1 by its index. */
void unit_hold_gpus(struct gc_node *node, uint64_t gpus, uint32_t seconds);

/* Fills the node with up to `jobs` random ones, aligned or not, numbered from `*last_job` on. */
void unit_hold_random(struct gc_node *node, unsigned jobs, uint32_t *last_job, uint64_t *seed);

/* One task of `cpus` with `gpus` on each node, for an hour. */
struct gc_request unit_request(uint64_t gpus, unsigned cpus);

#endif
