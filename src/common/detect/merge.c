/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/detect/merge.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/detect/links.h"
#include "common/detect/lookup.h"

/* A record or a detected GPU, while they are paired. */
struct item {
    const char *type, *file;
    unsigned index;
    bool taken;
};

struct side {
    unsigned count;
    struct item item[GC_MAX_DEVICES];
    char types[512];
};

struct merge {
    struct gc_merged *out;
    const struct gc_record *records;
    const struct gc_shape *shape;
    struct side configured, detected;
};

static const char *shown(const char *text)
{
    return text ? text : "(null)";
}

static int by_file(const void *a, const void *b)
{
    const struct item *x = a, *y = b;
    int order = gc_file_compare(x->file, y->file);

    return order ? order : (int)x->index - (int)y->index;
}

static int by_longest_type(const void *a, const void *b)
{
    const char *x = ((const struct item *)a)->type, *y = ((const struct item *)b)->type;
    int order = !y - !x;

    if (x && y)
        order = strlen(x) == strlen(y) ? strcmp(x, y) : (strlen(x) > strlen(y) ? -1 : 1);
    return order ? order : by_file(a, b);
}

static void sort(struct side *side, int (*compare)(const void *, const void *))
{
    qsort(side->item, side->count, sizeof(side->item[0]), compare);
}

/*
 * Gives each detected GPU the longest configured Type that its name contains, for as many GPUs as
 * have that Type. Where no Type is configured, the detected ones go too.
 */
static void shorten_types(struct side *configured, struct side *detected)
{
    bool typed = !configured->count;

    sort(configured, by_longest_type);
    sort(detected, by_longest_type);
    for (unsigned i = 0; i < configured->count; i++)
        typed = typed || configured->item[i].type;
    for (struct item *gpu = detected->item; gpu < detected->item + detected->count; gpu++) {
        if (!typed)
            gpu->type = NULL;
        for (unsigned i = 0; gpu->type && i < configured->count; i++) {
            struct item *record = &configured->item[i];

            if (!record->taken && record->type && strcasestr(gpu->type, record->type)) {
                record->taken = true;
                gpu->type = record->type;
                break;
            }
        }
    }
}

static bool allows(const char *configured, const char *detected)
{
    return !configured || (detected && !strcmp(configured, detected));
}

static struct item *take_match(struct side *detected, const struct gc_record *record)
{
    for (struct item *gpu = detected->item; gpu < detected->item + detected->count; gpu++) {
        if (!gpu->taken && allows(record->type, gpu->type) && allows(record->file, gpu->file)) {
            gpu->taken = true;
            return gpu;
        }
    }
    return NULL;
}

static bool is_fake(const struct gc_merged *merged)
{
    return merged->gpus->source == GC_SOURCE_FAKE;
}

static bool cores_agree(const struct merge *merge, const struct gc_record *record,
                        const struct gc_device *device)
{
    const struct gc_gpu *gpu = device->gpu;
    struct gc_error unused;

    if (!record->cores)
        return true;
    if (gc_cores_check(record->cores, merge->shape, &unused))
        return false;
    if (merge->out->gpus->any_cores_agree)
        return true;
    if (gpu->cores && !gc_cores_equal(gpu->cores, device->cores) &&
        gc_cores_equal(record->cores, device->cores))
        return true;
    if (!is_fake(merge->out))
        return !gpu->cores || gc_cores_equal(record->cores, gpu->cores);
    /* Slurm compares a fake GPU's CPU mask, length and all, and takes (null) for an empty one. */
    if (record->cpus)
        return record->cpu_count == gpu->fake.cpu_count && gc_cores_equal(record->cpus, gpu->cpus);
    return gc_cores_equal(record->cores, gpu->cores);
}

