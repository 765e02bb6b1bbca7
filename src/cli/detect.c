/* SPDX-License-Identifier: GPL-2.0-or-later */
/* gpu-chunk detect */
#include "cli/detect.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/emit.h"
#include "cli/source.h"

enum {
    COLUMNS = 7,
    CELL_TEXT = 32,
};

static int links_between(const struct gc_gpus *gpus, unsigned a, unsigned b)
{
    return a == b ? -1 : gpus->gpu[a].links[b];
}

static void add_vendor_facts(json_object *object, const struct gc_gpu *gpu)
{
    char hive[CELL_TEXT];

    if (gpu->vendor == GC_VENDOR_AMD) {
        snprintf(hive, sizeof(hive), "%" PRIu64, gpu->amd.hive);
        gc_emit_text(object, "vendor", "amd");
        gc_emit_text(object, "gfx", gpu->amd.gfx);
        gc_emit_number(object, "cus", gpu->amd.cus);
        gc_emit_number(object, "cus_per_wgp", gpu->amd.cus_per_wgp);
        gc_emit_text(object, "hive", gpu->amd.hive ? hive : NULL);
    } else if (gpu->vendor == GC_VENDOR_NVIDIA) {
        gc_emit_text(object, "vendor", "nvidia");
        gc_emit_flag(object, "mig", gpu->nvidia.mig);
        gc_emit_number(object, "nvswitch_links", gpu->nvidia.switch_links);
    } else {
        gc_emit_text(object, "vendor", NULL);
    }
}

static json_object *gpu_to_json(const struct gc_gpus *gpus, unsigned index)
{
    json_object *object = json_object_new_object(), *links = json_object_new_array();
    const struct gc_gpu *gpu = &gpus->gpu[index];
    char address[GC_PCI_TEXT];

    gc_emit_number(object, "index", index);
    gc_emit_text(object, "file", gpu->file);
    gc_emit_text(object, "type", gpu->type);
    gc_emit_text(object, "pci", gc_pci_format(&gpu->pci, address));
    gc_emit_text(object, "uuid", gpu->uuid);
    gc_emit_number(object, "partition", gpu->partition);
    gc_emit_number(object, "numa", gpu->numa);
    gc_emit_text(object, "cpus", gpu->cpus);
    gc_emit_text(object, "cores", gpu->cores);
    add_vendor_facts(object, gpu);
    for (unsigned other = 0; other < gpus->count; other++)
        json_object_array_add(links, json_object_new_int(links_between(gpus, index, other)));
    json_object_object_add(object, "links", links);
    return object;
}

