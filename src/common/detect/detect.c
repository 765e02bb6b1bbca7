/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/detect/detect.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/detect/backends.h"
#include "common/detect/text.h"

static int finish(struct gc_gpus *gpus, int rc)
{
    if (rc)
        gc_gpus_clear(gpus);
    gc_gpus_relate(gpus);
    return rc;
}

static int read_file(struct gc_gpus *gpus, enum gc_source source, const char *path,
                     struct gc_error *err)
{
    char *text = gc_text_read(path, GC_MAX_WRITTEN_FILE, err);
    int rc;

    *gpus = (struct gc_gpus){.source = source};
    if (!text)
        return finish(gpus, -1);
    rc = source == GC_SOURCE_FAKE ? gc_fake_parse(gpus, text, err) : gc_topo_parse(gpus, text, err);
    if (rc)
        gc_fail_in(err, "%s", path);
    free(text);
    return finish(gpus, rc);
}

int gc_detect_fake(struct gc_gpus *gpus, const char *path, struct gc_error *err)
{
    return read_file(gpus, GC_SOURCE_FAKE, path, err);
}

int gc_detect_topo(struct gc_gpus *gpus, const char *path, struct gc_error *err)
{
    return read_file(gpus, GC_SOURCE_TOPO, path, err);
}

/* Makes a prefix for absolute paths, which is empty for the machine's own root. */
static int make_prefix(char prefix[static PATH_MAX], const char *root, struct gc_error *err)
{
    size_t length = strlen(gc_text_path(prefix, "%s", root ? root : ""));
    struct stat info;

    if (root && *root && (stat(root, &info) || !S_ISDIR(info.st_mode)))
        return gc_fail(err, "the root %s is not a directory", root);
    while (length && prefix[length - 1] == '/')
        prefix[--length] = '\0';
    return 0;
}

static int read_machine(struct gc_gpus *gpus, enum gc_vendor vendor, const char *prefix,
                        struct gc_error *err)
{
    gpus->source = GC_SOURCE_MACHINE;
    if (vendor != GC_VENDOR_AMD && gc_nvidia_read(gpus, prefix, err))
        return -1;
    if (vendor != GC_VENDOR_NVIDIA && gc_kfd_read(gpus, prefix, err))
        return -1;
    return gpus->count ? gc_affinity_read(gpus, prefix, err) : 0;
}

int gc_detect_machine(struct gc_gpus *gpus, const char *root, struct gc_error *err)
{
    char prefix[PATH_MAX];

    *gpus = (struct gc_gpus){0};
    if (make_prefix(prefix, root, err))
        return -1;
    return finish(gpus, read_machine(gpus, GC_VENDOR_UNKNOWN, prefix, err));
}

static int move_under(struct gc_gpu *gpu, const char *prefix, struct gc_error *err)
{
    char *files = gpu->file, *rest = files;
    int rc;

    gpu->file = NULL;
    rc = gc_gpu_set(&gpu->file, err, "%s%s", prefix, strsep(&rest, ","));
    while (rest && !rc)
        rc = gc_gpu_set(&gpu->file, err, "%s,%s%s", gpu->file, prefix, strsep(&rest, ","));
    free(files);
    return rc;
}

enum gc_vendor gc_detect_vendor_of(const char *autodetect)
{
    if (autodetect && !strcasecmp(autodetect, "rsmi"))
        return GC_VENDOR_AMD;
    if (autodetect && (!strcasecmp(autodetect, "nvml") || !strcasecmp(autodetect, "nvidia")))
        return GC_VENDOR_NVIDIA;
    return GC_VENDOR_UNKNOWN;
}

int gc_detect_as_slurmd(struct gc_gpus *gpus, const char *autodetect, const char *fake_path,
                        const char *root, struct gc_error *err)
{
    enum gc_vendor vendor = gc_detect_vendor_of(autodetect);
    char prefix[PATH_MAX], dev[PATH_MAX];
    int rc;

    *gpus = (struct gc_gpus){0};
    if (fake_path && !access(fake_path, F_OK))
        return gc_detect_fake(gpus, fake_path, err);
    if (vendor == GC_VENDOR_UNKNOWN)
        return 0;
    if (make_prefix(prefix, root, err))
        return -1;
    rc = read_machine(gpus, vendor, prefix, err);
    if (!rc && !gpus->count)
        gc_notes_add(&gpus->notes,
                     "AutoDetect=%s found no GPU under %s/, so gres.conf stands as written; is the "
                     "driver loaded?",
                     autodetect, prefix);
    if (!access(gc_text_path(dev, "%s/dev", prefix), F_OK))
        for (unsigned i = 0; i < gpus->count && !rc; i++)
            rc = move_under(&gpus->gpu[i], prefix, err);
    return finish(gpus, rc);
}
