/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chunked GPUs that the driver lacks, or that do not answer. */
#ifndef GC_SLURM_LOSTGPUS_H
#define GC_SLURM_LOSTGPUS_H

#include "slurm/devices.h"

/*
 * Follows gc_devices_pair(). Fails, with the reason to drain the node, if a chunked GPU is lost.
 * Slurm's readers move such a GPU to the end of the list; this puts it back, so that the steps of
 * running jobs still get the GPUs that those jobs hold.
 */
int gc_lostgpus_check(struct gc_devices *devices, const struct gc_load *load, struct gc_error *err);

#endif