static bool agrees(const struct merge *merge, const struct gc_device *device)
{
    const struct gc_record *record = device->record;
    const struct gc_gpu *gpu = device->gpu;

    if (!cores_agree(merge, record, device)) {
        gc_notes_add(
            &merge->out->faults,
            "%s is left out: gres.conf has Cores=%s, but it was detected with Cores=%s%s; "
            "fix Cores or take it out",
            device->file, record->cores, shown(gpu->cores),
            is_fake(merge->out) ? " (a fake GPU needs the node's own CPU numbers and count)" : "");
        return false;
    }
    if (gpu->links_row && !allows(record->links, gpu->links_row)) {
        gc_notes_add(&merge->out->faults,
                     "%s is left out: gres.conf has Links=%s, but it was detected with Links=%s; "
                     "fix Links or take it out",
                     device->file, record->links, gpu->links_row);
        return false;
    }
    return true;
}

/* Lists the distinct Types of one side, for the messages about the other. */
static void list_types(struct side *side)
{
    size_t length = 0;

    snprintf(side->types, sizeof(side->types), "none");
    for (unsigned i = 0; i < side->count && length < sizeof(side->types); i++) {
        const char *type = shown(side->item[i].type);
        unsigned first = 0;

        while (strcmp(shown(side->item[first].type), type) != 0)
            first++;
        if (first == i)
            length += (size_t)snprintf(side->types + length, sizeof(side->types) - length, "%s%s",
                                       length ? ", " : "", type);
    }
}

static void note_unmatched(const struct merge *merge, const struct gc_record *record)
{
    const struct side *detected = &merge->detected;

    if (record->file)
        gc_notes_add(&merge->out->notes,
                     "Type=%s File=%s matches no detected GPU, and stands as written; %u detected, "
                     "of Types: %s",
                     shown(record->type), record->file, detected->count, detected->types);
    else
        gc_notes_add(&merge->out->faults,
                     "a GPU of Type=%s is left out, as it has no File and no detected GPU is left "
                     "for it; %u detected, of Types: %s",
                     shown(record->type), detected->count, detected->types);
}

static void note_unclaimed(const struct merge *merge, const struct gc_gpu *gpu)
{
    gc_notes_add(&merge->out->notes,
                 "the detected GPU Type=%s File=%s is left out, as nothing in slurm.conf and "
                 "gres.conf claims it; %u configured, of Types: %s",
                 shown(gpu->type), shown(gpu->file), merge->configured.count,
                 merge->configured.types);
}

static int add_match(struct merge *merge, const struct gc_record *record, const struct item *match,
                     struct gc_error *err)
{
    struct gc_merged *out = merge->out;
    const struct gc_gpu *gpu = &out->gpus->gpu[match->index];
    struct gc_device device = {record, gpu, match->type, gpu->file, NULL, NULL};
    const char *cores = gpu->cores || is_fake(out) ? gpu->cores : record->cores;

    if (cores && !(device.cores = gc_cores_widen(cores, merge->shape)))
        return gc_fail(err, "out of memory");
    if (!gpu->file)
        gc_notes_add(&out->faults, "a detected GPU of Type=%s is left out, as it has no file",
                     shown(gpu->type));
    if (!gpu->file || !agrees(merge, &device)) {
        free(device.cores);
        return 0;
    }
    if (cores && strcmp(cores, device.cores) != 0)
        gc_notes_add(&out->notes,
                     "%s is near cores %s, and gets Cores=%s: Slurm takes whole sockets", gpu->file,
                     cores, device.cores);
    out->device[out->count++] = device;
    return gc_gpu_copy(&out->device[out->count - 1].links,
                       out->gpus->own_links ? gpu->links_row : record->links, err);
}

static int add_record(struct merge *merge, const struct gc_record *record, struct gc_error *err)
{
    const struct item *match = take_match(&merge->detected, record);
    struct gc_device *device;

    if (match)
        return add_match(merge, record, match, err);
    note_unmatched(merge, record);
    if (!record->file)
        return 0;
    device = &merge->out->device[merge->out->count++];
    *device = (struct gc_device){.record = record, .type = record->type, .file = record->file};
    return gc_gpu_copy(&device->cores, record->cores, err)
               ? -1
               : gc_gpu_copy(&device->links, record->links, err);
}

/* Unknown places come last. */
static unsigned rank_of(const struct gc_device *device)
{
    uint16_t counts[GC_MAX_DEVICES];
    struct gc_error unused;

    if (device->gpu)
        return (unsigned)device->gpu->rank;
    return device->links ? (unsigned)gc_links_parse(device->links, counts, &unused) : UINT_MAX;
}

