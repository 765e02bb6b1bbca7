/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding a node's GPUs. A root is a directory that stands for /, or NULL. Each call overwrites
 * `gpus`, and leaves it empty when it fails. Release it with gc_gpus_clear().
 */
#ifndef GC_DETECT_DETECT_H
#define GC_DETECT_DETECT_H

#include "common/detect/gpus.h"

/* The variable from which slurmd takes its root. */
#define GC_ROOT_VARIABLE "GPU_CHUNK_ROOT"

/* The GPUs of both vendors, NVIDIA's first. A machine with none is no error. */
int gc_detect_machine(struct gc_gpus *gpus, const char *root, struct gc_error *err);

/* Reads a fake_gpus.conf. */
int gc_detect_fake(struct gc_gpus *gpus, const char *path, struct gc_error *err);

/* Reads the saved output of "nvidia-smi topo -m". */
int gc_detect_topo(struct gc_gpus *gpus, const char *path, struct gc_error *err);

/* The vendor that we detect for an AutoDetect value, which may be NULL; or GC_VENDOR_UNKNOWN. */
enum gc_vendor gc_detect_vendor_of(const char *autodetect);

/*
 * What slurmd detects: the file at `fake_path` if there is one, or else the vendor that the
 * AutoDetect value names. Both may be NULL. The source is GC_SOURCE_NONE where detection is off or
 * left to Slurm. If the root has a dev directory, the device files are those under it.
 */
int gc_detect_as_slurmd(struct gc_gpus *gpus, const char *autodetect, const char *fake_path,
                        const char *root, struct gc_error *err);

#endif
