/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/gres/gpu_chunk/records.h"

struct taking {
    struct gc_records *records;
    const struct gc_nodeconf *lines;
};

static bool is_gpu(const gres_slurmd_conf_t *record)
{
    return !xstrcasecmp(record->name, "gpu");
}

static void take_gpu(struct taking *taking, const gres_slurmd_conf_t *from, const char *file)
{
    struct gc_records *records = taking->records;
    struct gc_origin *origin = &records->origin[records->count];

    *origin = (struct gc_origin){from, xstrdup(file),
                                 from->cpus_bitmap ? bit_fmt_full(from->cpus_bitmap) : NULL};
    records->record[records->count++] = (struct gc_record){
        .type = from->type_name,
        .file = origin->file,
        .cores = from->cpus,
        .links = from->links,
        .chunked = file && taking->lines && gc_nodeconf_settings(taking->lines, file),
        .cpus = origin->cpus,
        .cpu_count = from->cpus_bitmap ? (unsigned)bit_size(from->cpus_bitmap) : 0,
    };
}

static int take_record(void *item, void *arg)
{
    const gres_slurmd_conf_t *from = item;
    struct taking *taking = arg;
    gc_hostlist_t *files;

    if (!is_gpu(from))
        return 0;
    files = from->count > 1 && from->file ? hostlist_create(from->file) : NULL;
    for (uint64_t i = 0; i < from->count && taking->records->count <= GC_MAX_DEVICES; i++) {
        char *file = files ? hostlist_shift(files) : NULL;

        take_gpu(taking, from, files ? file : from->file);
        free(file);
    }
    if (files)
        hostlist_destroy(files);
    return 0;
}

void gc_records_take(struct gc_records *records, gc_list_t *list, const struct gc_nodeconf *lines)
{
    records->taken = list_create(destroy_gres_slurmd_conf);
    list_transfer(records->taken, list);
    list_for_each(records->taken, take_record, &(struct taking){records, lines});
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

/* Slurm puts a UUID in place of the index in a job's variables. AMD's partitions share theirs. */
static bool goes_by_uuid(const struct gc_gpu *gpu, uint32_t flags)
{
    return gpu->vendor == GC_VENDOR_UNKNOWN || gpu->nvidia.mig ||
           ((flags & GC_CONF_UUID) && gpu->partition < 0);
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
    return record->count && !is_gpu(record);
}

void gc_records_put(struct gc_records *records, const struct gc_merged *merged, unsigned cpu_count,
                    gc_list_t *list)
{
    gres_slurmd_conf_t *other;

    for (unsigned i = 0; i < merged->count; i++) {
        const struct gc_device *device = &merged->device[i];

        put_device(device, records->origin[device->record - records->record].record, cpu_count,
                   list);
    }
    while ((other = list_remove_first(records->taken, is_other_gres, records)))
        list_append(list, other);
}

void gc_records_clear(struct gc_records *records)
{
    for (; records->count; records->count--) {
        xfree(records->origin[records->count - 1].file);
        xfree(records->origin[records->count - 1].cpus);
    }
    FREE_NULL_LIST(records->taken);
}
