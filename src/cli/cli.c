/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cli.h"

#include <stdio.h>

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
