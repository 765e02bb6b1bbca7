/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cli.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/detect/text.h"

int gc_cli_fail(const struct gc_error *err)
{
    fprintf(stderr, "gpu-chunk: %s\n", err->text);
    return GC_EXIT_FAULT;
}

int gc_cli_misuse(const char *command, const char *problem)
{
    if (problem)
        fprintf(stderr, "%s: %s\n", command, problem);
    fprintf(stderr, "Try '%s --help'.\n", command);
    return GC_EXIT_USAGE;
}

int gc_cli_resolve_input(const char **path, struct gc_error *err)
{
    char block[BUFSIZ];
    size_t total = 0;
    ssize_t got = -1;
    int copy;

    if (!*path || strcmp(*path, "-") != 0)
        return 0;
    /* A pipe can be read only once. Whoever reads the copy reports one that is too large. */
    copy = memfd_create("stdin", 0);
    while (copy > STDIN_FILENO && total <= GC_MAX_WRITTEN_FILE &&
           (got = read(STDIN_FILENO, block, sizeof(block))) > 0 &&
           (got = write(copy, block, (size_t)got)) > 0)
        total += (size_t)got;
    if (got < 0 || dup2(copy, STDIN_FILENO) < 0)
        return gc_fail(err, "cannot read standard input: %m");
    close(copy);
    *path = "/dev/stdin";
    return 0;
}