static void print_json(const struct gc_gpus *gpus)
{
    json_object *all = json_object_new_object(), *list = json_object_new_array();

    for (unsigned i = 0; i < gpus->count; i++)
        json_object_array_add(list, gpu_to_json(gpus, i));
    json_object_object_add(all, "gpus", list);
    puts(json_object_to_json_string_ext(all,
                                        JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(all);
}

struct row {
    const char *cell[COLUMNS];
    char index[CELL_TEXT], pci[GC_PCI_TEXT], numa[CELL_TEXT], details[3 * CELL_TEXT];
};

static void write_details(const struct gc_gpu *gpu, char *text, size_t size)
{
    int length = 0;

    *text = '\0';
    if (gpu->vendor == GC_VENDOR_AMD)
        length = snprintf(text, size, "%s%s%u CUs", gpu->amd.gfx, *gpu->amd.gfx ? ", " : "",
                          gpu->amd.cus);
    else if (gpu->nvidia.switch_links)
        length = snprintf(text, size, "NVSwitch");
    if (gpu->partition >= 0)
        snprintf(text + length, size - (size_t)length, "%s%s %d", length ? ", " : "",
                 gpu->nvidia.mig ? "MIG" : "partition", gpu->partition);
}

/* Row 0 has the headings. */
static void fill_row(struct row *row, const struct gc_gpus *gpus, unsigned number)
{
    const struct gc_gpu *gpu;

    if (!number) {
        *row = (struct row){.cell = {"GPU", "FILE", "PCI", "TYPE", "NUMA", "CORES", "DETAILS"}};
        return;
    }
    gpu = &gpus->gpu[number - 1];
    *row = (struct row){.cell = {row->index, gpu->file, gpu->pci.known ? row->pci : NULL, gpu->type,
                                 gpu->numa >= 0 ? row->numa : NULL, gpu->cores, row->details}};
    snprintf(row->index, sizeof(row->index), "%u", number - 1);
    snprintf(row->numa, sizeof(row->numa), "%d", gpu->numa);
    gc_pci_format(&gpu->pci, row->pci);
    write_details(gpu, row->details, sizeof(row->details));
    for (unsigned column = 0; column < COLUMNS; column++)
        if (!row->cell[column] || !*row->cell[column])
            row->cell[column] = "-";
}

static void print_table(const struct gc_gpus *gpus)
{
    int widths[COLUMNS] = {0};
    struct row row;

    for (unsigned number = 0; number <= gpus->count; number++) {
        fill_row(&row, gpus, number);
        for (unsigned column = 0; column < COLUMNS; column++)
            if ((int)strlen(row.cell[column]) > widths[column])
                widths[column] = (int)strlen(row.cell[column]);
    }
    for (unsigned number = 0; number <= gpus->count; number++) {
        fill_row(&row, gpus, number);
        for (unsigned column = 0; column < COLUMNS - 1; column++)
            printf("%-*s  ", widths[column], row.cell[column]);
        puts(row.cell[COLUMNS - 1]);
    }
}

static void print_matrix(const struct gc_gpus *gpus)
{
    int highest = (int)gpus->count - 1, width;

    for (unsigned a = 0; a < gpus->count; a++)
        for (unsigned b = 0; b < a; b++)
            if (links_between(gpus, a, b) > highest)
                highest = links_between(gpus, a, b);
    width = 1 + snprintf(NULL, 0, "%d", highest);
    printf("\nLINKS");
    for (unsigned b = 0; b < gpus->count; b++)
        printf("%*u", width, b);
    for (unsigned a = 0; a < gpus->count; a++) {
        printf("\n%-5u", a);
        for (unsigned b = 0; b < gpus->count; b++) {
            if (links_between(gpus, a, b) > 0)
                printf("%*d", width, links_between(gpus, a, b));
            else
                printf("%*c", width, a == b ? 'X' : '.');
        }
    }
    putchar('\n');
}

static int help(void)
{
    fputs("Usage: gpu-chunk detect [OPTION]...\n"
          "List the GPUs in the order that slurmd gives them, and the links between them.\n"
          "\n" GC_SOURCE_HELP GC_TOPO_HELP "      --json            print JSON\n"
          "  -h, --help            show this help\n",
          stdout);
    return GC_EXIT_OK;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        GC_SOURCE_OPTIONS,
        GC_TOPO_OPTION,
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct gc_cli_source source = {0};
    struct gc_gpus gpus;
    bool json = false;
    int option;

    while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
        if (option == 'h')
            return help();
        if (option == 'j')
            json = true;
        else if (!gc_cli_source_option(&source, option))
            return gc_cli_misuse(argv[0], NULL);
    }
    if (gc_cli_source_misuse(&source, argc))
        return gc_cli_misuse(argv[0], gc_cli_source_misuse(&source, argc));
    if (gc_cli_source_read(&source, &gpus))
        return GC_EXIT_FAULT;
    if (json) {
        print_json(&gpus);
    } else if (gpus.count) {
        print_table(&gpus);
        print_matrix(&gpus);
    } else {
        puts("No GPUs found.");
    }
    gc_gpus_clear(&gpus);
    return GC_EXIT_OK;
}

const struct gc_command gc_command_detect = {"detect", "list the GPUs and their links", run};
