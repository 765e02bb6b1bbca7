/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What gpu-chunk check says of one node's GPUs once they are loaded. */
#ifndef GC_CLI_NODEREPORT_H
#define GC_CLI_NODEREPORT_H

#include "cli/findings.h"
#include "slurm/devices.h"

/* What slurmd would log. */
void gc_nodereport_notes(struct gc_findings *findings, const struct gc_devices *devices);

/* Where the list differs from what the drivers show, in ways that slurmd lets pass. */
void gc_nodereport_drivers(struct gc_findings *findings, const struct gc_devices *devices,
                           const struct gc_layout *layout);

/* For a node with no fault. `doubt` says why its GPUs are not known, or is NULL. */
void gc_nodereport_verdict(struct gc_findings *findings, const struct gc_layout *layout,
                           bool has_keys, const char *doubt);

/* A line for each GPU, to xfree(); NULL if there is none. */
char *gc_nodereport_listing(const struct gc_merged *list);

#endif
