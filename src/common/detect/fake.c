/* SPDX-License-Identifier: GPL-2.0-or-later */
/* fake_gpus.conf */
#include <stdlib.h>
#include <string.h>

#include "common/detect/backends.h"
#include "common/detect/cores.h"
#include "common/detect/links.h"
#include "common/detect/text.h"

#define FORM "type|cpu_count|cpu_range|links|file[|uuid[|flags]]"

enum field {
    TYPE,
    CPU_COUNT,
    CPU_RANGE,
    LINKS,
    FILES,
    UUID,
    FLAGS,
    FIELDS,
};

static const char *const field_names[FIELDS] = {
    "type", "cpu_count", "cpu_range", "links", "file", "uuid", "flags",
};

static int split(char *line, char *fields[FIELDS], struct gc_error *err)
{
    size_t length = strlen(line);
    unsigned count = 1;

    while (length && strchr("| \t", line[length - 1]))
        line[--length] = '\0';
    for (size_t i = 0; i < length; i++)
        count += line[i] == '|';
    if (count <= FILES || count > FIELDS)
        return gc_fail(err, "it needs 5 to 7 fields, not %u: " FORM, count);
    for (unsigned i = 0; i < count; i++) {
        char *field = gc_text_trim(strsep(&line, "|"));

        if (!*field)
            return gc_fail(err, "the %s is empty: write (null) to leave it unset", field_names[i]);
        if (!gc_text_printable(field))
            return gc_fail(err, "the %s holds a control character or is not UTF-8", field_names[i]);
        fields[i] = strcasecmp(field, "(null)") ? field : NULL;
    }
    return 0;
}

static int read_cpus(struct gc_gpu *gpu, const char *count, const char *range, struct gc_error *err)
{
    int extent = gc_cores_extent(range);
    uint64_t cpus = 0;

    if (count && !gc_text_number(count, GC_MAX_CPUS, &cpus))
        return gc_fail(err, "the cpu_count %.40s is not a number from 0 to %d", count, GC_MAX_CPUS);
    if (extent < 0)
        return gc_fail(err, "the cpu_range %.80s is not a list such as 0-3,8", range);
    if ((uint64_t)extent > cpus)
        return gc_fail(err, "the cpu_range %.80s does not fit a cpu_count of %u", range,
                       (unsigned)cpus);
    gpu->fake.cpu_count = (unsigned)cpus;
    return 0;
}

static void drop_blanks(char *text)
{
    for (const char *from = text; text && (*text = *from); from++)
        text += *from != ' ';
}

static int add_line(struct gc_gpus *gpus, char *line, struct gc_error *err)
{
    char *fields[FIELDS] = {0};
    struct gc_gpu *gpu;

    if (split(line, fields, err))
        return -1;
    if (fields[FILES] && gc_gpus_find(gpus, fields[FILES]))
        return gc_fail(err, "an earlier line has the file %s too", fields[FILES]);
    gpu = gc_gpus_add(gpus, err);
    if (!gpu || read_cpus(gpu, fields[CPU_COUNT], fields[CPU_RANGE], err))
        return -1;
    if (fields[LINKS]) {
        uint16_t counts[GC_MAX_DEVICES];

        gpu->rank = gc_links_parse(fields[LINKS], counts, err);
        if (gpu->rank < 0)
            return -1;
    }
    drop_blanks(fields[LINKS]);
    drop_blanks(fields[CPU_RANGE]);
    /* Slurm takes the range both for Linux's CPU numbers and for its own core numbers. */
    if (gc_gpu_copy(&gpu->type, fields[TYPE], err) ||
        gc_gpu_copy(&gpu->cpus, fields[CPU_RANGE], err) ||
        gc_gpu_copy(&gpu->cores, fields[CPU_RANGE], err) ||
        gc_gpu_copy(&gpu->links_row, fields[LINKS], err) ||
        gc_gpu_copy(&gpu->file, fields[FILES], err) || gc_gpu_copy(&gpu->uuid, fields[UUID], err))
        return -1;
    return gc_gpu_copy(&gpu->fake.flags, fields[FLAGS], err);
}

/* As slurmd lists them. A rank of -1 becomes the highest. */
static int by_rank(const void *a, const void *b)
{
    const struct gc_gpu *x = a, *y = b;

    if (x->rank != y->rank)
        return (unsigned)x->rank < (unsigned)y->rank ? -1 : 1;
    return gc_file_compare(x->file, y->file);
}

static void link_all(struct gc_gpus *gpus)
{
    uint16_t counts[GC_MAX_DEVICES];
    struct gc_error unused;

    for (unsigned a = 0; a < gpus->count && gpus->gpu[a].links_row; a++) {
        gc_links_parse(gpus->gpu[a].links_row, counts, &unused);
        for (unsigned b = 0; b < gpus->count && gpus->gpu[b].links_row; b++)
            gc_gpus_link(gpus, a, b, counts[gpus->gpu[b].rank]);
    }
}

int gc_fake_parse(struct gc_gpus *gpus, char *text, struct gc_error *err)
{
    struct gc_lines lines = {.rest = text};
    char *line;

    while ((line = gc_lines_next(&lines)))
        if (*line != '#' && add_line(gpus, line, err))
            return gc_fail_in(err, "line %u", lines.number);
    if (gpus->count)
        qsort(gpus->gpu, gpus->count, sizeof(*gpus->gpu), by_rank);
    link_all(gpus);
    gpus->own_links = gpus->source == GC_SOURCE_FAKE;
    return 0;
}
