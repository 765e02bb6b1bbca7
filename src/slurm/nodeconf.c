/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/nodeconf.h"

#include "slurm/gpustate.h"

struct entry {
    const struct gc_line *line;
    struct gc_settings *settings; /* NULL if the line has no keys */
    gc_hostlist_t *files;         /* NULL unless the line has File */
};

/* The lines that name a GPU's device file. */
struct gc_nodeconf {
    const struct gc_line *detecting; /* the first that gives the node its own AutoDetect */
    size_t count;
    struct entry entries[];
};

static int read_settings(struct entry *entry, struct gc_error *err)
{
    const struct gc_line *line = entry->line;

    if (!gc_line_has_keys(line))
        return 0;
    if (!gc_line_is_gpu(line))
        return gc_fail(err,
                       "ChunkSizes, ChunkOrder, ChunkRound and ChunkMode are for Name=gpu only; "
                       "move them to the line that lists the GPUs");
    entry->settings = xmalloc(sizeof(*entry->settings));
    if (gc_settings_parse(entry->settings, line->sizes, line->order, line->round, ',', err) ||
        gc_settings_parse_mode(entry->settings, line->mode, err))
        return -1;
    if (!line->file)
        return gc_fail(err, "ChunkSizes requires File or MultipleFiles, even with AutoDetect; "
                            "name the devices, as in File=/dev/nvidia[0-3]");
    return 0;
}

/* Slurm drops the lines past slurm.conf's count, so the layout alone would not show this. */
static int check_match(const struct gc_nodeconf *conf, const struct entry *entry,
                       struct gc_error *err)
{
    for (const struct entry *other = conf->entries; other < entry; other++) {
        if (xstrcasecmp(other->line->type, entry->line->type))
            continue;
        if (gc_settings_equal(other->settings, entry->settings))
            return 0;
        return gc_fail(err,
                       "ChunkSizes and ChunkOrder must match, and ChunkRound and ChunkMode too, on "
                       "all lines of one Type; repeat the values of \"%s\"",
                       (other->settings ? other : entry)->line->text);
    }
    return 0;
}

