/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's own readers: its plugins gpu/nvml, gpu/rsmi and the like. */
#ifndef GC_SLURM_GPUPLUGIN_H
#define GC_SLURM_GPUPLUGIN_H

#include "common/detect/reader.h"

/* Whether PluginDir has the plugin for this reader. */
bool gc_gpuplugin_installed(enum gc_reader reader);

/* Whether Slurm would find both that and its library, if it needs one. The library stays open. */
bool gc_gpuplugin_would_load(enum gc_reader reader, void **library);

/*
 * While a node's GRES load: whether Slurm has a reader at work, which it has only if it found both
 * the plugin and its library. `reader` is GC_READER_NONE for another vendor's.
 */
bool gc_gpuplugin_loaded(enum gc_reader *reader);

#endif
