/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists of directories with colons between them, such as PluginDir. */
#ifndef GC_COMMON_PLUGINDIR_H
#define GC_COMMON_PLUGINDIR_H

#include <stdbool.h>

/* Whether an entry of `list`, which may be NULL, is `dir`, by any spelling or link. */
bool gc_plugindir_has(const char *list, const char *dir);

#endif
