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

static int read_drivers(struct gc_gpus *gpus, const struct gc_reading *reading, const char *prefix,
                        struct gc_error *err)
{
    enum gc_vendor only =
        reading->one_vendor ? gc_reader_vendor(reading->reader) : GC_VENDOR_UNKNOWN;

    gpus->source = GC_SOURCE_MACHINE;
    if (only != GC_VENDOR_AMD && gc_nvidia_read(gpus, prefix, reading, err))
        return -1;
    if (only != GC_VENDOR_NVIDIA && gc_kfd_read(gpus, prefix, err))
        return -1;
    if (!gpus->count)
        return 0;
    gc_reader_rename(gpus, reading);
    return gc_affinity_read(gpus, prefix, err) || gc_reader_sort(gpus, reading, err) ? -1 : 0;
}

int gc_detect_drivers(struct gc_gpus *gpus, const struct gc_reading *reading, struct gc_error *err)
{
    char prefix[PATH_MAX];

    *gpus = (struct gc_gpus){0};
    if (make_prefix(prefix, reading->root, err))
        return -1;
    return finish(gpus, read_drivers(gpus, reading, prefix, err));
}

int gc_detect_machine(struct gc_gpus *gpus, const char *root, struct gc_error *err)
{
    return gc_detect_drivers(gpus, &(struct gc_reading){.root = root}, err);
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

int gc_detect_for_node(struct gc_gpus *gpus, const struct gc_reading *reading, struct gc_error *err)
{
    char prefix[PATH_MAX], dev[PATH_MAX];
    bool has_own_files;
    int rc = 0;

    if (gc_detect_drivers(gpus, reading, err) || make_prefix(prefix, reading->root, err))
        return -1;
    has_own_files =
        *prefix && !reading->real_files && !access(gc_text_path(dev, "%s/dev", prefix), F_OK);
    gpus->any_cores_agree = reading->reader == GC_READER_NVIDIA;
    if (reading->reader == GC_READER_RSMI)
        rc = gc_affinity_widen_to_numa(gpus, prefix, err);
    if (reading->library_order && !rc)
        rc = gc_reader_write_links(gpus, err);
    for (struct gc_gpu *gpu = gpus->gpu; gpu < gpus->gpu + gpus->count && !rc; gpu++) {
        /* A device cgroup confines only the files that the list names. */
        if (reading->reader == GC_READER_AMD && gpu->amd.card)
            rc = gc_gpu_set(&gpu->file, err, "%s,%s", gpu->file, gpu->amd.card);
        if (has_own_files && !rc)
            rc = move_under(gpu, prefix, err);
    }
    return finish(gpus, rc);
}
