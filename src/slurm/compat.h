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
#include "src/common/gpu.h"
#include "src/common/gres.h"
#endif

/* A program that loads the select plugin through Slurm's public library lacks these. */
#pragma weak node_record_count
#pragma weak node_record_table_ptr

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

/* Whether the controller drains a node whose GPUs have the Cores of part of a socket. */
#define GC_CORES_COVER_SOCKETS GC_SLURM_FROM(24, 11)

/* How this release's readers list and name GPUs: a struct gc_reader_rules. */
#define GC_READER_RULES                                                                         \
    {                                                                                           \
        .mig_in_place = !GC_SLURM_FROM(23, 2),                                                  \
        .mig_named_by_memory = SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(23, 2, 6),              \
        .rsmi_keeps_blanks = !GC_SLURM_FROM(24, 11), .mig_hides_empty = !GC_SLURM_FROM(24, 11), \
    }

/* Whether Slurm is content with the NVML that a driver installs, or needs its development link. */
#define GC_NVML_LIBRARY (GC_SLURM_FROM(24, 5) ? "libnvidia-ml.so.1" : "libnvidia-ml.so")

/* Later releases load their reader before they call gres/gpu; 22.05 waits for its first use. */
static inline void gc_compat_load_gpu_plugin(void)
{
#if !GC_SLURM_FROM(23, 2)
    gpu_plugin_init();
#endif
}

/*
 * The flags that Slurm gives a GPU that it detects and a MIG instance, the flag that asks for
 * UUIDs in a job's variables, and those that a detected GPU takes over from gres.conf.
 */
#ifdef GRES_CONF_AUTODETECT
#define GC_CONF_DETECTED GRES_CONF_AUTODETECT
#else
#define GC_CONF_DETECTED 0
#endif
#if GC_SLURM_FROM(26, 5)
#define GC_CONF_MIG (GRES_CONF_MIG | GRES_CONF_UUID)
#elif defined(GRES_CONF_MIG)
#define GC_CONF_MIG (GRES_CONF_MIG | GRES_CONF_GLOBAL_INDEX)
#elif defined(GRES_CONF_GLOBAL_INDEX)
#define GC_CONF_MIG GRES_CONF_GLOBAL_INDEX
#else
#define GC_CONF_MIG 0
#endif
#if GC_SLURM_FROM(26, 5)
#define GC_CONF_UUID GRES_CONF_UUID
#else
#define GC_CONF_UUID 0
#endif
#if GC_SLURM_FROM(25, 11)
#define GC_CONF_KEPT_IN_MERGE (GRES_CONF_EXPLICIT | GC_CONF_UUID)
#else
#define GC_CONF_KEPT_IN_MERGE 0
#endif

/* Appends a copy of `record`. */
static inline void gc_compat_add_record(gc_list_t *list, gres_slurmd_conf_t *record)
{
#if GC_SLURM_FROM(23, 2)
    add_gres_to_list(list, record);
#else
    add_gres_to_list(list, record->name, record->count, (int)record->cpu_cnt, record->cpus,
                     record->cpus_bitmap, record->file, record->type_name, record->links,
                     record->unique_id, record->config_flags);
#endif
}

/* The steps by which Slurm's gres/gpu turns records into devices, and sends those to slurmstepd. */
#if GC_SLURM_FROM(23, 2)
#define gc_compat_list_devices gres_node_config_load
#define gc_compat_pack_devices gres_send_stepd
#else
#define gc_compat_list_devices(records, config, devices) \
    common_node_config_load(records, "gpu", config, devices)
#define gc_compat_pack_devices common_send_stepd
#endif

/* In every release a bitmap is an array of words: a magic number, its size, and then its bits. */
static inline bitoff_t gc_compat_bitmap_size(const bitstr_t *bits)
{
    return bits[1];
}

static inline uint64_t gc_compat_bitmap_word(const bitstr_t *bits, unsigned word)
{
    uint64_t value = (uint64_t)bits[2 + word];

#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    /* There the first bit is the highest. */
    value = 0;
    for (unsigned i = 0; i < 64; i++)
        value |= ((uint64_t)bits[2 + word] >> (63 - i) & 1) << i;
#endif
    return value;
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
