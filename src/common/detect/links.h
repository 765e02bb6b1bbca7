/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A row of Links, as in 0,-1,2,0, where the -1 stands for the GPU itself. */
#ifndef GC_DETECT_LINKS_H
#define GC_DETECT_LINKS_H

#include "common/error.h"
#include "common/set.h"

/*
 * Returns the position of the -1 and fills in `counts`, with 0 past the end of the row. Fails
 * with the cause alone.
 */
int gc_links_parse(const char *row, uint16_t counts[static GC_MAX_DEVICES], struct gc_error *err);

#endif
