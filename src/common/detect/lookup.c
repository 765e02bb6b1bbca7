/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/detect/lookup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/detect/text.h"

#define AMD_PCI_VENDOR "0x1002"

/* One file of a device as written, and where it leads: sites use /dev/dri/by-path and the like. */
struct device_file {
    char written[PATH_MAX], resolved[PATH_MAX];
};

static bool next_file(const char **files, struct device_file *file)
{
    size_t length = strcspn(*files, ",");

    if (!length)
        return false;
    gc_text_path(file->written, "%.*s", (int)length, *files);
    if (!realpath(file->written, file->resolved))
        *file->resolved = '\0';
    *files += length + ((*files)[length] == ',');
    return true;
}

static bool is_on_card(const struct gc_gpu *gpu, const char *path)
{
    size_t length = gpu->file ? strcspn(gpu->file, ",") : 0;

    if (gpu->amd.card && !strcmp(gpu->amd.card, path))
        return true;
    return length && !strncmp(gpu->file, path, length) && !path[length];
}

/* An instance's last file is that of its compute instance, which no other has. */
static const struct gc_gpu *find_instance(const struct gc_gpus *gpus, const char *files)
{
    struct device_file file;

    while (next_file(&files, &file))
        for (const struct gc_gpu *gpu = gpus->gpu; gpu < gpus->gpu + gpus->count; gpu++)
            if (gpu->nvidia.mig && !strcmp(strrchr(gpu->file, ',') + 1, file.written))
                return gpu;
    return NULL;
}

const struct gc_gpu *gc_lookup_gpu(const struct gc_gpus *gpus, const char *files)
{
    const struct gc_gpu *exact = gc_gpus_find(gpus, files);
    struct device_file file;

    if (exact || (exact = find_instance(gpus, files)))
        return exact;
    while (next_file(&files, &file))
        for (const struct gc_gpu *gpu = gpus->gpu; gpu < gpus->gpu + gpus->count; gpu++)
            if (is_on_card(gpu, file.written) || is_on_card(gpu, file.resolved))
                return gpu;
    return NULL;
}

static bool is_numbered(const char *name, const char *stem)
{
    uint64_t number;

    return !strncmp(name, stem, strlen(stem)) &&
           gc_text_number(name + strlen(stem), UINT_MAX, &number);
}

/* Every vendor's cards have render nodes. One that is gone has no entry here. */
static bool is_foreign_render_node(const char *name)
{
    char path[PATH_MAX], *vendor;
    struct gc_error unused;
    bool foreign;

    gc_text_path(path, "/sys/class/drm/%s/device/vendor", name);
    vendor = gc_text_read(path, GC_MAX_DRIVER_FILE, &unused);
    foreign = vendor && strcmp(gc_text_trim(vendor), AMD_PCI_VENDOR) != 0;
    free(vendor);
    return foreign;
}

static bool belongs_to_driver(const struct gc_gpus *gpus, const char *path)
{
    const char *name = basename(path);

    if (is_numbered(name, "nvidia"))
        return gpus->has_driver[GC_VENDOR_NVIDIA];
    return is_numbered(name, "renderD") && gpus->has_driver[GC_VENDOR_AMD] &&
           !is_foreign_render_node(name);
}

const char *gc_lookup_fault(const struct gc_gpus *gpus, const char *files)
{
    const struct gc_gpu *gpu = gc_lookup_gpu(gpus, files);
    struct device_file file;

    /* The files of an instance outlast it. */
    if (gpu && gpu->nvidia.mig_read && strstr(files, "/nvidia-cap") && !find_instance(gpus, files))
        return "is not among the driver's MIG instances";
    if (gpu)
        return gpu->fault;
    while (next_file(&files, &file))
        if (belongs_to_driver(gpus, file.written) || belongs_to_driver(gpus, file.resolved))
            return "is not among the driver's GPUs";
    return NULL;
}
