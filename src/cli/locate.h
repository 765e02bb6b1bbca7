/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From the UUID or PCI address of one of this machine's GPUs to the index that slurmd gives it. */
#ifndef GC_CLI_LOCATE_H
#define GC_CLI_LOCATE_H

#include "common/error.h"
#include "common/set.h"

/*
 * `name` is the node. `gpus` has UUIDs, PCI addresses and indexes, with commas between them. An
 * address stands for all partitions or MIG instances of its card. It follows gc_client_open(), and
 * may be called once.
 */
int gc_locate_gpus(struct gc_set *indexes, const char *name, const char *gpus,
                   struct gc_error *err);

#endif
