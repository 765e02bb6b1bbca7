/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The sources behind detect.h. Each appends to `gpus`, and may leave a part there when it fails.
 * Here the machine's own root is "". A parser cuts up its text, and its errors begin "line N".
 */
#ifndef GC_DETECT_BACKENDS_H
#define GC_DETECT_BACKENDS_H

#include "common/detect/reader.h"

int gc_fake_parse(struct gc_gpus *gpus, char *text, struct gc_error *err);
int gc_topo_parse(struct gc_gpus *gpus, char *text, struct gc_error *err);

int gc_kfd_read(struct gc_gpus *gpus, const char *root, struct gc_error *err);
int gc_nvidia_read(struct gc_gpus *gpus, const char *root, const struct gc_reading *reading,
                   struct gc_error *err);

/* Adds CPUs, cores, NUMA nodes and PCIe switches to the GPUs that are there. */
int gc_affinity_read(struct gc_gpus *gpus, const char *root, struct gc_error *err);

/* Gives each GPU all the CPUs of its NUMA node, as gpu/rsmi does. */
int gc_affinity_widen_to_numa(struct gc_gpus *gpus, const char *root, struct gc_error *err);

/* Sets the Type and card node of an AMD GPU, whose file, address and device id are known. */
int gc_amd_identify(struct gc_gpu *gpu, const char *root, struct gc_error *err);

/* The text of a file in the GPU's PCI directory, to free(); NULL if it cannot be read. */
char *gc_pci_attribute(const struct gc_gpu *gpu, const char *root, const char *name);

/* The minor of a capability, such as gpu0/gi1/access, in the text of mig-minors; or -1. */
int gc_mig_minor(const char *minors, const char *capability);

#endif
