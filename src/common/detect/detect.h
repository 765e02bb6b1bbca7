/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding a node's GPUs. A root is a directory that stands for /, or NULL. Each call overwrites
 * `gpus`, and leaves it empty when it fails. Release it with gc_gpus_clear().
 */
#ifndef GC_DETECT_DETECT_H
#define GC_DETECT_DETECT_H

#include "common/detect/cores.h"
#include "common/detect/reader.h"

/* The variable from which slurmd takes its root. */
#define GC_ROOT_VARIABLE "GPU_CHUNK_ROOT"

/* The GPUs that the drivers show, NVIDIA's first. A machine with none is no error. */
int gc_detect_drivers(struct gc_gpus *gpus, const struct gc_reading *reading, struct gc_error *err);

/* The same for both vendors, in the order of their runtimes. */
int gc_detect_machine(struct gc_gpus *gpus, const char *root, struct gc_error *err);

/* Reads a fake_gpus.conf. */
int gc_detect_fake(struct gc_gpus *gpus, const char *path, struct gc_error *err);

/* Reads the saved output of "nvidia-smi topo -m". */
int gc_detect_topo(struct gc_gpus *gpus, const char *path, struct gc_error *err);

/*
 * Like gc_detect_drivers(), with the files and CPUs that the reader puts in a node's list. If the
 * root has a dev directory, the device files are those under it.
 */
int gc_detect_for_node(struct gc_gpus *gpus, const struct gc_reading *reading,
                       struct gc_error *err);

/* A machine's CPUs, by their Linux numbers: socket by socket, core by core. */
struct gc_cpu_order {
    unsigned count, threads; /* of each core */
    uint16_t cpu[GC_MAX_CPUS];
};

/* False for a root that has no saved topology. */
bool gc_detect_cpu_order(struct gc_cpu_order *order, const char *root);

/* Gives this machine's GPUs the order and names of rocm_smi. `library` is from dlopen(). */
int gc_detect_follow_rsmi(struct gc_gpus *gpus, void *library, struct gc_error *err);

#endif
