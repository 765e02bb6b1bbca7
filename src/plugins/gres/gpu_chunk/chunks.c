/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/gres/gpu_chunk/chunks.h"

#include "common/wiring/judge.h"

struct listing {
    const struct gc_nodeconf *lines;
    unsigned count;
    struct gc_listed_gpu gpus[GC_MAX_DEVICES + 1];
};

static void list_gpu(struct listing *listing, gres_slurmd_conf_t *record, const char *file)
{
    const struct gc_settings *settings = gc_nodeconf_settings(listing->lines, file);

    if (listing->count < ARRAY_SIZE(listing->gpus))
        listing->gpus[listing->count++] = (struct gc_listed_gpu){record->type_name, settings};
    if (settings)
        xfree(record->links);
}

static int list_record(void *item, void *arg)
{
    gres_slurmd_conf_t *record = item;
    gc_hostlist_t *files;
    char *file;

    if (xstrcasecmp(record->name, "gpu") || !record->file || !record->count)
        return 0;
    if (record->config_flags & GRES_CONF_HAS_MULT) {
        list_gpu(arg, record, record->file);
        return 0;
    }
    files = hostlist_create(record->file);
    while ((file = hostlist_shift(files))) {
        list_gpu(arg, record, file);
        free(file);
    }
    hostlist_destroy(files);
    return 0;
}

static void warn_of_links(const struct gc_gresconf *file)
{
    struct gc_error warning;

    for (size_t i = 0; i < file->count; i++)
        if (gc_line_ignores_links(file->lines[i], &warning))
            info("gpu_chunk: warning: %s", warning.text);
}

static void warn_of_wiring(const struct gc_layout *layout, const struct gc_merged *merged)
{
    struct gc_notes warnings = {0};
    struct gc_error err;

    if (merged->count && gc_wiring_judge(layout, merged, &warnings, &err))
        error("gpu_chunk: cannot compare the chunks with the wiring: %s", err.text);
    for (unsigned i = 0; i < warnings.count; i++)
        info("gpu_chunk: warning: %s", warnings.text[i]);
    gc_notes_clear(&warnings);
}

static int report_layout(const struct gc_layout *layout, struct gc_report *report,
                         struct gc_error *err)
{
    char *text;

    if (!layout->count)
        return 0;
    text = gc_layout_format(layout, false);
    if (!text)
        return gc_fail(err, "out of memory");
    info("gpu_chunk: GresChunks=%s", text);
    *report = (struct gc_report){GC_REPORT_LAYOUT, xstrdup(text)};
    free(text);
    return 0;
}

int gc_chunks_apply(gc_list_t *records, const struct gc_gresconf *file,
                    const struct gc_nodeconf *lines, const struct gc_merged *merged,
                    struct gc_report *report, struct gc_error *err)
{
    struct listing listing = {.lines = lines};
    struct gc_layout layout;
    int rc;

    *report = (struct gc_report){GC_REPORT_NONE, NULL};
    warn_of_links(file);
    list_for_each(records, list_record, &listing);
    switch (gc_layout_build(&layout, listing.gpus, listing.count, err)) {
    case GC_LAYOUT_CONFLICT:
        return -1;
    case GC_LAYOUT_MISFIT:
        *report = (struct gc_report){GC_REPORT_FAULT, xstrdup(err->text)};
        return 0;
    default:
        warn_of_wiring(&layout, merged);
        rc = report_layout(&layout, report, err);
        gc_layout_clear(&layout);
        return rc;
    }
}
