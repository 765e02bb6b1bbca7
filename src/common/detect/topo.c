/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The matrix that "nvidia-smi topo -m" prints. */
#include <stdio.h>
#include <string.h>

#include "common/detect/backends.h"
#include "common/detect/cores.h"
#include "common/detect/text.h"

struct matrix {
    struct gc_gpus *gpus;
    unsigned others; /* columns of network cards, between the GPUs and the CPU affinity */
    struct gc_set rows;
};

static const struct {
    const char *name;
    enum gc_nearness nearness;
} paths[] = {
    {"PIX", GC_NEAR_INNER_SWITCH}, {"PXB", GC_NEAR_OUTER_SWITCH}, {"PHB", GC_NEAR_HOST_BRIDGE},
    {"NODE", GC_NEAR_NUMA},        {"SYS", GC_NEAR_NOTHING},      {"SOC", GC_NEAR_NOTHING},
};

/*
 * Blanks the codes that underline the header, which may have lost their escape character on the
 * way, and the no-break spaces of text that was copied from a web page.
 */
static void blank_markup(char *line)
{
    for (char *c = line; *c; c++) {
        size_t length = *c == '\033';

        if (*c == '[' && c[1 + strspn(c + 1, "0123456789;")] == 'm')
            length = 2 + strspn(c + 1, "0123456789;");
        else if (!strncmp(c, "\xc2\xa0", 2))
            length = 2;
        memset(c, ' ', length);
    }
}

/* The next word, which is empty at the end of the line. */
static const char *take(char **line)
{
    if (!*line)
        return "";
    *line += strspn(*line, " \t");
    return strsep(line, " \t");
}

static bool is_numbered(const char *word, const char *prefix, uint64_t *number)
{
    return !strncasecmp(word, prefix, strlen(prefix)) &&
           gc_text_number(word + strlen(prefix), UINT_MAX, number);
}

/* `line` follows the heading GPU0. */
static int read_header(struct matrix *matrix, char *line, struct gc_error *err)
{
    const char *word;
    uint64_t index = 0;

    do {
        struct gc_gpu *gpu;

        if (index != matrix->gpus->count)
            return gc_fail(err, "the header lacks GPU%u", matrix->gpus->count);
        gpu = gc_gpus_add(matrix->gpus, err);
        if (!gpu || gc_gpu_set(&gpu->file, err, "/dev/nvidia%u", (unsigned)index))
            return -1;
        gpu->vendor = GC_VENDOR_NVIDIA;
        word = take(&line);
    } while (is_numbered(word, "GPU", &index));
    if (!strcasecmp(word, "X"))
        return gc_fail(err, "the header, GPU0 GPU1 and so on, must come before this row");
    for (; *word && strcasecmp(word, "CPU") != 0; word = take(&line))
        matrix->others++;
    return 0;
}

static bool parse_cell(const char *cell, uint64_t *links, enum gc_nearness *nearness)
{
    for (size_t i = 0; i < sizeof(paths) / sizeof(paths[0]); i++) {
        if (!strcasecmp(cell, paths[i].name)) {
            *nearness = paths[i].nearness;
            return true;
        }
    }
    return is_numbered(cell, "NV", links) && *links <= GC_MAX_LINKS;
}

static int read_cell(struct matrix *matrix, unsigned row, unsigned column, const char *cell,
                     struct gc_error *err)
{
    enum gc_nearness nearness = GC_NEAR_NOTHING;
    uint64_t links = 0;

    if (!*cell)
        return gc_fail(err, "the row of GPU%u ends before column GPU%u", row, column);
    if (row == column)
        return strcasecmp(cell, "X") ? gc_fail(err, "GPU%u needs an X in its own column", row) : 0;
    if (!parse_cell(cell, &links, &nearness))
        return gc_fail(err, "column GPU%u has %s, not NV<links>, PIX, PXB, PHB, NODE or SYS",
                       column, gc_text_printable(cell) ? cell : "unprintable text");
    if (gc_set_has(&matrix->rows, column) && matrix->gpus->gpu[row].links[column] != links)
        return gc_fail(err, "the rows of GPU%u and GPU%u disagree on their links", column, row);
    gc_gpus_link(matrix->gpus, row, column, links);
    gc_gpus_near(matrix->gpus, row, column, nearness);
    return 0;
}

/* Either column can be absent or N/A. */
static int read_affinity(struct gc_gpu *gpu, char *line, struct gc_error *err)
{
    const char *cpus = take(&line);
    uint64_t numa;

    if (gc_text_number(take(&line), INT_MAX, &numa))
        gpu->numa = (int)numa;
    return gc_cores_extent(cpus) > 0 ? gc_gpu_copy(&gpu->cpus, cpus, err) : 0;
}

static int read_row(struct matrix *matrix, unsigned row, char *line, struct gc_error *err)
{
    if (row >= matrix->gpus->count)
        return gc_fail(err, "GPU%u has no column in the header", row);
    if (gc_set_has(&matrix->rows, row))
        return gc_fail(err, "GPU%u comes a second time: keep the matrix of one node", row);
    for (unsigned column = 0; column < matrix->gpus->count; column++)
        if (read_cell(matrix, row, column, take(&line), err))
            return -1;
    gc_set_add(&matrix->rows, row);
    for (unsigned i = 0; i < matrix->others && line; i++)
        take(&line);
    return read_affinity(&matrix->gpus->gpu[row], line, err);
}

/* Prompts, the rows of network cards and the legend do not begin with a GPU. */
static int read_line(struct matrix *matrix, char *line, struct gc_error *err)
{
    uint64_t index;

    blank_markup(line);
    if (!is_numbered(take(&line), "GPU", &index))
        return 0;
    if (matrix->gpus->count)
        return read_row(matrix, (unsigned)index, line, err);
    return index ? gc_fail(err, "the header lacks GPU0") : read_header(matrix, line, err);
}

int gc_topo_parse(struct gc_gpus *gpus, char *text, struct gc_error *err)
{
    struct gc_lines lines = {.rest = text};
    struct matrix matrix = {.gpus = gpus};
    char *line;

    while ((line = gc_lines_next(&lines)))
        if (read_line(&matrix, line, err))
            return gc_fail_in(err, "line %u", lines.number);
    if (!gpus->count)
        return gc_fail(err, "no line begins with GPU0: save the output of \"nvidia-smi topo -m\"");
    for (unsigned i = 0; i < gpus->count; i++)
        if (!gc_set_has(&matrix.rows, i))
            return gc_fail(err, "line %u: the file ends with no row for GPU%u", lines.number, i);
    return 0;
}
