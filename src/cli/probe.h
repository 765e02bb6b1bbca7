/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asks running slurmd whether they have the preload; see keys/answer.h. */
#ifndef GC_CLI_PROBE_H
#define GC_CLI_PROBE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct gc_probe {
    char *host;
    uint16_t port;

    bool replied;
    bool preloaded;
    /* Whether its PluginDir has our directory. Only a slurmd with the preload tells. */
    bool plugindir_at_start, plugindir_now;
};

/* Asks each host and port, many at a time, and fills in the rest. */
void gc_probe_all(struct gc_probe *probes, size_t count);

#endif
