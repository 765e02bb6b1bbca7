/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/detect/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    enum gc_vendor vendor;
} readers[GC_READER_COUNT] = {
    [GC_READER_NVML] = {"nvml", GC_VENDOR_NVIDIA},
    [GC_READER_NVIDIA] = {"nvidia", GC_VENDOR_NVIDIA},
    [GC_READER_RSMI] = {"rsmi", GC_VENDOR_AMD},
    [GC_READER_AMD] = {"amd", GC_VENDOR_AMD},
};

enum gc_reader gc_reader_of(const char *autodetect)
{
    /* Slurm takes any value that contains a reader's name. */
    for (enum gc_reader reader = GC_READER_NVML; autodetect && reader < GC_READER_COUNT; reader++)
        if (strcasestr(autodetect, readers[reader].name))
            return reader;
    return GC_READER_NONE;
}

const char *gc_reader_name(enum gc_reader reader)
{
    return readers[reader].name;
}

enum gc_vendor gc_reader_vendor(enum gc_reader reader)
{
    return readers[reader].vendor;
}

struct sorting {
    const struct gc_gpus *gpus;
    const struct gc_reading *reading;
};

/* A GPU to which its reader gives no Links has no rank. It comes after the others, by its file. */
static bool has_rank(const struct gc_gpu *gpu, const struct gc_reading *reading)
{
    if (gpu->nvidia.mig)
        return reading->rules.mig_in_place;
    return gpu->vendor != GC_VENDOR_NVIDIA || reading->reader != GC_READER_NVIDIA ||
           !reading->library_order;
}

/*
 * A whole GPU counts the cards before it. Where instances have a rank, gpu/nvml counts them within
 * their GPU, so those of different GPUs mingle. `gpus` is in PCI order.
 */
static int nvml_rank(const struct gc_gpus *gpus, const struct gc_gpu *gpu)
{
    int cards = 0;

    if (gpu->nvidia.mig)
        return gpu->partition;
    for (const struct gc_gpu *other = gpus->gpu; other < gpu; other++)
        cards += gc_pci_compare(&other->pci, &other[1].pci) != 0;
    return cards;
}

static int compare_gpus(const void *left, const void *right, void *arg)
{
    const struct sorting *sorting = arg;
    const struct gc_reading *reading = sorting->reading;
    unsigned first = *(const unsigned *)left, second = *(const unsigned *)right;
    const struct gc_gpu *a = &sorting->gpus->gpu[first], *b = &sorting->gpus->gpu[second];
    bool by_address = reading->reader == GC_READER_RSMI && reading->library_order;

    if (a->vendor != b->vendor)
        return a->vendor == GC_VENDOR_NVIDIA ? -1 : 1;
    if (has_rank(a, reading) != has_rank(b, reading))
        return has_rank(a, reading) ? -1 : 1;
    if (!has_rank(a, reading))
        return gc_file_compare(a->file, b->file);
    if (a->vendor == GC_VENDOR_NVIDIA && reading->library_order) {
        int order = nvml_rank(sorting->gpus, a) - nvml_rank(sorting->gpus, b);

        return order ? order : gc_file_compare(a->file, b->file);
    }
    if (by_address && gc_pci_compare(&a->pci, &b->pci))
        return gc_pci_compare(&a->pci, &b->pci);
    return (int)first - (int)second;
}

int gc_reader_sort(struct gc_gpus *gpus, const struct gc_reading *reading, struct gc_error *err)
{
    unsigned order[GC_MAX_DEVICES];

    for (unsigned i = 0; i < gpus->count; i++)
        order[i] = i;
    qsort_r(order, gpus->count, sizeof(order[0]), compare_gpus, &(struct sorting){gpus, reading});
    if (gc_gpus_select(gpus, order, gpus->count, err))
        return -1;
    for (unsigned i = 0; i < gpus->count; i++)
        gpus->gpu[i].rank = has_rank(&gpus->gpu[i], reading) ? (int)i : -1;
    return 0;
}

void gc_reader_rename(struct gc_gpus *gpus, const struct gc_reading *reading)
{
    if (!reading->library_order || reading->reader != GC_READER_RSMI ||
        !reading->rules.rsmi_keeps_blanks)
        return;
    for (struct gc_gpu *gpu = gpus->gpu; gpu < gpus->gpu + gpus->count; gpu++)
        for (char *c = gpu->type; gpu->vendor == GC_VENDOR_AMD && (c = strchr(c, '_'));)
            *c = ' ';
}

/* A row has an entry for each ranked GPU, claimed or not. Only direct NVLinks are counted. */
int gc_reader_write_links(struct gc_gpus *gpus, struct gc_error *err)
{
    gpus->own_links = true;
    for (struct gc_gpu *gpu = gpus->gpu; gpu < gpus->gpu + gpus->count; gpu++) {
        bool counts = gpu->vendor == GC_VENDOR_NVIDIA && !gpu->nvidia.switch_links;
        char row[GC_MAX_DEVICES * sizeof("1023,")];
        int length = 0;

        if (gpu->rank < 0)
            continue;
        for (int other = 0; other < (int)gpus->count && gpus->gpu[other].rank >= 0; other++) {
            int links = counts ? gpu->links[other] : 0;

            length += sprintf(row + length, ",%d", other == gpu->rank ? -1 : links);
        }
        if (gc_gpu_copy(&gpu->links_row, row + 1, err))
            return -1;
    }
    return 0;
}
