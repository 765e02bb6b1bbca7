/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The matrix that "nvidia-smi topo -m" prints. */
#include <stdio.h>
#include <string.h>

#include "common/detect/backends.h"
#include "common/detect/text.h"
#include "common/detect/topo_affinity.h"

#define BLANKS " \t"

struct matrix {
    struct gc_gpus *gpus;
    /* The latest header. It is read once a row shows that it is not that of another table. */
    char *header;
    unsigned header_line;
    bool several; /* it names more than one GPU */
    struct gc_set rows;
    struct gc_affinity_columns affinity;
    bool saw_p2p;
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

struct word {
    char text[32];
};

/* The next word, cut short if it is too long to be a cell; empty at the end of the line. */
static struct word peek(const char *line)
{
    struct word word;

    line += strspn(line, BLANKS);
    snprintf(word.text, sizeof(word.text), "%.*s", (int)strcspn(line, BLANKS), line);
    return word;
}

/* Keeps the blanks after the word, which can stand for an empty cell. */
static char *skip_word(char *line)
{
    line += strspn(line, BLANKS);
    return line + strcspn(line, BLANKS);
}

static bool is_numbered(const char *word, const char *prefix, uint64_t *number)
{
    return !strncasecmp(word, prefix, strlen(prefix)) &&
           gc_text_number(word + strlen(prefix), UINT_MAX, number);
}

static int fail_on_amd(struct gc_error *err)
{
    return gc_fail(err,
                   "this is from rocm-smi --showtopo or amd-smi, which give neither the device "
                   "files nor the number of links: run gpu-chunk on the node itself, or give "
                   "--root a copy of its sys/class/kfd");
}

static int read_header(struct matrix *matrix, char *line, struct gc_error *err)
{
    uint64_t index;

    while (is_numbered(peek(line).text, "GPU", &index)) {
        struct gc_gpu *gpu;

        if (index != matrix->gpus->count)
            return gc_fail(err, "the header on line %u lacks GPU%u", matrix->header_line,
                           matrix->gpus->count);
        gpu = gc_gpus_add(matrix->gpus, err);
        if (!gpu || gc_gpu_set(&gpu->file, err, "/dev/nvidia%u", (unsigned)index))
            return -1;
        gpu->vendor = GC_VENDOR_NVIDIA;
        line = skip_word(line);
    }
    gc_affinity_columns_find(&matrix->affinity, line);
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
    if (row == column && !strcmp(cell, "0"))
        return fail_on_amd(err);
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

static bool is_cell(const char *word)
{
    enum gc_nearness nearness;
    uint64_t links;

    return !strcasecmp(word, "X") || parse_cell(word, &links, &nearness);
}

/* Whether the row is one of "nvidia-smi topo -p2p", whose cells say if peer access works. */
static bool is_p2p_row(const char *cells)
{
    static const char *const states[] = {"OK", "NS", "CNS", "GNS", "TNS", "DR", "U"};
    struct word word = peek(cells);

    if (!strcasecmp(word.text, "X"))
        word = peek(cells + strspn(cells, BLANKS) + 1);
    for (size_t i = 0; i < sizeof(states) / sizeof(states[0]); i++)
        if (!strcasecmp(word.text, states[i]))
            return true;
    return false;
}

static int read_row(struct matrix *matrix, unsigned row, char *line, struct gc_error *err)
{
    if (!matrix->header)
        return gc_fail(err, "the header, GPU0 GPU1 and so on, must come before this row");
    if (!matrix->gpus->count && read_header(matrix, matrix->header, err))
        return -1;
    if (row >= matrix->gpus->count)
        return gc_fail(err, "GPU%u has no column in the header", row);
    if (gc_set_has(&matrix->rows, row))
        return gc_fail(err, "GPU%u comes a second time: keep the matrix of one node", row);
    for (unsigned column = 0; column < matrix->gpus->count; column++, line = skip_word(line))
        if (read_cell(matrix, row, column, peek(line).text, err))
            return -1;
    gc_set_add(&matrix->rows, row);
    /* The columns of network cards. */
    while (is_cell(peek(line).text))
        line = skip_word(line);
    return gc_affinity_columns_read(&matrix->affinity, matrix->gpus, row, line, err);
}

/* Prompts, the rows of network cards and the legend do not begin with a GPU. */
static int read_line(struct matrix *matrix, char *line, unsigned number, struct gc_error *err)
{
    unsigned count = matrix->gpus->count;
    uint64_t index, other;
    struct word second;
    bool several;
    char *cells;

    blank_markup(line);
    if (!is_numbered(peek(line).text, "GPU", &index))
        return 0;
    cells = skip_word(line);
    second = peek(cells);
    if (is_p2p_row(cells)) {
        matrix->saw_p2p = true;
        return 0;
    }
    if (is_cell(second.text) || !strcmp(second.text, "0"))
        return read_row(matrix, (unsigned)index, cells, err);
    /* The header of a single GPU has no second heading by which to know it. */
    several = is_numbered(second.text, "GPU", &other);
    if (several || (!index && !matrix->several)) {
        matrix->several = several;
        matrix->header = line;
        matrix->header_line = number;
        return 0;
    }
    /* Inside the matrix this is a damaged row; around it, a remark about a GPU. */
    if (matrix->several && (!count || gc_set_count(&matrix->rows) < count))
        return read_row(matrix, (unsigned)index, cells, err);
    return 0;
}

static int read_lines(struct matrix *matrix, struct gc_lines lines, struct gc_error *err)
{
    char *line;

    while ((line = gc_lines_next(&lines)))
        if (read_line(matrix, line, lines.number, err))
            return gc_fail_in(err, "line %u", lines.number);
    if (!matrix->gpus->count && matrix->saw_p2p)
        return gc_fail(err, "this is the table of \"nvidia-smi topo -p2p\", which has no links: "
                            "save the output of \"nvidia-smi topo -m\"");
    if (!matrix->header)
        return gc_fail(err, "no line begins with GPU0: save the output of \"nvidia-smi topo -m\"");
    if (!matrix->gpus->count && read_header(matrix, matrix->header, err))
        return -1;
    for (unsigned i = 0; i < matrix->gpus->count; i++)
        if (!gc_set_has(&matrix->rows, i))
            return gc_fail(err, "line %u: the file ends with no row for GPU%u", lines.number, i);
    return 0;
}

int gc_topo_parse(struct gc_gpus *gpus, char *text, struct gc_error *err)
{
    bool amd =
        strstr(text, "between two GPUs") || strstr(text, "XGMI") || strstr(text, "LINK TYPE TABLE");
    struct matrix matrix = {.gpus = gpus};

    if (read_lines(&matrix, (struct gc_lines){.rest = text}, err))
        return amd ? fail_on_amd(err) : -1;
    gc_affinity_columns_warn(&matrix.affinity, &gpus->notes);
    return 0;
}
