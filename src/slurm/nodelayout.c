/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/nodelayout.h"

#include "common/wiring/judge.h"
#include "slurm/lostgpus.h"

static void warn_of_lines(struct gc_devices *devices, const struct gc_load *load)
{
    struct gc_error warning;

    for (size_t i = 0; i < load->file->count; i++) {
        if (gc_line_ignores_links(load->file->lines[i], &warning))
            gc_notes_add(&devices->warnings, "%s", warning.text);
        if (gc_line_ignores_round(load->file->lines[i], &warning))
            gc_notes_add(&devices->warnings, "%s", warning.text);
    }
}

static enum gc_layout_result build(struct gc_layout *layout, const struct gc_merged *list,
                                   const struct gc_nodeconf *lines, struct gc_error *err)
{
    struct gc_listed_gpu gpus[GC_MAX_DEVICES];

    for (unsigned i = 0; i < list->count; i++)
        gpus[i] = (struct gc_listed_gpu){list->device[i].type,
                                         gc_nodeconf_settings(lines, list->device[i].file)};
    return gc_layout_build(layout, gpus, list->count, err);
}

/* The keys would do nothing, while jobs took GPUs that the admin believes to be chunked. */
static int check_keys_apply(const struct gc_devices *devices, const struct gc_load *load,
                            struct gc_error *err)
{
    for (unsigned i = 0; i < devices->list.count; i++) {
        const char *file = devices->list.device[i].file;

        if (!gc_nodeconf_line_of(load->lines, file))
            return gc_fail(err,
                           "gres/gpu: gres.conf line \"%s\" names none of the node's GPUs, such as "
                           "%s; fix its File",
                           gc_nodeconf_chunked_line(load->lines)->text, file);
    }
    return 0;
}

enum gc_layout_result gc_nodelayout_build(struct gc_layout *layout, struct gc_devices *devices,
                                          const struct gc_load *load, struct gc_error *err)
{
    enum gc_layout_result result;

    *layout = (struct gc_layout){0};
    if (!gc_nodeconf_chunked_line(load->lines))
        return GC_LAYOUT_OK;
    warn_of_lines(devices, load);
    if (devices->reading.reader)
        gc_devices_detect(devices);
    if (gc_devices_pair(devices, load, err))
        return GC_LAYOUT_MISFIT;
    if (devices->reading.reader && gc_lostgpus_check(devices, load, err))
        return GC_LAYOUT_MISFIT;
    result = build(layout, &devices->list, load->lines, err);
    if (result != GC_LAYOUT_OK)
        return result;
    if (!layout->count && check_keys_apply(devices, load, err))
        return GC_LAYOUT_MISFIT;
    if (gc_wiring_judge(layout, &devices->list, &devices->warnings, err))
        gc_notes_add(&devices->warnings, "cannot compare the chunks with the wiring: %s",
                     err->text);
    return GC_LAYOUT_OK;
}
