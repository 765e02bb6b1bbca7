/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's private headers include the config.h of Slurm's build, which packages do not ship.
 * None of its macros moves a field of a struct that we use, so only these are needed.
 */
#ifndef GC_SLURM_SHIM_CONFIG_H
#define GC_SLURM_SHIM_CONFIG_H

#define SYSTEM_DIMENSIONS 1
#define HAVE___BUILTIN_BSWAP64 1
#define HAVE_STRLCPY 1

/* Slurm's assertion macros differ between its debug and release builds; we use neither. */
#ifndef NDEBUG
#define NDEBUG 1
#endif

#endif
