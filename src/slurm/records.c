/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/records.h"

bool gc_record_is_gpu(const gres_slurmd_conf_t *record)
{
    return !xstrcasecmp(record->name, "gpu");
}

static void read_gpu(struct gc_records *records, const gres_slurmd_conf_t *from, const char *file)
{
    struct gc_record_source *source = &records->source[records->count];

    *source = (struct gc_record_source){from, xstrdup(file),
                                        from->cpus_bitmap ? bit_fmt_full(from->cpus_bitmap) : NULL};
    records->record[records->count++] = (struct gc_record){
        .type = from->type_name,
        .file = source->file,
        .cores = from->cpus,
        .links = from->links,
        .cpus = source->cpus,
        .cpu_count = from->cpus_bitmap ? (unsigned)bit_size(from->cpus_bitmap) : 0,
    };
}

static int read_record(void *item, void *arg)
{
    const gres_slurmd_conf_t *from = item;
    struct gc_records *records = arg;
    gc_hostlist_t *files;

    if (!gc_record_is_gpu(from))
        return 0;
    files = from->count > 1 && from->file ? hostlist_create(from->file) : NULL;
    for (uint64_t i = 0; i < from->count && records->count <= GC_MAX_DEVICES; i++) {
        char *file = files ? hostlist_shift(files) : NULL;

        read_gpu(records, from, files ? file : from->file);
        free(file);
    }
    if (files)
        hostlist_destroy(files);
    return 0;
}

void gc_records_read(struct gc_records *records, gc_list_t *list)
{
    list_for_each(list, read_record, records);
}

static uint32_t detected_flags(const struct gc_gpu *gpu)
{
    if (gpu->vendor == GC_VENDOR_AMD)
        return GRES_CONF_ENV_RSMI | GC_CONF_DETECTED;
    if (gpu->vendor == GC_VENDOR_NVIDIA)
        return GRES_CONF_ENV_NVML | GC_CONF_DETECTED;
    return gres_flags_parse(gpu->fake.flags, NULL, NULL);
}

static uint32_t merged_flags(const struct gc_gpu *gpu, uint32_t configured)
{
    uint32_t flags = detected_flags(gpu) | (configured & GC_CONF_KEPT_IN_MERGE);

    if (gpu->nvidia.mig)
        flags |= GC_CONF_MIG;
    if (configured & GRES_CONF_ENV_DEF)
        return flags;
    return (flags & ~GRES_CONF_ENV_SET) | (configured & GRES_CONF_ENV_SET);
}

/*
 * Slurm puts a UUID in place of the index in a job's variables: always, or from 26.05 on a node
 * where any GPU has the flag for it. AMD's partitions share theirs.
 */
static bool goes_by_uuid(const struct gc_gpu *gpu, uint32_t flags)
{
    if (gpu->vendor == GC_VENDOR_AMD)
        return (flags & GC_CONF_UUID) && gpu->partition < 0;
    return gpu->vendor == GC_VENDOR_UNKNOWN || gpu->nvidia.mig || GC_CONF_UUID != 0;
}

static void put_device(const struct gc_device *device, const gres_slurmd_conf_t *from,
                       unsigned cpu_count, gc_list_t *list)
{
    const struct gc_gpu *gpu = device->gpu;
    gres_slurmd_conf_t record = *from;
    bitstr_t *cpus = NULL;

    record.count = 1;
    record.type_name = (char *)device->type;
    record.file = (char *)device->file;
    record.cpus = device->cores;
    record.links = device->links;
    if (gpu) {
        record.config_flags = merged_flags(gpu, from->config_flags);
        record.unique_id = goes_by_uuid(gpu, record.config_flags) ? gpu->uuid : NULL;
        record.cpu_cnt = gpu->vendor == GC_VENDOR_UNKNOWN ? gpu->fake.cpu_count : cpu_count;
    }
    /* Tasks bind by these CPUs, so they stay as detected where the Cores are widened. */
    if (gpu && (gpu->cpus || gpu->vendor == GC_VENDOR_UNKNOWN)) {
        record.cpus_bitmap = cpus = bit_alloc(record.cpu_cnt);
        bit_unfmt(cpus, gpu->cpus);
    }
    gc_compat_add_record(list, &record);
    FREE_NULL_BITMAP(cpus);
}

static int is_other_gres(void *item, void *unused)
{
    const gres_slurmd_conf_t *record = item;

    (void)unused;
    return record->count && !gc_record_is_gpu(record);
}

static const gres_slurmd_conf_t *source_of(const struct gc_records *records,
                                           const struct gc_device *device)
{
    return records->source[device->record - records->record].record;
}

void gc_records_replace(const struct gc_records *records, const struct gc_merged *merged,
                        unsigned cpu_count, gc_list_t *list)
{
    gc_list_t *old = list_create(destroy_gres_slurmd_conf);
    gres_slurmd_conf_t *other;

    list_transfer(old, list);
    for (const struct gc_device *device = merged->device; device < merged->device + merged->count;
         device++)
        put_device(device, source_of(records, device), cpu_count, list);
    while ((other = list_remove_first(old, is_other_gres, old)))
        list_append(list, other);
    FREE_NULL_LIST(old);
}

static int is_same(void *item, void *wanted)
{
    return item == wanted;
}

void gc_records_reorder(const struct gc_records *records, const struct gc_merged *merged,
                        gc_list_t *list)
{
    for (unsigned i = merged->count; i--;) {
        void *record = (void *)source_of(records, &merged->device[i]);

        list_push(list, list_remove_first(list, is_same, record));
    }
}

void gc_records_clear(struct gc_records *records)
{
    for (; records->count; records->count--) {
        xfree(records->source[records->count - 1].file);
        xfree(records->source[records->count - 1].cpus);
    }
}
