/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A census as text, 80 columns wide. */
#ifndef GC_CLI_DRAW_H
#define GC_CLI_DRAW_H

#include "cli/census.h"

void gc_draw_census(const struct gc_census *census, bool colour);

#endif
