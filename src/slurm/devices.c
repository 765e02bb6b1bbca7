/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/devices.h"

#include <unistd.h>

#include "common/detect/detect.h"
#include "slurm/gpuplugin.h"

static void copy_notes(struct gc_notes *to, const struct gc_notes *from)
{
    for (unsigned i = 0; i < from->count; i++)
        gc_notes_add(to, "%s", from->text[i]);
}

/* Slurm says only that such Cores are invalid. */
static void check_cores(struct gc_devices *devices, const struct gc_load *load)
{
    struct gc_error err;

    for (size_t i = 0; i < load->file->count; i++) {
        const struct gc_line *line = load->file->lines[i];

        if (gc_line_is_gpu(line) && gc_cores_check(line->cores, &load->shape, &err))
            gc_notes_add(&devices->errors, "gres.conf line \"%s\": %s", line->text, err.text);
    }
}

/* Without a reader of its own, Slurm keeps the GPUs that have a File and drops the rest. */
static bool slurm_would_have_none(const struct gc_records *records)
{
    for (unsigned i = 0; i < records->count; i++)
        if (records->record[i].file)
            return false;
    return records->count > 0;
}

/* A replay has stand-ins for the device files under its root; a capture has the real names. */
static bool names_real_files(const struct gc_load *load)
{
    for (size_t i = 0; load->root && i < load->file->count; i++) {
        const char *file = load->file->lines[i]->file;

        if (gc_line_is_gpu(load->file->lines[i]) && file)
            return strncmp(file, load->root, strlen(load->root)) != 0;
    }
    return false;
}

static void choose_origin(struct gc_devices *devices, const struct gc_load *load)
{
    struct gc_reading *reading = &devices->reading;
    enum gc_reader loaded = GC_READER_NONE;
    bool slurm_reads = !load->elsewhere && gc_gpuplugin_loaded(&loaded);

    *reading = (struct gc_reading){
        .root = load->root,
        .reader = slurm_reads ? loaded : gc_reader_of(gc_gresconf_autodetect(load->file)),
        .real_files = names_real_files(load),
        .library_order = slurm_reads,
        .rules = GC_READER_RULES,
    };
    if (load->elsewhere)
        reading->reader = GC_READER_NONE;
    reading->one_vendor = reading->reader != GC_READER_NONE;

    if (!access(load->fake_path, F_OK))
        devices->origin = GC_LIST_FAKE;
    else if (slurm_reads && reading->reader && load->root)
        devices->origin = GC_LIST_STAND_IN;
    else if (slurm_reads)
        devices->origin = GC_LIST_SLURM_READER;
    else if (reading->reader && slurm_would_have_none(&devices->records))
        devices->origin = GC_LIST_OUR_READER;
    else
        devices->origin = GC_LIST_GRESCONF;
}

/* slurmd knows how it numbers the cores, whatever slurm.conf makes of the hardware. */
static int number_cores(struct gc_devices *devices, struct gc_gpu *gpu, const struct gc_load *load,
                        struct gc_error *err)
{
    char *cores = NULL;
    int rc = 0;

    free(gpu->cores);
    gpu->cores = NULL;
    if (gc_cores_extent(gpu->cpus) <= (int)load->cpu_count &&
        load->config->xcpuinfo_mac_to_abs(gpu->cpus, &cores) == SLURM_SUCCESS && cores && *cores) {
        rc = gc_gpu_copy(&gpu->cores, cores, err);
    } else {
        gc_notes_add(&devices->warnings, "%s gets no Cores: slurmd does not have its CPUs, %s",
                     gpu->file, gpu->cpus);
        free(gpu->cpus);
        gpu->cpus = NULL;
    }
    xfree(cores);
    return rc;
}

static int read_drivers(struct gc_devices *devices, const struct gc_load *load,
                        struct gc_error *err)
{
    struct gc_gpus *gpus = &devices->detected;

    if (gc_detect_for_node(gpus, &devices->reading, err))
        return -1;
    copy_notes(&devices->warnings, &gpus->notes);
    if (!gpus->count)
        gc_notes_add(&devices->warnings, "AutoDetect=%s found no GPU; is the driver loaded?",
                     gc_reader_name(devices->reading.reader));
    for (struct gc_gpu *gpu = gpus->gpu; gpu < gpus->gpu + gpus->count; gpu++)
        if (gpu->cpus && number_cores(devices, gpu, load, err))
            return -1;
    return 0;
}

