/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/plugindir.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

bool gc_plugindir_has(const char *list, const char *dir)
{
    struct stat wanted, entry;
    char path[PATH_MAX];

    if (!list || stat(dir, &wanted))
        return false;
    while (*list) {
        size_t length = strcspn(list, ":");

        snprintf(path, sizeof(path), "%.*s", (int)length, list);
        if (!stat(path, &entry) && entry.st_dev == wanted.st_dev && entry.st_ino == wanted.st_ino)
            return true;
        list += length + (list[length] == ':');
    }
    return false;
}
