/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's private headers, and every difference between its releases. No other file tests the
 * release. What only the controller needs is in compat_ctld.h.
 */
#ifndef GC_SLURM_COMPAT_H
#define GC_SLURM_COMPAT_H

#include "config.h"
#include "project.h"

#include <dlfcn.h>
#include <limits.h>

#include "slurm/slurm.h"

#define GC_SLURM_FROM(major, minor) (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(major, minor, 0))

#include "src/common/bitstring.h"
#include "src/common/hostlist.h"
#include "src/common/list.h"
#include "src/common/log.h"
#include "src/common/node_conf.h"
#include "src/common/pack.h"
#include "src/common/parse_config.h"
#include "src/common/plugin.h"
#include "src/common/read_config.h"
#include "src/common/run_in_daemon.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"

#if GC_SLURM_FROM(23, 2)
#include "src/interfaces/gres.h"
#else
#include "src/common/gres.h"
#endif

/* Slurm renamed its own typedefs for these. */
typedef struct xlist gc_list_t;
typedef struct hostlist gc_hostlist_t;

/* The parameters of gres_node_config_validate(), to pass on, and the node's name among them. */
#if GC_SLURM_FROM(25, 11)
#define GC_VALIDATE_NODE_PARAMS node_record_t *node
#define GC_VALIDATE_NODE_ARGS node
#define GC_VALIDATE_NODE_NAME node->name
#else
#define GC_VALIDATE_NODE_PARAMS char *name, char *config, char **new_config, gc_list_t **gres
#define GC_VALIDATE_NODE_ARGS name, config, new_config, gres
#define GC_VALIDATE_NODE_NAME name
#endif

static inline int gc_compat_parse_file(s_p_hashtbl_t *table, char *path)
{
#if GC_SLURM_FROM(23, 2) && !GC_SLURM_FROM(23, 11)
    return s_p_parse_file(table, NULL, path, false, NULL, false);
#else
    return s_p_parse_file(table, NULL, path, 0, NULL);
#endif
}

/*
 * Whether the running Slurm would load this plugin. Up to 23.02 plugin_peek() has a fourth
 * parameter. This is how a mismatch is found, so the call must suit any release.
 */
static inline bool gc_compat_plugin_matches(const char *path)
{
    int (*peek)(const char *, char *, size_t, void *) = dlsym(RTLD_DEFAULT, "plugin_peek");

    return peek && peek(path, NULL, 0, NULL) == 0;
}

#endif
