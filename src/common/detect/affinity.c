/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where each GPU sits in the machine, from hwloc. */
#include <hwloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/detect/backends.h"
#include "common/detect/cores.h"
#include "common/detect/detect.h"
#include "common/detect/text.h"

/* What "lstopo --whole-io" saved on the machine that a root stands for. */
#define SAVED_TOPOLOGY "%s/hwloc.xml"

/* A root port, and the two ports of the first switch. */
enum {
    DEPTH_OF_OUTER_SWITCH = 3
};

char *gc_pci_attribute(const struct gc_gpu *gpu, const char *root, const char *name)
{
    char path[PATH_MAX], address[GC_PCI_TEXT];
    struct gc_error unused;

    gc_pci_format(&gpu->pci, address);
    gc_text_path(path, "%s/sys/bus/pci/devices/%s/%s", root, address, name);
    return gc_text_read(path, GC_MAX_DRIVER_FILE, &unused);
}

/* NULL for a root that has no topology, as this machine's would be wrong for it. */
static hwloc_topology_t load(const char *root, struct gc_notes *notes)
{
    char path[PATH_MAX];
    bool saved = *root && !access(gc_text_path(path, SAVED_TOPOLOGY, root), F_OK);
    hwloc_topology_t topology;

    if ((*root && !saved && !getenv("HWLOC_XMLFILE") && !getenv("HWLOC_FSROOT")) ||
        hwloc_topology_init(&topology))
        return NULL;
    /* slurmd counts the CPUs outside its cgroup too. */
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM);
    hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    /* To find these, hwloc would start the vendors' runtimes. */
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_OS_DEVICE, HWLOC_TYPE_FILTER_KEEP_NONE);
    if (!(saved && hwloc_topology_set_xml(topology, path)) && !hwloc_topology_load(topology))
        return topology;
    gc_notes_add(notes, "hwloc cannot read %s, so PCIe switches are not known",
                 saved ? path : "the machine's topology");
    hwloc_topology_destroy(topology);
    return NULL;
}

bool gc_detect_cpu_order(struct gc_cpu_order *order, const char *root)
{
    struct gc_notes unused = {0};
    hwloc_topology_t topology = load(root ? root : "", &unused);
    hwloc_obj_t cpu = NULL;

    gc_notes_clear(&unused);
    if (!topology)
        return false;
    order->count = 0;
    order->threads = 1;
    while ((cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu)) &&
           order->count < GC_MAX_CPUS) {
        order->cpu[order->count++] = (uint16_t)cpu->os_index;
        if (cpu->parent->type == HWLOC_OBJ_CORE && cpu->parent->arity > order->threads)
            order->threads = cpu->parent->arity;
    }
    hwloc_topology_destroy(topology);
    return order->count > 0;
}

static int place_by_hwloc(struct gc_gpu *gpu, hwloc_topology_t topology, hwloc_obj_t device,
                          struct gc_error *err)
{
    hwloc_obj_t home = hwloc_get_non_io_ancestor_obj(topology, device);
    hwloc_bitmap_t cores = hwloc_bitmap_alloc();
    hwloc_obj_t core = NULL;
    int rc = 0;

    if (!cores)
        return gc_fail(err, "out of memory");
    if (home->parent || hwloc_bitmap_weight(home->nodeset) == 1)
        gpu->numa = hwloc_bitmap_first(home->nodeset);
    while ((core = hwloc_get_next_obj_covering_cpuset_by_type(topology, home->cpuset,
                                                              HWLOC_OBJ_CORE, core)))
        hwloc_bitmap_set(cores, core->logical_index);
    if (!hwloc_bitmap_iszero(cores) && (hwloc_bitmap_list_asprintf(&gpu->cpus, home->cpuset) < 0 ||
                                        hwloc_bitmap_list_asprintf(&gpu->cores, cores) < 0))
        rc = gc_fail(err, "out of memory");
    hwloc_bitmap_free(cores);
    return rc;
}

/* hwloc does not hold the 32-bit PCI domains of some cloud machines. */
static int place_by_sysfs(struct gc_gpu *gpu, const char *root, struct gc_error *err)
{
    char *cpus = gc_pci_attribute(gpu, root, "local_cpulist");
    char *numa = gc_pci_attribute(gpu, root, "numa_node");
    uint64_t number;
    int rc = 0;

    if (numa && gc_text_number(gc_text_trim(numa), INT_MAX, &number))
        gpu->numa = (int)number;
    if (cpus && gc_cores_extent(gc_text_trim(cpus)) > 0)
        rc = gc_gpu_copy(&gpu->cpus, gc_text_trim(cpus), err);
    free(cpus);
    free(numa);
    return rc;
}

static enum gc_nearness shared_bridge(hwloc_obj_t a, hwloc_obj_t b)
{
    unsigned depth = 0;

    /* Counts the bridges that lie above both. The topmost is the host bridge. */
    for (hwloc_obj_t above_a = a->parent; above_a->type == HWLOC_OBJ_BRIDGE;
         above_a = above_a->parent)
        for (hwloc_obj_t above_b = b->parent; above_b; above_b = above_b->parent)
            depth += above_a == above_b;
    if (depth <= 1)
        return depth ? GC_NEAR_HOST_BRIDGE : GC_NEAR_NOTHING;
    return depth - 1 <= DEPTH_OF_OUTER_SWITCH ? GC_NEAR_OUTER_SWITCH : GC_NEAR_INNER_SWITCH;
}

int gc_affinity_widen_to_numa(struct gc_gpus *gpus, const char *root, struct gc_error *err)
{
    int rc = 0;

    for (struct gc_gpu *gpu = gpus->gpu; gpu < gpus->gpu + gpus->count && !rc; gpu++) {
        char path[PATH_MAX], *cpus;
        struct gc_error unused;

        gc_text_path(path, "%s/sys/devices/system/node/node%d/cpulist", root, gpu->numa);
        cpus = gc_text_read(path, GC_MAX_DRIVER_FILE, &unused);
        if (cpus && gc_cores_extent(gc_text_trim(cpus)) > 0)
            rc = gc_gpu_copy(&gpu->cpus, gc_text_trim(cpus), err);
        free(cpus);
    }
    return rc;
}

int gc_affinity_read(struct gc_gpus *gpus, const char *root, struct gc_error *err)
{
    hwloc_obj_t devices[GC_MAX_DEVICES] = {0};
    hwloc_topology_t topology = load(root, &gpus->notes);
    int rc = 0;

    for (unsigned i = 0; i < gpus->count && !rc; i++) {
        struct gc_gpu *gpu = &gpus->gpu[i];

        if (topology)
            devices[i] = hwloc_get_pcidev_by_busid(topology, gpu->pci.domain, gpu->pci.bus,
                                                   gpu->pci.device, gpu->pci.function);
        if (!devices[i]) {
            rc = place_by_sysfs(gpu, root, err);
            continue;
        }
        rc = place_by_hwloc(gpu, topology, devices[i], err);
        for (unsigned other = 0; other < i; other++)
            if (devices[other])
                gc_gpus_near(gpus, i, other, shared_bridge(devices[i], devices[other]));
    }
    if (topology)
        hwloc_topology_destroy(topology);
    return rc;
}
