/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the subcommands of gpu-chunk have in common. */
#ifndef GC_CLI_CLI_H
#define GC_CLI_CLI_H

#include "common/error.h"

enum {
    GC_EXIT_OK = 0,
    GC_EXIT_FAULT = 1,
    GC_EXIT_USAGE = 2,
};

struct gc_command {
    const char *name;
    const char *summary;
    /* argv[0] is "gpu-chunk <name>", for getopt's messages. Returns the exit status. */
    int (*run)(int argc, char **argv);
};

/* Prints "gpu-chunk: <text>" on stderr and returns GC_EXIT_FAULT. */
int gc_cli_fail(const struct gc_error *err);

/* Prints the problem, if not NULL, and where to find help; returns GC_EXIT_USAGE. */
int gc_cli_misuse(const char *command, const char *problem);

/* If `*path`, which may be NULL, is "-", makes it a path that has standard input at each open. */
int gc_cli_resolve_input(const char **path, struct gc_error *err);

#endif
