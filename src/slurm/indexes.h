/* SPDX-License-Identifier: GPL-2.0-or-later */
/* GPU indexes as scontrol shows them, such as "0-3,8". */
#ifndef GC_SLURM_INDEXES_H
#define GC_SLURM_INDEXES_H

#include "common/error.h"
#include "common/set.h"

/* Adds them to `indexes`. It fails unless the text names at least one. */
int gc_indexes_parse(struct gc_set *indexes, const char *text, struct gc_error *err);

/* Returns the text, to xfree(). */
char *gc_indexes_format(const struct gc_set *indexes);

#endif
