/* SPDX-License-Identifier: GPL-2.0-or-later */
/* GPUs that are free while jobs wait for their node, since they form no chunk for any of those. */
#ifndef GC_CLI_STRANDED_H
#define GC_CLI_STRANDED_H

#include "cli/tally.h"

/* Returns a count for each of the tallies, to xfree(). It needs the partitions and the jobs. */
uint64_t *gc_stranded_count(const struct gc_snapshot *snapshot, const struct gc_tallies *tallies);

#endif
