/* SPDX-License-Identifier: GPL-2.0-or-later */
/* gpu-chunk suggest */
#include "cli/suggest.h"

#include <stdlib.h>
#include <string.h>

#include "cli/source.h"
#include "cli/typegroup.h"
#include "common/detect/text.h"
#include "common/wiring/search.h"
#include "slurm/compat.h"

enum {
    MAX_NODES_TEXT = 4096,
    MAX_DRAWN_DEVICES = 16,
};

/* Why the source may lack links that the GPUs have, or NULL if it has them all. */
static const char *why_links_unknown(const struct gc_gpus *gpus, const struct gc_typegroup *group)
{
    for (unsigned i = 0; i < group->count && group->count > 1; i++) {
        const struct gc_gpu *gpu = group->member[i];

        if (gpus->source == GC_SOURCE_FAKE && !gpu->links_row)
            return "the file does not give them for every GPU.";
        /* MIG instances cannot use NVLink. */
        if (gpus->source == GC_SOURCE_MACHINE && gpu->vendor == GC_VENDOR_NVIDIA &&
            !gpu->nvidia.mig && !gpu->nvidia.links_read)
            return "NVML (libnvidia-ml.so.1) is missing or did not answer.\n"
                   "# If the GPUs have NVLink, run this again where nvidia-smi works, or use "
                   "--topo.";
    }
    return NULL;
}

static bool is_whole(const uint16_t *chunk, unsigned size)
{
    while (size && chunk[size - 1] != GC_NO_GPU)
        size--;
    return !size;
}

static void explain_size(const struct gc_wiring *wiring, const struct gc_numbers *order,
                         unsigned size, bool links_known)
{
    static const char *const shared[] = {
        [GC_NEAR_NUMA] = "on one NUMA node",
        [GC_NEAR_HOST_BRIDGE] = "under one host bridge",
        [GC_NEAR_OUTER_SWITCH] = "under one PCIe switch",
        [GC_NEAR_INNER_SWITCH] = "under one PCIe switch",
        [GC_NEAR_PACKAGE] = "in one package",
    };
    unsigned width = GC_MAX_LINKS, linked = 0, chunks = 0;
    enum gc_nearness nearness = GC_NEAR_PACKAGE;

    printf("# Size %u:", size);
    for (unsigned first = 0; first < order->count; first += size) {
        struct gc_bond bond;

        if (!is_whole(order->value + first, size))
            continue;
        bond = gc_wiring_bond(wiring, order->value + first, size);
        chunks++;
        linked += bond.width > 0;
        width = bond.width && bond.width < width ? bond.width : width;
        nearness = bond.nearness < nearness ? bond.nearness : nearness;
        if (wiring->count <= MAX_DRAWN_DEVICES) {
            fputs(" {", stdout);
            gc_numbers_print(stdout, order->value + first, size, ',');
            putchar('}');
        }
    }
    if (wiring->count > MAX_DRAWN_DEVICES)
        printf(" %u chunk%s", chunks, chunks > 1 ? "s" : "");
    if (!linked)
        fputs(links_known ? ", not joined by links" : ", links unknown", stdout);
    else if (linked < chunks)
        printf(", %u of them", linked);
    if (linked)
        printf("%s joined by %u link%s or more", linked < chunks ? "" : ", each", width,
               width > 1 ? "s" : "");
    printf("%s%s.\n", nearness ? ", each " : "", nearness ? shared[nearness] : "");
}

/* Names the sizes that would nest among those taken. */
static void explain_gaps(const struct gc_numbers *sizes)
{
    struct gc_numbers gaps = {0};

    for (unsigned i = 1; i < sizes->count; i++)
        for (unsigned size = 2 * sizes->value[i - 1]; size < sizes->value[i];
             size += sizes->value[i - 1])
            if (sizes->value[i] % size == 0)
                gaps.value[gaps.count++] = (uint16_t)size;
    if (!gaps.count)
        return;
    fputs("# Chunks of ", stdout);
    gc_numbers_print(stdout, gaps.value, gaps.count, ',');
    puts(" are left out: they would cut across packages or links.");
}

static void explain_counts(const struct gc_suggestion *suggestion, unsigned gpus)
{
    if (suggestion->round_up) {
        printf("# Jobs for 1 to %u GPUs run: ChunkRound=up puts each in the smallest chunk that "
               "holds it.\n",
               gpus);
        return;
    }
    fputs("# Jobs for ", stdout);
    gc_numbers_print(stdout, suggestion->whole_size, suggestion->whole_sizes - 1, ',');
    printf(" or %u GPUs run. Add ChunkRound=up for any other count.\n", gpus);
}

static void explain(const struct gc_gpus *gpus, const struct gc_typegroup *group,
                    const struct gc_wiring *wiring, const struct gc_suggestion *suggestion)
{
    const char *links_unknown = why_links_unknown(gpus, group);
    const struct gc_numbers *sizes = &suggestion->sizes;
    bool has_empty = suggestion->order.count > group->count;

    printf("\n# In slurm.conf: Gres=gpu:%s%s%u\n", group->type, *group->type ? ":" : "",
           group->count);
    if (links_unknown)
        printf("# The links are not known: %s\n", links_unknown);
    for (unsigned i = 1; i + 1 < suggestion->whole_sizes; i++)
        explain_size(wiring, &suggestion->order, suggestion->whole_size[i], !links_unknown);
    explain_gaps(sizes);
    if (has_empty || suggestion->round_up)
        explain_counts(suggestion, group->count);
    if (has_empty)
        puts("# Each - is a position with no GPU. Numbers count the files below from 0.");
    else if (sizes->count <= 2)
        puts("# There are no chunks but one GPU and all of them, so the order does not matter.");
    else if (suggestion->reordered)
        puts("# The default order gives worse chunks. Numbers count the files below from 0.");
    else if (links_unknown)
        puts(
            "# Nothing that is known speaks against the default order, so there is no ChunkOrder.");
    else if (group->count <= GC_EXACT_DEVICES)
        puts("# No order is better than the default, so there is no ChunkOrder.");
    else
        puts("# No better order than the default was found, so there is no ChunkOrder.");
}

