/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The device model, which every source of GPU facts fills in. */
#ifndef GC_DETECT_GPUS_H
#define GC_DETECT_GPUS_H

#include "common/error.h"
#include "common/set.h"

enum {
    GC_MAX_LINKS = 1023, /* between two GPUs; Slurm's limit */
    GC_PCI_TEXT = sizeof("00000000:00:00.00"),
};

enum gc_source {
    GC_SOURCE_NONE, /* nothing was looked for */
    GC_SOURCE_MACHINE,
    GC_SOURCE_FAKE,
    GC_SOURCE_TOPO,
};

enum gc_vendor {
    GC_VENDOR_UNKNOWN,
    GC_VENDOR_AMD,
    GC_VENDOR_NVIDIA,
    GC_VENDOR_COUNT,
};

/* The smallest thing that two GPUs are known to share. */
enum gc_nearness {
    GC_NEAR_NOTHING,
    GC_NEAR_NUMA,
    GC_NEAR_HOST_BRIDGE,
    GC_NEAR_OUTER_SWITCH,
    GC_NEAR_INNER_SWITCH,
    GC_NEAR_PACKAGE,
};

struct gc_pci {
    bool known;
    uint32_t domain;
    uint8_t bus, device, function;
};

/* A text is NULL, and a number 0 unless it says otherwise, where the source does not tell. */
struct gc_gpu {
    char *file; /* a MIG instance has several, with commas between them */
    char *type, *uuid;
    char *cpus;  /* Linux CPU numbers */
    char *cores; /* Slurm's core numbers */
    enum gc_vendor vendor;
    struct gc_pci pci; /* partitions and MIG instances have that of their package */
    int numa;          /* or -1 */
    int partition;     /* its number in a package that is split, or -1 */
    /* Its place in its reader's list, for which the -1 in a row of Links stands; or -1. */
    int rank;
    char *links_row;   /* its Links, in a list that has `own_links` */
    const char *fault; /* why it is of no use though the driver lists it: "does not answer ..." */
    struct {
        char gfx[24];
        char *card; /* the card node that goes with the render node */
        unsigned device_id, cus, cus_per_wgp;
        uint64_t hive;
    } amd;
    struct {
        bool mig;
        bool mig_read;   /* NVML was asked for the instances of its card */
        bool links_read; /* NVML was asked; without it, no links means none known */
        unsigned switch_links;
    } nvidia;
    struct {
        char *flags; /* as written */
        unsigned cpu_count;
    } fake;
    /* By the index of the other GPU. */
    uint16_t links[GC_MAX_DEVICES];
    uint8_t nearness[GC_MAX_DEVICES];
};

/* Things that an admin should hear of, but that stop nothing. */
struct gc_notes {
    unsigned count;
    char **text;
};

/* {0} is empty. */
struct gc_gpus {
    enum gc_source source;
    unsigned count;
    struct gc_gpu *gpu;
    bool has_driver[GC_VENDOR_COUNT]; /* it was read, so a GPU that it lacks is not there */
    bool own_links;       /* Links come with the GPUs, and are not for the merge to write */
    bool any_cores_agree; /* their reader does not compare Cores with those of gres.conf */
    struct gc_notes notes;
};

/* Appends a GPU of which nothing is known, and may move the others. NULL past the limit. */
struct gc_gpu *gc_gpus_add(struct gc_gpus *gpus, struct gc_error *err);
void gc_gpus_clear(struct gc_gpus *gpus);

/* Keeps only the GPUs at these distinct indexes, in this order, with the links between them. */
int gc_gpus_select(struct gc_gpus *gpus, const unsigned *order, unsigned count,
                   struct gc_error *err);

/* The GPU with this file, or NULL. */
const struct gc_gpu *gc_gpus_find(const struct gc_gpus *gpus, const char *file);

/* These raise what is known of a pair, in both directions, and never lower it. */
void gc_gpus_link(struct gc_gpus *gpus, unsigned a, unsigned b, uint64_t links);
void gc_gpus_near(struct gc_gpus *gpus, unsigned a, unsigned b, enum gc_nearness nearness);

/* Adds the nearness that follows from each GPU's own address, NUMA node and CPUs. */
void gc_gpus_relate(struct gc_gpus *gpus);

/* Replaces one of a GPU's texts. */
int gc_gpu_set(char **field, struct gc_error *err, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* The same with a copy of `text`, unless that is NULL. */
int gc_gpu_copy(char **field, const char *text, struct gc_error *err);

/* Sets the Type that Slurm makes of a product name. */
int gc_gpu_name(struct gc_gpu *gpu, const char *name, struct gc_error *err);

/* Orders device files as Slurm does: numbers by value, and NULL last. */
int gc_file_compare(const char *a, const char *b);

bool gc_pci_parse(const char *text, struct gc_pci *pci);
int gc_pci_compare(const struct gc_pci *a, const struct gc_pci *b);
/* Writes it as 0000:c1:00.0, and returns `text`; NULL if it is not known. */
const char *gc_pci_format(const struct gc_pci *pci, char text[static GC_PCI_TEXT]);

/* A note for which there is no memory is lost. */
void gc_notes_add(struct gc_notes *notes, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void gc_notes_clear(struct gc_notes *notes);

#endif
