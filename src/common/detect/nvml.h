/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of NVIDIA's management library that we use, loaded at run time. */
#ifndef GC_DETECT_NVML_H
#define GC_DETECT_NVML_H

#include "common/detect/gpus.h"

enum {
    GC_NVML_TEXT = 96,
    GC_NVML_DRIVER_NOT_LOADED = 9,
};

/* A GPU as the driver lists it, before any MIG instances. An unknown text is empty. */
struct gc_card {
    struct gc_pci pci;
    int minor; /* or -1 */
    char model[GC_NVML_TEXT], uuid[GC_NVML_TEXT];
    bool excluded;
    bool foreign; /* NVML has another GPU at this address: the card is from a capture */
    bool denied;  /* NVML may not ask about it, or about one that may be it */
    void *handle; /* NULL unless NVML knows it */
    int index;    /* among the GPUs, or -1 if it is left out or split */
};

struct gc_instance {
    unsigned gpu_instance, compute_instance;
    char name[GC_NVML_TEXT], uuid[GC_NVML_TEXT];
    unsigned slices, memory_gb; /* or 0 */
};

struct gc_nvml;

/* NULL if the library is not installed or does not start. `status` is then 0, or NVML's error. */
struct gc_nvml *gc_nvml_open(int *status);
void gc_nvml_close(struct gc_nvml *nvml);

/* Finds the cards that NVML knows, and fills in what they lack. */
void gc_nvml_identify(const struct gc_nvml *nvml, struct gc_card *cards, unsigned count);

/* How many MIG instances the card has room for, or 0 unless MIG is on. */
unsigned gc_nvml_mig_slots(const struct gc_nvml *nvml, const struct gc_card *card);

/* False for an empty slot. */
bool gc_nvml_instance(const struct gc_nvml *nvml, const struct gc_card *card, unsigned slot,
                      struct gc_instance *instance);

/* Adds the NVLinks and PCIe distances between the cards' GPUs. */
void gc_nvml_wire(const struct gc_nvml *nvml, const struct gc_card *cards, unsigned count,
                  struct gc_gpus *gpus);

#endif