/* Slurm would not see the conflict between values that it reads as "off". */
static int check_autodetect(struct gc_nodeconf *conf, const struct gc_line *line,
                            struct gc_error *err)
{
    if (!line->nodes || !line->autodetect)
        return 0;
    if (!conf->detecting)
        conf->detecting = line;
    if (xstrcasecmp(conf->detecting->autodetect, line->autodetect))
        return gc_fail(err, "a node has one AutoDetect value; repeat that of \"%s\"",
                       conf->detecting->text);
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
        if (check_autodetect(conf, lines[i], err) || add_line(conf, lines[i], err)) {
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

static const struct entry *find_entry(const struct gc_nodeconf *conf, const char *files)
{
    /* AutoDetect=amd adds the card node to a render node that File names alone. */
    char *first = xstrndup(files, strcspn(files, strstr(files, "/renderD") ? "," : ""));
    const struct entry *found = NULL;

    for (size_t i = 0; i < conf->count && !found; i++) {
        const struct entry *entry = &conf->entries[i];

        if (entry->files ? hostlist_find(entry->files, first) >= 0
                         : !strcmp(entry->line->file, files))
            found = entry;
    }
    xfree(first);
    return found;
}

const struct gc_line *gc_nodeconf_line_of(const struct gc_nodeconf *conf, const char *file)
{
    const struct entry *entry = find_entry(conf, file);

    return entry ? entry->line : NULL;
}

const struct gc_settings *gc_nodeconf_settings(const struct gc_nodeconf *conf, const char *file)
{
    const struct entry *entry = find_entry(conf, file);

    return entry ? entry->settings : NULL;
}

/* Where slurm.conf gives no Type, Slurm takes the lines of any. */
static void walk_type(const struct gc_nodeconf *conf, const char *type, uint64_t configured,
                      gc_nodeconf_visit *visit, void *arg)
{
    unsigned left = (unsigned)MIN(configured, GC_MAX_DEVICES + 1);

    for (const struct entry *entry = conf->entries; left && entry < conf->entries + conf->count;
         entry++) {
        unsigned count = MIN(entry->files ? (unsigned)hostlist_count(entry->files) : 1, left);

        if (type && xstrcasecmp(entry->line->type, type))
            continue;
        visit(entry->line, type, count, arg);
        left -= count;
    }
    if (left)
        visit(NULL, type, left, arg);
}

void gc_nodeconf_walk(const struct gc_nodeconf *conf, const gres_node_state_t *configured,
                      gc_nodeconf_visit *visit, void *arg)
{
    if (!configured->type_cnt)
        walk_type(conf, NULL, gc_gpustate_configured(configured, NULL), visit, arg);
    for (unsigned i = 0; i < configured->type_cnt; i++)
        walk_type(conf, configured->type_name[i], configured->type_cnt_avail[i], visit, arg);
}

struct prediction {
    const struct gc_nodeconf *conf;
    unsigned count;
    struct gc_listed_gpu gpus[GC_MAX_DEVICES + 1];
};

static void predict_gpus(const struct gc_line *line, const char *type, unsigned count, void *arg)
{
    struct prediction *prediction = arg;
    const struct entry *entry = prediction->conf->entries;

    while (line && entry->line != line)
        entry++;
    for (; line && count && prediction->count < ARRAY_SIZE(prediction->gpus); count--)
        prediction->gpus[prediction->count++] = (struct gc_listed_gpu){type, entry->settings};
}

enum gc_layout_result gc_nodeconf_predict(const struct gc_nodeconf *conf,
                                          const gres_node_state_t *configured,
                                          struct gc_layout *layout, struct gc_error *err)
{
    struct prediction prediction;

    prediction.conf = conf;
    prediction.count = 0;
    gc_nodeconf_walk(conf, configured, predict_gpus, &prediction);
    return gc_layout_build(layout, prediction.gpus, prediction.count, err);
}

bool gc_line_ignores_links(const struct gc_line *line, struct gc_error *warning)
{
    return line->sizes && line->links &&
           gc_fail(warning,
                   "Ignoring Links for Name=gpu Type=%s, ChunkSizes takes precedence; take Links "
                   "out of gres.conf line \"%s\"",
                   line->type ? line->type : "(null)", line->text);
}

bool gc_line_ignores_round(const struct gc_line *line, struct gc_error *warning)
{
    return line->round && !xstrcasecmp(line->mode, "prefer") &&
           gc_fail(warning,
                   "Ignoring ChunkRound until ChunkMode=enforce: with ChunkMode=prefer a job gets "
                   "the count that it asks for (gres.conf line \"%s\")",
                   line->text);
}

static void give_line(struct gc_node_lines *node, struct gc_line *line)
{
    xrecalloc(node->lines, node->count + 1, sizeof(*node->lines));
    node->lines[node->count++] = line;
}

static void deal_line(struct gc_node_lines *nodes, struct gc_line *line)
{
    gc_hostlist_t *hosts = line->nodes ? hostlist_create(line->nodes) : NULL;
    char *name;

    for (int i = 0; !line->nodes && i < node_record_count; i++)
        give_line(&nodes[i], line);
    if (!hosts)
        return;
    while ((name = hostlist_shift(hosts))) {
        const node_record_t *node = find_node_record2(name);

        if (node)
            give_line(&nodes[node->index], line);
        free(name);
    }
    hostlist_destroy(hosts);
}

struct gc_node_lines *gc_node_lines_deal(const struct gc_gresconf *file)
{
    struct gc_node_lines *nodes = xcalloc((size_t)node_record_count + 1, sizeof(*nodes));

    for (size_t i = 0; i < file->count; i++)
        deal_line(nodes, file->lines[i]);
    return nodes;
}

void gc_node_lines_destroy(struct gc_node_lines *nodes)
{
    for (int i = 0; i < node_record_count; i++)
        xfree(nodes[i].lines);
    xfree(nodes);
}
