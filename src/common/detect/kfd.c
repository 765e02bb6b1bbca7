/* SPDX-License-Identifier: GPL-2.0-or-later */
/* AMD GPUs, from the topology that the kernel's KFD driver shows in sysfs. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/detect/backends.h"
#include "common/detect/text.h"

#define NODES "%s/sys/class/kfd/kfd/topology/nodes"

enum {
    MAX_NODES = 2 * GC_MAX_DEVICES, /* of CPUs and GPUs */
    LINK_XGMI = 11,
    XGMI_LINK_BANDWIDTH = 50000,
    WEIGHT_OF_ONE_HOP = 15,
    WEIGHT_BETWEEN_PARTITIONED_PACKAGES = 41,
    FIRST_GFX_WITH_WGPS = 10,
};

/* Of a node, and then of a link. */
enum key {
    CPU_CORES,
    SIMDS,
    SIMDS_PER_CU,
    GFX_VERSION,
    RENDER_MINOR,
    DOMAIN,
    LOCATION,
    DEVICE_ID,
    UNIQUE_ID,
    HIVE_ID,
    LINK_TYPE,
    NODE_TO,
    WEIGHT,
    BANDWIDTH,
    KEYS,
};

static const struct {
    const char *name;
    uint64_t limit;
} keys[KEYS] = {
    [CPU_CORES] = {"cpu_cores_count", UINT32_MAX},
    [SIMDS] = {"simd_count", UINT32_MAX},
    [SIMDS_PER_CU] = {"simd_per_cu", UINT32_MAX},
    [GFX_VERSION] = {"gfx_target_version", UINT32_MAX},
    [RENDER_MINOR] = {"drm_render_minor", UINT32_MAX},
    [DOMAIN] = {"domain", UINT32_MAX},
    [LOCATION] = {"location_id", UINT32_MAX},
    [DEVICE_ID] = {"device_id", UINT32_MAX},
    [UNIQUE_ID] = {"unique_id", UINT64_MAX},
    [HIVE_ID] = {"hive_id", UINT64_MAX},
    [LINK_TYPE] = {"type", UINT32_MAX},
    [NODE_TO] = {"node_to", UINT32_MAX},
    [WEIGHT] = {"weight", UINT32_MAX},
    [BANDWIDTH] = {"max_bandwidth", UINT32_MAX},
};

struct node {
    bool is_cpu, is_gpu;
    unsigned index;  /* among the GPUs */
    unsigned leader; /* the index of the first GPU of its package */
};

struct topology {
    const char *root;
    struct gc_gpus *gpus;
    struct node node[MAX_NODES];
    /* The links between packages, or within one, by the indexes of their leaders. */
    uint16_t links[GC_MAX_DEVICES][GC_MAX_DEVICES];
};

static int parse_properties(char *text, uint64_t values[KEYS], struct gc_error *err)
{
    struct gc_lines lines = {.rest = text};
    char *line;

    while ((line = gc_lines_next(&lines))) {
        const char *name = strsep(&line, " \t");

        for (unsigned key = 0; key < KEYS; key++)
            if (*name == *keys[key].name && !strcmp(name, keys[key].name) &&
                !(line && gc_text_number(gc_text_trim(line), keys[key].limit, &values[key])))
                return gc_fail(err, "line %u: %s needs a number from 0 to %" PRIu64, lines.number,
                               name, keys[key].limit);
    }
    return 0;
}

/* A file that cannot be read leaves all values 0. A device cgroup hides other jobs' GPUs so. */
static int read_properties(struct topology *topology, const char *path, uint64_t values[KEYS],
                           struct gc_error *err)
{
    char *text = gc_text_read(path, GC_MAX_DRIVER_FILE, err);
    int rc;

