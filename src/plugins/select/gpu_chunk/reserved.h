/* SPDX-License-Identifier: GPL-2.0-or-later */
/* GPUs in reservations: keeping jobs to them or from them, and reserving an odd count. */
#ifndef GC_SELECT_RESERVED_H
#define GC_SELECT_RESERVED_H

#include "plugins/select/gpu_chunk/search.h"

/* Fills in the search's reserved GPUs. */
void gc_reserved_read(struct gc_search *search);

/* Keeps in `allowed` only the site's GPUs that reservations leave to the job. */
void gc_reserved_heed(const struct gc_search *search, const struct gc_site *site,
                      struct gc_set *allowed);

/*
 * For a reservation that has found no chunks. It may hold any number of GPUs, but this fails for
 * one of a chunk's size, which must be a chunk.
 */
int gc_reserve_unaligned(const struct gc_search *search);

#endif
