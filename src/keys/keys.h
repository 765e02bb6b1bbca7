/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Between the preloaded library and the plugins. */
#ifndef GC_KEYS_KEYS_H
#define GC_KEYS_KEYS_H

#include "common/error.h"
#include "slurm/compat.h"

struct gc_layouts;
struct gc_stock_gres;

/* What stands in for our gres_p_node_config_load() in "gpu-chunk check". */
typedef int gc_dry_load(gc_list_t *records, node_config_load_t *config,
                        const struct gc_stock_gres *stock);

/* The gres plugin exports this as gpu_chunk_daemon_hooks. Its calls stop a daemon on a fault. */
struct gc_daemon_hooks {
    const char *build; /* GC_BUILD; stays first, so that any release can read it */
    void (*controller_starts)(const char *plugin_dir);
    void (*before_gres_load)(const char *plugin_dir, const char *node);
    void (*after_gres_load)(int rc);
    bool (*detects_alone)(const char *plugin_dir, const char *autodetect);
    void (*pack_report)(buf_t *buffer);
    void (*divert_load)(gc_dry_load *load);
};

#define GC_BUILD PACKAGE_VERSION " for Slurm " GC_SLURM_RELEASE

/* How the select plugin hears of what Slurm does not tell it. */
struct gc_controller_hooks {
    struct gc_layouts *layouts;
    /* The two halves of a registration. Slurm holds the node write lock throughout. */
    void (*unpack)(struct gc_layouts *layouts, buf_t *buffer, const char *node);
    /* Follows Slurm's validation, whose result is `rc`, and returns the one that counts. */
    int (*validated)(struct gc_layouts *layouts, const char *node, int rc, char **reason_down);
    /* A request of keys/drain.h, from a user who may update nodes. No lock is held. */
    int (*drain)(struct gc_layouts *layouts, const update_node_msg_t *request, uid_t uid,
                 struct gc_error *err);
};

/* This is NULL in a process without the preload. */
#ifdef GC_KEYS_LIBRARY_ITSELF
#define GC_KEYS_API
#else
#define GC_KEYS_API __attribute__((weak))
#endif

/* NULL ends the calls. */
GC_KEYS_API void gpu_chunk_keys_follow(const struct gc_controller_hooks *hooks);

/* Inside the library: whether this is a daemon that our plugins guard. Only then are keys hidden.
 */
bool gc_keys_guarding(void);

/* Inside the library: NULL unless this is a controller whose select plugin follows it. */
const struct gc_controller_hooks *gc_keys_controller_hooks(void);

/* Inside the library, in a guarded daemon: whether Slurm is to read this AutoDetect value as "off".
 */
bool gc_keys_turns_off(const char *autodetect);

#endif