    memset(values, 0, KEYS * sizeof(*values));
    if (!text && errno == EFBIG)
        return -1;
    if (!text && errno != EPERM && errno != EACCES && errno != ENOENT)
        gc_notes_add(&topology->gpus->notes, "%s; it is left out", err->text);
    rc = text ? parse_properties(text, values, err) : 0;
    free(text);
    return rc ? gc_fail_in(err, "%s", path) : 0;
}

static int describe(struct gc_gpu *gpu, const uint64_t values[KEYS], struct gc_error *err)
{
    unsigned gfx = (unsigned)values[GFX_VERSION];

    gpu->vendor = GC_VENDOR_AMD;
    /* The function bits hold the number of a partition. */
    gpu->pci = (struct gc_pci){true, (uint32_t)values[DOMAIN], values[LOCATION] >> 8 & 0xff,
                               values[LOCATION] >> 3 & 0x1f, 0};
    gpu->partition = (int)(values[LOCATION] & 7);
    gpu->amd.device_id = (unsigned)values[DEVICE_ID];
    gpu->amd.hive = values[HIVE_ID];
    gpu->amd.cus = values[SIMDS_PER_CU] ? (unsigned)(values[SIMDS] / values[SIMDS_PER_CU]) : 0;
    gpu->amd.cus_per_wgp = gfx / 10000 >= FIRST_GFX_WITH_WGPS ? 2 : 1;
    if (gfx)
        snprintf(gpu->amd.gfx, sizeof(gpu->amd.gfx), "gfx%u%x%x", gfx / 10000, gfx / 100 % 100,
                 gfx % 100);
    if (values[UNIQUE_ID])
        return gc_gpu_set(&gpu->uuid, err, "GPU-%016" PRIx64, values[UNIQUE_ID]);
    return 0;
}

/* ROCm does not count a GPU whose render node is missing. A capture has no device files at all. */
static bool is_usable(struct topology *topology, unsigned id, const char *file, uint64_t minor)
{
    char path[PATH_MAX];

    if (!minor || gc_gpus_find(topology->gpus, file)) {
        gc_notes_add(&topology->gpus->notes, "KFD node %u has no render node of its own", id);
        return false;
    }
    return access(gc_text_path(path, "%s/dev/dri", topology->root), F_OK) ||
           !access(gc_text_path(path, "%s%s", topology->root, file), F_OK) || errno != ENOENT;
}

static int read_node(struct topology *topology, unsigned id, struct gc_error *err)
{
    struct node *node = &topology->node[id];
    struct gc_gpus *gpus = topology->gpus;
    char path[PATH_MAX], file[PATH_MAX];
    uint64_t values[KEYS];
    struct gc_gpu *gpu;

    gc_text_path(path, NODES "/%u/properties", topology->root, id);
    if (read_properties(topology, path, values, err))
        return -1;
    node->is_cpu = values[CPU_CORES] > 0;
    gc_text_path(file, "/dev/dri/renderD%" PRIu64, values[RENDER_MINOR]);
    if (!values[SIMDS] || !is_usable(topology, id, file, values[RENDER_MINOR]))
        return 0;
    gpu = gc_gpus_add(gpus, err);
    if (!gpu || describe(gpu, values, err) || gc_gpu_copy(&gpu->file, file, err))
        return -1;
    node->is_gpu = true;
    node->index = gpus->count - 1;
    while (gpus->gpu[node->leader].vendor != GC_VENDOR_AMD ||
           gc_pci_compare(&gpus->gpu[node->leader].pci, &gpu->pci))
        node->leader++;
    return gc_amd_identify(gpu, topology->root, err);
}

/* Every pair in a hive has an XGMI entry, wired or not. Older chips give no bandwidth. */
static uint64_t link_width(const uint64_t link[KEYS])
{
    uint64_t width = link[BANDWIDTH] / XGMI_LINK_BANDWIDTH;

    if (link[LINK_TYPE] != LINK_XGMI)
        return 0;
    if (width)
        return width < GC_MAX_LINKS ? width : GC_MAX_LINKS;
    return link[BANDWIDTH] || link[WEIGHT] <= WEIGHT_OF_ONE_HOP ||
           link[WEIGHT] == WEIGHT_BETWEEN_PARTITIONED_PACKAGES;
}