static int merge(struct gc_devices *devices, const struct gc_load *load, struct gc_error *err)
{
    struct gc_shape shape = load->shape;
    struct gc_merged merged;
    int rc;

    /* Where Slurm has a list, a GPU with part of a socket drains the node with us as without. */
    shape.whole_sockets = GC_CORES_COVER_SOCKETS && devices->origin == GC_LIST_OUR_READER;
    rc = gc_merge(&merged, devices->records.record, devices->records.count, &devices->detected,
                  &shape, err);
    if (!rc) {
        copy_notes(&devices->warnings, &merged.notes);
        copy_notes(&devices->errors, &merged.faults);
        gc_records_replace(&devices->records, &merged, load->config->cpu_cnt, load->records);
    }
    gc_merged_clear(&merged);
    return rc ? rc : load->stock->adopt(load->records, load->config, err);
}

static void warn_of_missing_files(struct gc_devices *devices)
{
    unsigned missing = 0;

    for (unsigned i = 0; i < devices->records.count; i++)
        missing += !devices->records.record[i].file;
    if (missing && devices->reading.reader)
        gc_notes_add(&devices->errors,
                     "%u of the %u GPUs have no File, and Slurm lacks its plugin or library for "
                     "AutoDetect=%s; install those, or give a File for every GPU or for none",
                     missing, devices->records.count, gc_reader_name(devices->reading.reader));
}

static int make_list(struct gc_devices *devices, const struct gc_load *load, struct gc_error *err)
{
    switch (devices->origin) {
    case GC_LIST_FAKE:
        if (gc_detect_fake(&devices->detected, load->fake_path, err))
            return -1;
        return merge(devices, load, err);
    case GC_LIST_STAND_IN:
    case GC_LIST_OUR_READER:
        return read_drivers(devices, load, err) ? -1 : merge(devices, load, err);
    case GC_LIST_GRESCONF:
        warn_of_missing_files(devices);
        break;
    case GC_LIST_SLURM_READER:
        break;
    }
    return load->stock->load(load->records, load->config, err);
}

/* ChunkSizes takes precedence over Links, which must then neither cost a GPU nor steer a job. */
static int drop_chunked_links(void *item, void *lines)
{
    gres_slurmd_conf_t *record = item;
    gc_hostlist_t *files;
    char *first;

    if (!gc_record_is_gpu(record) || !record->file || !record->links)
        return 0;
    files = record->count > 1 ? hostlist_create(record->file) : NULL;
    first = files ? hostlist_shift(files) : NULL;
    if (gc_nodeconf_settings(lines, first ? first : record->file))
        xfree(record->links);
    free(first);
    if (files)
        hostlist_destroy(files);
    return 0;
}

int gc_devices_load(struct gc_devices *devices, const struct gc_load *load, struct gc_error *err)
{
    int rc;

    *devices = (struct gc_devices){0};
    check_cores(devices, load);
    if (load->lines)
        list_for_each(load->records, drop_chunked_links, (void *)load->lines);
    gc_records_read(&devices->records, load->records);
    devices->configured = devices->records.count;
    choose_origin(devices, load);
    rc = make_list(devices, load, err);
    /* They point at records that the merge has freed. */
    gc_records_clear(&devices->records);
    if (!rc && load->lines)
        list_for_each(load->records, drop_chunked_links, (void *)load->lines);
    return rc;
}

void gc_devices_detect(struct gc_devices *devices)
{
    struct gc_error err;

    if (devices->detected.source != GC_SOURCE_NONE)
        return;
    if (gc_detect_for_node(&devices->detected, &devices->reading, &err))
        gc_notes_add(&devices->warnings, "the wiring is not known: %s", err.text);
    copy_notes(&devices->warnings, &devices->detected.notes);
}

int gc_devices_pair(struct gc_devices *devices, const struct gc_load *load, struct gc_error *err)
{
    gc_merged_clear(&devices->list);
    gc_records_clear(&devices->records);
    gc_records_read(&devices->records, load->records);
    return gc_merge_pair(&devices->list, devices->records.record, devices->records.count,
                         &devices->detected, err);
}

void gc_devices_clear(struct gc_devices *devices)
{
    gc_merged_clear(&devices->list);
    gc_records_clear(&devices->records);
    gc_gpus_clear(&devices->detected);
    gc_notes_clear(&devices->warnings);
    gc_notes_clear(&devices->errors);
}
