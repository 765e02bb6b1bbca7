/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether slurm.conf lets our plugins enforce the keys. */
#ifndef GC_SLURM_SETUP_H
#define GC_SLURM_SETUP_H

#include <stdbool.h>

#include "common/error.h"

#define GC_GRES_PLUGIN "gres_gpu.so"
#define GC_SELECT_PLUGIN "select_cons_tres.so"
#define GC_KEYS_LIBRARY "libgpu_chunk_keys.so"

/* Our file in StateSaveLocation. */
#define GC_STATE_FILE "gpu_chunk_state"

/* `dir` holds our plugins. The message names the fix. */
int gc_setup_check(const char *dir, struct gc_error *err);

/* The same for one plugin: that Slurm would load the one in `dir`. */
int gc_setup_check_first(const char *dir, const char *plugin, struct gc_error *err);

/* The path at which Slurm finds a file on PluginDir, to xfree(); or NULL. */
char *gc_setup_find_plugin(const char *plugin);

/* The path of the state file, to xfree(). */
char *gc_setup_state_path(void);

/* For the controller: what shows that the cluster has chunks, or NULL if nothing does. */
const char *gc_setup_sign_of_chunks(void);

#endif
