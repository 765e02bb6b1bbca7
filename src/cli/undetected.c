/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/undetected.h"

/* Both Types must be parts of one product name, so mostly one is part of the other. */
static bool may_be_of_type(const struct gc_line *line, const char *type)
{
    return !line->type || !type || xstrcasestr(line->type, type) || xstrcasestr(type, line->type);
}

static void strike_off_taken(char **files, unsigned count, const struct gc_records *records)
{
    for (unsigned i = 0; i < count; i++)
        for (unsigned taken = 0; taken < records->count; taken++)
            if (!xstrcmp(records->record[taken].file, files[i]))
                *files[i] = '\0';
}

/* To xfree(); NULL if none is left. */
static char *take_file(char **files, const struct gc_nodeconf *lines, const char *type)
{
    for (; *files; files++) {
        const struct gc_line *line = **files ? gc_nodeconf_line_of(lines, *files) : NULL;

        if (line && may_be_of_type(line, type)) {
            char *file = xstrdup(*files);

            **files = '\0';
            return file;
        }
    }
    return NULL;
}

static int lacks_file(void *item, void *unused)
{
    const gres_slurmd_conf_t *record = item;

    (void)unused;
    return gc_record_is_gpu(record) && record->count && !record->file;
}

bool gc_undetected_assume(const struct gc_load *load)
{
    struct gc_records *records = xmalloc(sizeof(*records));
    const gres_slurmd_conf_t *previous = NULL;
    unsigned count, types = 0;
    char **files = gc_gresconf_gpu_files(load->file, &count);
    bool took_untyped = false, left_over = false;

    gc_records_read(records, load->records);
    strike_off_taken(files, count, records);
    for (unsigned i = 0; i < records->count; i++) {
        const gres_slurmd_conf_t *source = records->source[i].record;
        gres_slurmd_conf_t gpu = *source;

        if (source->file)
            continue;
        types += source != previous;
        previous = source;
        gpu.count = 1;
        gpu.file = take_file(files, load->lines, source->type_name);
        if (gpu.file)
            took_untyped |= !gc_nodeconf_line_of(load->lines, gpu.file)->type;
        else
            gpu.file = xstrdup_printf(GC_UNDETECTED_FILE "%u", i);
        gc_compat_add_record(load->records, &gpu);
        xfree(gpu.file);
    }
    for (unsigned i = 0; i < count; i++)
        left_over |= *files[i] != '\0';
    gc_records_clear(records);
    list_delete_all(load->records, lacks_file, records);
    xfree(records);
    xfree_array(files);
    return !types || (!left_over && (types == 1 || !took_untyped));
}
