/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/nodeconf.h"

struct entry {
    const struct gc_line *line;
    struct gc_settings *settings; /* NULL if the line has no keys */
    gc_hostlist_t *files;         /* NULL unless the line has File */
};

/* The lines that name a GPU's device file. */
struct gc_nodeconf {
    size_t count;
    struct entry entries[];
};

static int read_settings(struct entry *entry, struct gc_error *err)
{
    const struct gc_line *line = entry->line;

    if (!gc_line_has_keys(line))
        return 0;
    if (!gc_line_is_gpu(line))
        return gc_fail(err, "ChunkSizes, ChunkOrder and ChunkRound are for Name=gpu only; "
                            "move them to the line that lists the GPUs");
    entry->settings = xmalloc(sizeof(*entry->settings));
    if (gc_settings_parse(entry->settings, line->sizes, line->order, line->round, ',', err))
        return -1;
    if (!line->file)
        return gc_fail(err, "ChunkSizes requires File or MultipleFiles, even with AutoDetect; "
                            "name the devices, as in File=/dev/nvidia[0-3]");
    return 0;
}

static bool same_settings(const struct gc_settings *a, const struct gc_settings *b)
{
    return a && b ? gc_settings_equal(a, b) : a == b;
}

/* Slurm drops the lines past slurm.conf's count, so the layout alone would not show this. */
static int check_match(const struct gc_nodeconf *conf, const struct entry *entry,
                       struct gc_error *err)
{
    for (const struct entry *other = conf->entries; other < entry; other++) {
        if (xstrcasecmp(other->line->type, entry->line->type))
            continue;
        if (same_settings(other->settings, entry->settings))
            return 0;
        return gc_fail(err,
                       "ChunkSizes and ChunkOrder must match, and ChunkRound too, on all lines "
                       "of one Type; repeat the values of \"%s\"",
                       (other->settings ? other : entry)->line->text);
    }
    return 0;
}

static int add_line(struct gc_nodeconf *conf, const struct gc_line *line, struct gc_error *err)
{
    struct entry *entry = &conf->entries[conf->count];

    if (!gc_line_has_keys(line) && !(gc_line_is_gpu(line) && line->file))
        return 0;
    conf->count++;
    entry->line = line;
    if (read_settings(entry, err) || check_match(conf, entry, err))
        return -1;
    if (!line->multiple_files && !(entry->files = hostlist_create(line->file)))
        return gc_fail(err, "cannot read File; write a range as /dev/nvidia[0-3]");
    return 0;
}

struct gc_nodeconf *gc_nodeconf_create(struct gc_line *const *lines, size_t count,
                                       struct gc_error *err)
{
    struct gc_nodeconf *conf = xmalloc(sizeof(*conf) + count * sizeof(conf->entries[0]));

    for (size_t i = 0; i < count; i++) {
        if (add_line(conf, lines[i], err)) {
            gc_fail_in(err, "gres.conf line \"%s\"", lines[i]->text);
            gc_nodeconf_destroy(conf);
            return NULL;
        }
    }
    return conf;
}

void gc_nodeconf_destroy(struct gc_nodeconf *conf)
{
    for (size_t i = 0; conf && i < conf->count; i++) {
        xfree(conf->entries[i].settings);
        if (conf->entries[i].files)
            hostlist_destroy(conf->entries[i].files);
    }
    xfree(conf);
}

const struct gc_line *gc_nodeconf_chunked_line(const struct gc_nodeconf *conf)
{
    for (size_t i = 0; i < conf->count; i++)
        if (conf->entries[i].settings)
            return conf->entries[i].line;
    return NULL;
}

bool gc_nodeconf_lists_gpus(const struct gc_nodeconf *conf)
{
    return conf->count > 0;
}

const struct gc_settings *gc_nodeconf_settings(const struct gc_nodeconf *conf, const char *file)
{
    for (size_t i = 0; i < conf->count; i++) {
        const struct entry *entry = &conf->entries[i];

        if (entry->files ? hostlist_find(entry->files, file) >= 0
                         : !strcmp(entry->line->file, file))
            return entry->settings;
    }
    return NULL;
}

/* Appends up to `wanted` GPUs. Where slurm.conf gives no Type, Slurm takes the lines of any. */
static unsigned list_gpus(const struct gc_nodeconf *conf, const char *type, uint64_t wanted,
                          struct gc_listed_gpu *gpus, unsigned count)
{
    for (size_t i = 0; i < conf->count; i++) {
        const struct entry *entry = &conf->entries[i];
        int devices = entry->files ? hostlist_count(entry->files) : 1;

        if (type && xstrcasecmp(entry->line->type, type))
            continue;
        for (; devices > 0 && wanted && count <= GC_MAX_DEVICES; devices--, wanted--)
            gpus[count++] = (struct gc_listed_gpu){type, entry->settings};
    }
    return count;
}

enum gc_layout_result gc_nodeconf_predict(const struct gc_nodeconf *conf,
                                          const gres_node_state_t *configured,
                                          struct gc_layout *layout, struct gc_error *err)
{
    struct gc_listed_gpu gpus[GC_MAX_DEVICES + 1];
    unsigned count = 0;

    if (!configured->type_cnt)
        count = list_gpus(conf, NULL, configured->gres_cnt_config, gpus, count);
    for (unsigned i = 0; i < configured->type_cnt; i++)
        count =
            list_gpus(conf, configured->type_name[i], configured->type_cnt_avail[i], gpus, count);
    return gc_layout_build(layout, gpus, count, err);
}
