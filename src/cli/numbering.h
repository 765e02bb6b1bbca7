/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists a machine's GPUs in the order that its slurmd gives them. */
#ifndef GC_CLI_NUMBERING_H
#define GC_CLI_NUMBERING_H

#include "common/detect/gpus.h"

/*
 * `root` stands for /, or is NULL. The settings are those of the first of `nodes`, or with NULL of
 * the node that is this machine. Sets `autodetect` to the value under which the order holds: the
 * node's own, "off" if it lists its GPUs with none, or NULL if the vendor's usual one will do.
 */
int gc_numbering_detect(struct gc_gpus *gpus, const char *root, const char *nodes,
                        const char **autodetect, struct gc_error *err);

#endif
