/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * For --gpus-per-socket with enforce-binding, cons_tres finds no cores on a node whose GPUs have
 * topology records and no Cores. A chunked node has such records where plain Slurm has none.
 */
#ifndef GC_SELECT_BINDING_H
#define GC_SELECT_BINDING_H

#include "plugins/select/gpu_chunk/call.h"

/* Whether that would befall a job for whole nodes, which loses nothing if it is not bound. */
bool gc_binding_is_in_the_way(const struct gc_call *call);

#endif
