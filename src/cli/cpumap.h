/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What slurmd gives its GPU readers: how Linux's CPU numbers map to Slurm's core numbers. */
#ifndef GC_CLI_CPUMAP_H
#define GC_CLI_CPUMAP_H

#include "slurm/compat_client.h"

/* For this machine, or the one that `root` stands for. Returns its count of CPUs. */
unsigned gc_cpumap_init(const config_record_t *config, const char *root);

/* After that, in the form that Slurm calls: each sets a list to xfree(). */
int gc_cpumap_cores_to_cpus(char *cores, char **cpus);
int gc_cpumap_cpus_to_cores(char *cpus, char **cores);

#endif