static int print_group(const struct gc_gpus *gpus, const struct gc_typegroup *group,
                       const char *prefix, struct gc_error *err)
{
    struct gc_wiring *wiring = gc_wiring_create(gpus, group->member, group->count);
    struct gc_suggestion suggestion;
    int rc;

    if (!wiring)
        return gc_fail(err, "out of memory");
    rc = gc_suggest(&suggestion, wiring, err);
    if (!rc) {
        explain(gpus, group, wiring, &suggestion);
        gc_typegroup_print(group, prefix, &suggestion);
    }
    free(wiring);
    return rc;
}

static void print_head(const struct gc_gpus *gpus, const char *autodetect, const char *prefix)
{
    enum gc_vendor vendor = gpus->gpu[0].vendor;

    printf(
        "# gres.conf for %u GPU%s, from gpu-chunk suggest. Put it in place of their old lines.\n",
        gpus->count, gpus->count > 1 ? "s" : "");
    if (gpus->source == GC_SOURCE_TOPO)
        puts("# The matrix does not give the device files. Slurm's gpu/nvml puts them in its\n"
             "# order whatever their minors are; without that plugin, run suggest on the node.");
    if (vendor != gpus->gpu[gpus->count - 1].vendor)
        puts("# AutoDetect takes one vendor and this node has two, so it stays off.");
    else if (autodetect)
        printf("%sAutoDetect=%s\n", prefix, autodetect);
    else if (vendor != GC_VENDOR_UNKNOWN)
        printf("%sAutoDetect=%s\n", prefix, vendor == GC_VENDOR_AMD ? "rsmi" : "nvml");
}

static int print_all(const struct gc_gpus *gpus, const struct gc_cli_source *source,
                     struct gc_error *err)
{
    const char *nodes = source->nodes;
    struct gc_typegroup group;
    char prefix[MAX_NODES_TEXT + sizeof("NodeName= ")] = "";
    struct gc_set left;

    if (!gpus->count)
        return gc_fail(err,
                       "no GPUs found; run this on a GPU node, or see --help for other sources");
    for (unsigned i = 0; i < gpus->count; i++)
        if (!gc_typegroup_can_name(gpus->gpu[i].file))
            return gc_fail(err, "GPU %u has a file that gres.conf cannot name: %s", i,
                           gpus->gpu[i].file ? gpus->gpu[i].file : "(null)");
    if (nodes)
        snprintf(prefix, sizeof(prefix), "NodeName=%s ", nodes);
    print_head(gpus, source->autodetect, prefix);
    for (gc_set_fill(&left, gpus->count); gc_set_count(&left);) {
        gc_typegroup_take(&group, gpus, &left);
        if (print_group(gpus, &group, prefix, err))
            return -1;
    }
    return 0;
}

static int help(void)
{
    fputs("Usage: gpu-chunk suggest [OPTION]...\n"
          "Print gres.conf lines whose chunks are the best-connected groups of GPUs.\n"
          "\n" GC_SOURCE_HELP GC_TOPO_HELP
          "  -N, --nodes NODES     begin each line with NodeName=NODES\n"
          "  -h, --help            show this help\n",
          stdout);
    return GC_EXIT_OK;
}

static bool is_node_list(const char *nodes)
{
    return *nodes && strlen(nodes) <= MAX_NODES_TEXT && gc_text_printable(nodes) &&
           !strpbrk(nodes, " \"#\\=");
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"nodes", required_argument, NULL, 'N'},
        {"help", no_argument, NULL, 'h'},
        GC_SOURCE_OPTIONS,
        GC_TOPO_OPTION,
        {0},
    };
    struct gc_cli_source source = {0};
    const char *nodes = NULL, *problem;
    struct gc_error err;
    struct gc_gpus gpus;
    int option, status;

    while ((option = getopt_long(argc, argv, "hN:", options, NULL)) != -1) {
        if (option == 'h')
            return help();
        if (option == 'N')
            nodes = optarg;
        else if (!gc_cli_source_option(&source, option))
            return gc_cli_misuse(argv[0], NULL);
    }
    problem = gc_cli_source_misuse(&source, argc);
    if (nodes && !is_node_list(nodes))
        problem = "--nodes takes a list of nodes, such as gpu[01-16]";
    if (problem)
        return gc_cli_misuse(argv[0], problem);
    source.nodes = nodes;
    status = gc_cli_source_read(&source, &gpus);
    if (!status && print_all(&gpus, &source, &err))
        status = gc_cli_fail(&err);
    gc_gpus_clear(&gpus);
    return status;
}

const struct gc_command gc_command_suggest = {"suggest",
                                              "print gres.conf lines that fit the wiring", run};
