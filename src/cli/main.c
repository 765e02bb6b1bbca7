/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "project.h"

#include <stdio.h>
#include <string.h>

#include "cli/check.h"
#include "cli/cli.h"
#include "cli/detect.h"
#include "cli/drain.h"
#include "cli/job.h"
#include "cli/preview/command.h"
#include "cli/status.h"
#include "cli/suggest.h"

static const struct gc_command *const commands[] = {
    &gc_command_detect, &gc_command_suggest, &gc_command_preview,
    &gc_command_check,  &gc_command_status,  &gc_command_job,
    &gc_command_drain,  &gc_command_resume,  NULL,
};

static int help(void)
{
    puts("Usage: gpu-chunk COMMAND [OPTION]...\n"
         "Set up and inspect chunk-aligned GPUs in Slurm.\n");
    for (size_t i = 0; commands[i]; i++)
        printf("  %-9s %s\n", commands[i]->name, commands[i]->summary);
    puts("\n'gpu-chunk help COMMAND' lists its options.\n"
         "See also gpu-chunk(1) and gpu-chunk.conf(5).");
    return GC_EXIT_OK;
}

static int dispatch(int argc, char **argv)
{
    struct gc_error problem;
    char name[64];

    if (argc < 2)
        return gc_cli_misuse("gpu-chunk", "a command is needed");
    if (!strcmp(argv[1], "help") && argc > 2 && strcmp(argv[2], "help") != 0) {
        argv[1] = argv[2];
        argv[2] = (char *)"--help";
    }
    if (!strcmp(argv[1], "help") || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
        return help();
    if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V")) {
        puts("gpu-chunk " PACKAGE_VERSION " (for Slurm " GC_SLURM_RELEASE ")");
        return GC_EXIT_OK;
    }
    for (size_t i = 0; commands[i]; i++) {
        if (strcmp(argv[1], commands[i]->name) != 0)
            continue;
        snprintf(name, sizeof(name), "gpu-chunk %s", commands[i]->name);
        argv[1] = name;
        return commands[i]->run(argc - 1, argv + 1);
    }
    gc_fail(&problem, "unknown command '%s'", argv[1]);
    return gc_cli_misuse("gpu-chunk", problem.text);
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);

    if (fflush(stdout) || ferror(stdout)) {
        perror("gpu-chunk: cannot write the output");
        return GC_EXIT_FAULT;
    }
    return status;
}
