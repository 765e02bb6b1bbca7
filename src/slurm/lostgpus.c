/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/lostgpus.h"

#include "common/detect/lookup.h"

/* The devices that gres.conf names, in the order written. */
struct written {
    unsigned count;
    char **file;
};

static unsigned written_index(const struct written *written, const char *file)
{
    unsigned index = 0;

    while (index < written->count && strcmp(written->file[index], file) != 0)
        index++;
    return index;
}

static int list_index(const struct gc_merged *list, const char *file)
{
    for (unsigned i = 0; i < list->count; i++)
        if (!strcmp(list->device[i].file, file))
            return (int)i;
    return -1;
}

/* Of a card that the driver no longer lists, only gres.conf can tell where it was. */
static bool belongs_before(const struct gc_device *lost, const struct gc_device *other,
                           const struct written *written)
{
    if (lost->gpu && other->gpu)
        return gc_pci_compare(&lost->gpu->pci, &other->gpu->pci) < 0;
    return written_index(written, lost->file) < written_index(written, other->file);
}

static void put_back(struct gc_merged *list, unsigned from, const struct written *written)
{
    struct gc_device lost = list->device[from];
    unsigned to = 0;

    while (to < from && !belongs_before(&lost, &list->device[to], written))
        to++;
    memmove(&list->device[to + 1], &list->device[to], (from - to) * sizeof(lost));
    list->device[to] = lost;
}

/* gpu/nvidia sorts by file, so there a lost GPU stays in its place. */
static bool moves_lost_gpus(const struct gc_devices *devices)
{
    return devices->reading.library_order && devices->reading.reader != GC_READER_NVIDIA;
}

/* Returns the files of the lost GPUs, to xfree(), and the fault of the first; or NULL. */
static char *find_lost(struct gc_devices *devices, const struct gc_load *load,
                       const struct written *written, const char **first_fault)
{
    struct gc_merged *list = &devices->list;
    char *names = NULL;

    for (unsigned i = 0; i < written->count; i++) {
        const char *file = written->file[i];
        const char *fault = gc_lookup_fault(&devices->detected, file);
        int index = list_index(list, file);

        /* A line may name more GPUs than slurm.conf gives the node. Nobody gets those. */
        if (!fault || !gc_nodeconf_settings(load->lines, file) ||
            (index < 0 && list->count >= devices->configured))
            continue;
        if (index >= 0 && moves_lost_gpus(devices))
            put_back(list, (unsigned)index, written);
        if (!names)
            *first_fault = fault;
        xstrfmtcat(names, "%s%s", names ? " " : "", file);
    }
    return names;
}

int gc_lostgpus_check(struct gc_devices *devices, const struct gc_load *load, struct gc_error *err)
{
    struct written written = {0};
    const char *fault = NULL;
    char *names, *others;
    int rc = 0;

    written.file = gc_gresconf_gpu_files(load->file, &written.count);
    names = find_lost(devices, load, &written, &fault);
    xfree_array(written.file);
    if (!names)
        return 0;
    if (moves_lost_gpus(devices)) {
        gc_records_reorder(&devices->records, &devices->list, load->records);
        rc = load->stock->adopt(load->records, load->config, err);
    }
    others = strchr(names, ' ');
    if (others)
        *others++ = '\0';
    if (!rc)
        gc_fail(err,
                "gres/gpu: %s %s%s%.500s; bring it back, or take it out of gres.conf as 'gpu-chunk "
                "check' shows on the node",
                names, fault, others ? ", and also lost: " : "", others ? others : "");
    xfree(names);
    return -1;
}
