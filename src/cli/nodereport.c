/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/nodereport.h"

#include "cli/undetected.h"
#include "common/detect/lookup.h"

void gc_nodereport_notes(struct gc_findings *findings, const struct gc_devices *devices)
{
    for (unsigned i = 0; i < devices->warnings.count; i++)
        gc_find(findings, GC_WARNING, "%s", devices->warnings.text[i]);
    for (unsigned i = 0; i < devices->errors.count; i++)
        gc_find(findings, GC_FAULT, "%s", devices->errors.text[i]);
}

/* Whether the list has as many AMD partitions as the node has packages, and no more. */
static bool predates_partitions(const struct gc_merged *list, unsigned listed)
{
    unsigned packages = 0;

    for (unsigned i = 0; i < list->gpus->count; i++)
        packages += list->gpus->gpu[i].vendor == GC_VENDOR_AMD && list->gpus->gpu[i].partition == 0;
    return packages > 1 && listed == packages;
}

/* MIG instances count as listed where their GPU is. */
static unsigned count_unlisted(const struct gc_merged *list, const struct gc_gpu **example)
{
    unsigned unlisted = 0;

    for (unsigned i = list->gpus->count; i--;) {
        const struct gc_gpu *gpu = &list->gpus->gpu[i];
        bool listed = gpu->fault != NULL;

        for (unsigned d = 0; d < list->count && !listed; d++) {
            const struct gc_gpu *other = list->device[d].gpu;

            listed = other == gpu ||
                     (other && gpu->nvidia.mig && !gc_pci_compare(&other->pci, &gpu->pci));
        }
        if (!listed) {
            unlisted++;
            *example = gpu;
        }
    }
    return unlisted;
}

void gc_nodereport_drivers(struct gc_findings *findings, const struct gc_devices *devices,
                           const struct gc_layout *layout)
{
    const struct gc_merged *list = &devices->list;
    const struct gc_gpu *example = NULL;
    unsigned unlisted = count_unlisted(list, &example);
    unsigned listed = list->gpus->count - unlisted;

    for (unsigned i = 0; i < list->count; i++) {
        const char *fault = gc_lookup_fault(list->gpus, list->device[i].file);

        if (fault)
            gc_find(findings, GC_WARNING, "%s %s", list->device[i].file, fault);
    }
    if (!example || !listed || list->gpus->source != GC_SOURCE_MACHINE)
        return;
    if (layout->count && predates_partitions(list, listed))
        gc_find(findings, GC_FAULT,
                "its %u GPUs are split into %u partitions, and the chunks hold %u of those in "
                "place of whole GPUs; write gres.conf anew with 'gpu-chunk suggest'",
                listed, list->gpus->count, listed);
    /* Our own merge has named them already. */
    else if (devices->origin == GC_LIST_GRESCONF || devices->origin == GC_LIST_SLURM_READER)
        gc_find(findings, GC_WARNING, "no job gets %u of the driver's %u GPUs, such as %s",
                unlisted, list->gpus->count, example->file);
}

void gc_nodereport_verdict(struct gc_findings *findings, const struct gc_layout *layout,
                           bool has_keys, const char *doubt)
{
    char *text = layout->count ? gc_layout_format(layout, true) : NULL;

    if (doubt && text)
        gc_find(findings, GC_UNKNOWN, GC_LAYOUT_LABEL "%s if all is as configured, but %s", text,
                doubt);
    else if (doubt)
        gc_find(findings, GC_UNKNOWN, "%s, and %s",
                has_keys ? "the chunks depend on the Type of each file" : "no chunks", doubt);
    else
        gc_find(findings, GC_OK, "%s%s", text ? GC_LAYOUT_LABEL : "no chunks", text ? text : "");
    free(text);
}

char *gc_nodereport_listing(const struct gc_merged *list)
{
    char address[GC_PCI_TEXT], *text = NULL;

    for (unsigned i = 0; i < list->count; i++) {
        const struct gc_device *device = &list->device[i];

        if (!strncmp(device->file, GC_UNDETECTED_FILE, strlen(GC_UNDETECTED_FILE)))
            continue;
        xstrfmtcat(text, "    Index=%u File=%s", i, device->file);
        if (device->type)
            xstrfmtcat(text, " Type=%s", device->type);
        if (device->record->cores)
            xstrfmtcat(text, " Cores=%s", device->record->cores);
        if (device->gpu && gc_pci_format(&device->gpu->pci, address))
            xstrfmtcat(text, " PCI=%s", address);
        xstrcat(text, "\n");
    }
    return text;
}
