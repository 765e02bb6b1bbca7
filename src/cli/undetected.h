/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Device files for the GPUs that only detection on another machine can name. */
#ifndef GC_CLI_UNDETECTED_H
#define GC_CLI_UNDETECTED_H

#include "slurm/devices.h"

/* What a made-up file begins with. */
#define GC_UNDETECTED_FILE "undetected"

/*
 * Gives each GPU that has no File the one that detection would find on a sound node: the next of
 * those in gres.conf that Slurm's merge passed over, or else a made-up one. Returns false if the
 * files could as well go to other Types, so that the layout is a guess.
 */
bool gc_undetected_assume(const struct gc_load *load);

#endif
