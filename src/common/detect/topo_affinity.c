/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/detect/topo_affinity.h"

#include <string.h>

#include "common/detect/cores.h"
#include "common/detect/text.h"

#define BLANKS " \t"

enum {
    MAX_COLUMNS = 3
};

void gc_affinity_columns_find(struct gc_affinity_columns *columns, char *header)
{
    const char *before = "";
    char *rest;

    for (char *word = strtok_r(header, BLANKS, &rest); word; word = strtok_r(NULL, BLANKS, &rest)) {
        bool affinity = !strcasecmp(word, "Affinity");

        columns->has_cpus |= affinity && !strcasecmp(before, "CPU");
        columns->has_numa |= affinity && !strcasecmp(before, "NUMA");
        columns->has_gpu_numa |= !strcasecmp(word, "ID") && !strcasecmp(before, "NUMA");
        before = word;
    }
}

/*
 * nvidia-smi puts one tab in front of the CPU cell, so a second one means that the cell is empty.
 * Further on it pads with tabs, and they tell nothing. Nor do the spaces of a terminal's copy.
 */
enum first_cell {
    FIRST_UNKNOWN,
    FIRST_EMPTY,
    FIRST_FILLED
};

static enum first_cell first_cell_of(const char *cells)
{
    unsigned tabs = 0;

    for (size_t i = strspn(cells, BLANKS); i--;)
        tabs += cells[i] == '\t';
    if (tabs > 1 || !*cells)
        return FIRST_EMPTY;
    return tabs ? FIRST_FILLED : FIRST_UNKNOWN;
}

/* Returns the number of words, of which the first few are kept. */
static unsigned split(char *cells, const char *words[static MAX_COLUMNS])
{
    unsigned count = 0;
    char *rest;

    for (char *word = strtok_r(cells, BLANKS, &rest); word; word = strtok_r(NULL, BLANKS, &rest))
        if (count++ < MAX_COLUMNS)
            words[count - 1] = word;
    return count;
}

static bool says_nothing(const char *cell)
{
    return !cell || !strcasecmp(cell, "N/A");
}

int gc_affinity_columns_read(struct gc_affinity_columns *columns, struct gc_gpus *gpus,
                             unsigned row, char *cells, struct gc_error *err)
{
    unsigned expected = columns->has_cpus + columns->has_numa + columns->has_gpu_numa;
    enum first_cell first = columns->has_cpus ? first_cell_of(cells) : FIRST_UNKNOWN;
    const char *words[MAX_COLUMNS] = {0}, *cpus = NULL, *numa = NULL;
    unsigned count = split(cells, words);
    bool clear = true;
    uint64_t node;

    if (count == expected) {
        cpus = columns->has_cpus ? words[0] : NULL;
        numa = columns->has_numa ? words[columns->has_cpus] : NULL;
    } else if (count < expected && first == FIRST_EMPTY) {
        gc_set_add(&columns->empty, row);
        numa = columns->has_numa && count == expected - 1 ? words[0] : NULL;
        clear = count == expected - 1 || says_nothing(words[0]);
    } else {
        cpus = count < expected && first == FIRST_FILLED ? words[0] : NULL;
        clear = false;
    }

    if (!says_nothing(numa) && gc_text_number(numa, INT_MAX, &node))
        gpus->gpu[row].numa = (int)node;
    else if (!says_nothing(numa))
        clear = false;
    /* A list that ends in a comma has lost its end. */
    if (!says_nothing(cpus) && (gc_cores_extent(cpus) <= 0 || cpus[strlen(cpus) - 1] == ',')) {
        cpus = NULL;
        clear = false;
    }
    if (!clear)
        gc_set_add(&columns->unclear, row);
    return says_nothing(cpus) ? 0 : gc_gpu_copy(&gpus->gpu[row].cpus, cpus, err);
}

static void warn(struct gc_notes *notes, const struct gc_set *rows, const char *what)
{
    unsigned count = gc_set_count(rows);

    GC_SET_EACH (first, rows) {
        if (count == 1)
            gc_notes_add(notes, "in the row of GPU%u, %s", first, what);
        else
            gc_notes_add(notes, "in the row of GPU%u and %u more, %s", first, count - 1, what);
        return;
    }
}

void gc_affinity_columns_warn(const struct gc_affinity_columns *columns, struct gc_notes *notes)
{
    warn(notes, &columns->empty,
         "CPU Affinity is empty and stays unknown. Inside a job nvidia-smi shows only the job's "
         "CPUs: save the matrix outside one");
    warn(notes, &columns->unclear,
         "the affinity cells are not one list of CPUs and one NUMA node under their headings, and "
         "what is unclear stays unknown. Save the matrix outside a job, straight to a file");
}
