/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds an install that is half done. */
#ifndef GC_CLI_INSTALL_H
#define GC_CLI_INSTALL_H

#include <stdbool.h>

#include "cli/findings.h"

/* The PluginDir that has our plugins first, to xfree(). */
char *gc_install_plugindir(void);

/*
 * Until gres.conf has keys, what is missing is a warning. `node` is the one whose slurmd may be
 * running on this machine, or NULL.
 */
void gc_install_check(struct gc_findings *findings, bool has_keys, const char *node);

#endif