static int by_rank(const void *a, const void *b)
{
    const struct gc_device *x = a, *y = b;
    unsigned first = rank_of(x), second = rank_of(y);

    if (first != second)
        return first < second ? -1 : 1;
    return gc_file_compare(x->file, y->file);
}

/* A row of Links has an entry for each device of the final list. */
static int write_links(const struct gc_merged *merged, struct gc_device *device,
                       struct gc_error *err)
{
    char row[GC_MAX_DEVICES * sizeof("1023,")] = ",";
    int length = 0;

    for (const struct gc_device *to = merged->device; to < merged->device + merged->count; to++) {
        int links = to->gpu ? device->gpu->links[to->gpu - merged->gpus->gpu] : 0;

        length += sprintf(row + length, ",%d", to == device ? -1 : links);
    }
    return gc_gpu_copy(&device->links, row + 1, err);
}

static int run(struct merge *merge, struct gc_error *err)
{
    struct gc_merged *out = merge->out;

    list_types(&merge->configured);
    list_types(&merge->detected);
    shorten_types(&merge->configured, &merge->detected);
    /* The records that name a File choose first. */
    sort(&merge->configured, by_file);
    sort(&merge->detected, by_file);
    for (unsigned i = 0; i < merge->configured.count; i++)
        if (add_record(merge, &merge->records[merge->configured.item[i].index], err))
            return -1;
    for (unsigned i = 0; i < merge->detected.count; i++)
        if (!merge->detected.item[i].taken)
            note_unclaimed(merge, &out->gpus->gpu[merge->detected.item[i].index]);
    qsort(out->device, out->count, sizeof(*out->device), by_rank);
    for (struct gc_device *device = out->device; device < out->device + out->count; device++)
        if (device->gpu && !device->links && !out->gpus->own_links && write_links(out, device, err))
            return -1;
    return 0;
}

static int make_room(struct gc_merged *merged, unsigned count, const struct gc_gpus *gpus,
                     struct gc_error *err)
{
    *merged = (struct gc_merged){.gpus = gpus};
    if (count > GC_MAX_DEVICES)
        return gc_fail(err, "the node is configured with more GPUs than the limit of %d",
                       GC_MAX_DEVICES);
    merged->device = calloc(count + 1, sizeof(*merged->device));
    return merged->device ? 0 : gc_fail(err, "out of memory");
}

int gc_merge_pair(struct gc_merged *merged, const struct gc_record *records, unsigned count,
                  const struct gc_gpus *gpus, struct gc_error *err)
{
    if (make_room(merged, count, gpus, err))
        return -1;
    for (const struct gc_record *record = records; record < records + count; record++)
        if (record->file)
            merged->device[merged->count++] = (struct gc_device){
                .record = record,
                .gpu = gc_lookup_gpu(gpus, record->file),
                .type = record->type,
                .file = record->file,
            };
    return 0;
}

int gc_merge(struct gc_merged *merged, const struct gc_record *records, unsigned count,
             const struct gc_gpus *gpus, const struct gc_shape *shape, struct gc_error *err)
{
    struct merge merge = {merged, records, shape, {.count = count}, {0}};

    if (make_room(merged, count, gpus, err))
        return -1;
    for (unsigned i = 0; i < count; i++)
        merge.configured.item[i] = (struct item){records[i].type, records[i].file, i, false};
    for (unsigned i = 0; i < gpus->count; i++) {
        const struct gc_gpu *gpu = &gpus->gpu[i];

        if (gpu->fault)
            gc_notes_add(&merged->notes, "%s %s", gpu->file, gpu->fault);
        else
            merge.detected.item[merge.detected.count++] =
                (struct item){gpu->type, gpu->file, i, false};
    }
    return run(&merge, err);
}

void gc_merged_clear(struct gc_merged *merged)
{
    for (unsigned i = 0; i < merged->count; i++) {
        free(merged->device[i].cores);
        free(merged->device[i].links);
    }
    free(merged->device);
    gc_notes_clear(&merged->faults);
    gc_notes_clear(&merged->notes);
    *merged = (struct gc_merged){0};
}
