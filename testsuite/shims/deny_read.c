/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A preload that acts as a device cgroup does on KFD: a file whose path holds DENY_READ opens, but
 * reading it gives EPERM.
 */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
ssize_t read(int fd, void *buffer, size_t size)
{
    const char *denied = getenv("DENY_READ");
    char link[64], path[PATH_MAX] = "";

    snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
    if (denied && readlink(link, path, sizeof(path) - 1) > 0 && strstr(path, denied)) {
        errno = EPERM;
        return -1;
    }
    return syscall(SYS_read, fd, buffer, size);
}