static void add_link(struct topology *topology, const struct node *from, const uint64_t link[KEYS])
{
    struct gc_gpu *gpu = &topology->gpus->gpu[from->index];
    const struct node *to;

    if (!link[LINK_TYPE] || link[NODE_TO] >= MAX_NODES)
        return;
    to = &topology->node[link[NODE_TO]];
    if (to->is_gpu && link_width(link))
        topology->links[from->leader][to->leader] = (uint16_t)link_width(link);
    else if (to->is_cpu && gpu->numa < 0)
        gpu->numa = (int)link[NODE_TO];
}

/*
 * The partitions of a package share its wiring, so only the first is read in full. That saves
 * seven in eight of the 4,000 files of a node with 64 partitions.
 */
static int read_links(struct topology *topology, unsigned id, struct gc_error *err)
{
    const struct node *node = &topology->node[id];
    const struct gc_gpu *gpu = &topology->gpus->gpu[node->index];
    char directory[PATH_MAX], path[PATH_MAX];
    struct gc_listing links;
    uint64_t link[KEYS];
    int rc = 0;

    links = gc_listing_read(gc_text_path(directory, NODES "/%u/io_links", topology->root, id));
    if (links.count > MAX_NODES)
        rc = gc_fail(err, "%s has more links than the limit of %d", directory, MAX_NODES);
    for (unsigned i = 0; i < links.count && !rc; i++) {
        gc_text_path(path, "%s/%s/properties", directory, links.entry[i]->d_name);
        rc = read_properties(topology, path, link, err);
        add_link(topology, node, link);
        if (node->leader != node->index && gpu->numa >= 0)
            break;
    }
    gc_listing_clear(&links);
    return rc;
}

static void wire(struct topology *topology, const struct node *node)
{
    struct gc_gpu *gpu = &topology->gpus->gpu[node->index];
    bool alone = true;

    for (const struct node *other = topology->node; other < topology->node + MAX_NODES; other++) {
        if (!other->is_gpu || other == node)
            continue;
        gc_gpus_link(topology->gpus, node->index, other->index,
                     topology->links[node->leader][other->leader]);
        alone = alone && other->leader != node->leader;
    }
    if (alone && !gpu->partition)
        gpu->partition = -1;
}

static int read_topology(struct topology *topology, const struct gc_listing *nodes,
                         struct gc_error *err)
{
    uint64_t id;

    for (unsigned i = 0; i < nodes->count; i++) {
        if (!gc_text_number(nodes->entry[i]->d_name, UINT_MAX, &id))
            continue;
        if (id >= MAX_NODES)
            return gc_fail(err, NODES " has more nodes than the limit of %d", topology->root,
                           MAX_NODES);
        if (read_node(topology, (unsigned)id, err))
            return -1;
    }
    for (unsigned i = 0; i < MAX_NODES; i++)
        if (topology->node[i].is_gpu && read_links(topology, i, err))
            return -1;
    for (unsigned i = 0; i < MAX_NODES; i++)
        if (topology->node[i].is_gpu)
            wire(topology, &topology->node[i]);
    return 0;
}

int gc_kfd_read(struct gc_gpus *gpus, const char *root, struct gc_error *err)
{
    struct topology *topology = calloc(1, sizeof(*topology));
    struct gc_listing nodes;
    char path[PATH_MAX];
    int rc;

    if (!topology)
        return gc_fail(err, "out of memory");
    topology->root = root;
    topology->gpus = gpus;
    nodes = gc_listing_read(gc_text_path(path, NODES, root));
    gpus->has_driver[GC_VENDOR_AMD] = nodes.count > 0;
    rc = read_topology(topology, &nodes, err);
    gc_listing_clear(&nodes);
    free(topology);
    return rc;
}
