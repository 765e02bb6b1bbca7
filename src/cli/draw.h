/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A snapshot as text, 80 columns wide. */
#ifndef GC_CLI_DRAW_H
#define GC_CLI_DRAW_H

#include "cli/snapshot.h"

void gc_draw_snapshot(const struct gc_snapshot *snapshot, bool colour);

#endif
