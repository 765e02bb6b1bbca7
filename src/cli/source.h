/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that say where a command gets its GPUs from. */
#ifndef GC_CLI_SOURCE_H
#define GC_CLI_SOURCE_H

#include <getopt.h>

#include "common/detect/detect.h"

/* Past every short option. */
enum {
    GC_OPTION_ROOT = 0x100,
    GC_OPTION_FAKE_GPUS,
    GC_OPTION_TOPO,
};

/* Entries for a getopt_long() table, and their lines of --help. */
#define GC_SOURCE_OPTION(name, code)        \
    {                                       \
        name, required_argument, NULL, code \
    }
#define GC_SOURCE_OPTIONS \
    GC_SOURCE_OPTION("root", GC_OPTION_ROOT), GC_SOURCE_OPTION("fake-gpus", GC_OPTION_FAKE_GPUS)
#define GC_TOPO_OPTION GC_SOURCE_OPTION("topo", GC_OPTION_TOPO)

#define GC_SOURCE_HELP                                                            \
    "      --root DIR        read sys/ and proc/ under DIR, not this machine's\n" \
    "      --fake-gpus FILE  take the GPUs from a fake_gpus.conf; - is standard input\n"
#define GC_TOPO_HELP "      --topo FILE       take them from saved output of 'nvidia-smi topo -m'\n"

/* NULL where an option is not given. */
struct gc_cli_source {
    const char *root, *fake_gpus, *topo;
    const char *nodes;      /* whose GPUs they are, if not those of the node that is this machine */
    const char *autodetect; /* set by gc_cli_source_read(); see gc_numbering_detect() */
};

/* Takes a result of getopt_long(), and says whether it was one of these options. */
bool gc_cli_source_option(struct gc_cli_source *source, int option);

/* What is wrong with the command line once getopt_long() is through it, or NULL. */
const char *gc_cli_source_misuse(const struct gc_cli_source *source, int argc);

/*
 * Lists the GPUs of every vendor as the node's slurmd numbers them, and prints the notes. Returns
 * the exit status so far.
 */
int gc_cli_source_read(struct gc_cli_source *source, struct gc_gpus *gpus);

#endif
