/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the impact of chunks, for people or as JSON. */
#ifndef GC_CLI_PREVIEW_REPORT_H
#define GC_CLI_PREVIEW_REPORT_H

#include "cli/preview/impact.h"

void gc_impact_print(const struct gc_impact *impact, const struct gc_proposed_nodes *nodes);
void gc_impact_print_json(const struct gc_impact *impact, const struct gc_proposed_nodes *nodes);

#endif
