/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/gresconf.h"

#include <unistd.h>

/* It is NULL in a process without the preload. */
#pragma weak gpu_chunk_keys_show

enum {
    QUOTED_LINE_LENGTH = 200
};

/* Slurm's parser hands its callbacks no context. */
static __thread struct {
    enum gc_line_choice choice;
    const char *node;
    struct gc_gresconf *conf;
} reading;

bool gc_line_has_keys(const struct gc_line *line)
{
    return line->sizes || line->order || line->round || line->mode;
}

bool gc_line_is_gpu(const struct gc_line *line)
{
    return !xstrcasecmp(line->name, "gpu");
}

static void line_destroy(struct gc_line *line)
{
    char **values[] = {&line->nodes, &line->name,  &line->type,  &line->file,       &line->count,
                       &line->cores, &line->links, &line->flags, &line->autodetect, &line->sizes,
                       &line->order, &line->round, &line->mode,  &line->text};

    for (size_t i = 0; i < ARRAY_SIZE(values); i++)
        xfree(*values[i]);
    xfree(line);
}

static bool applies(const char *nodes)
{
    gc_hostlist_t *hosts;
    bool found;

    if (!nodes || reading.choice != GC_LINES_OF_NODE)
        return true;
    hosts = hostlist_create(nodes);
    if (!hosts)
        return false;
    found = hostlist_find(hosts, reading.node) >= 0;
    hostlist_destroy(hosts);
    return found;
}

static void get_either(char **value, const char *key, const char *alias, s_p_hashtbl_t *table)
{
    if (!s_p_get_string(value, key, table) && alias)
        s_p_get_string(value, alias, table);
}

static struct gc_line *line_parse(char *text)
{
#define KEY(name)                         \
    {                                     \
        .key = (name), .type = S_P_STRING \
    }
    static const s_p_options_t keys[] = {
        KEY("AutoDetect"), KEY("Count"),      KEY("CPUs"),       KEY("Cores"),
        KEY("File"),       KEY("Files"),      KEY("Flags"),      KEY("Link"),
        KEY("Links"),      KEY("Name"),       KEY("NodeName"),   KEY("MultipleFiles"),
        KEY("Type"),       KEY("ChunkSizes"), KEY("ChunkOrder"), KEY("ChunkRound"),
        KEY("ChunkMode"),  {.key = NULL},
    };
#undef KEY
    s_p_hashtbl_t *table = s_p_hashtbl_create(keys);
    struct gc_line *line = NULL;
    char *rest = text;

    if (s_p_parse_line(table, text, &rest) && !rest[strspn(rest, " \t\r\n\v\f")]) {
        line = xmalloc(sizeof(*line));
        line->multiple_files = s_p_get_string(&line->file, "MultipleFiles", table);
        if (!line->multiple_files)
            get_either(&line->file, "File", "Files", table);
        get_either(&line->cores, "Cores", "CPUs", table);
        get_either(&line->links, "Link", "Links", table);
        s_p_get_string(&line->nodes, "NodeName", table);
        s_p_get_string(&line->name, "Name", table);
        s_p_get_string(&line->type, "Type", table);
        s_p_get_string(&line->count, "Count", table);
        s_p_get_string(&line->flags, "Flags", table);
        s_p_get_string(&line->autodetect, "AutoDetect", table);
        s_p_get_string(&line->sizes, "ChunkSizes", table);
        s_p_get_string(&line->order, "ChunkOrder", table);
        s_p_get_string(&line->round, "ChunkRound", table);
        s_p_get_string(&line->mode, "ChunkMode", table);
    }
    s_p_hashtbl_destroy(table);
    return line;
}

static char *quote_line(const char *text)
{
    size_t length = strcspn(text, "\r\n");

    while (length && strchr(" \t", text[length - 1]))
        length--;
    return xstrdup_printf("%.*s%s", (int)MIN(length, QUOTED_LINE_LENGTH), text,
                          length > QUOTED_LINE_LENGTH ? "..." : "");
}

/* Called with a line's first key. It takes the whole line, and leaves Slurm's table empty. */
static int on_line(void **dest, slurm_parser_enum_t type, const char *key, const char *value,
                   const char *rest, char **leftover)
{
    struct gc_gresconf *conf = reading.conf;
    bool may_have_keys = !xstrncasecmp(key, "Chunk", 5) || xstrcasestr(rest, "Chunk");
    const char *quote = !*value || strpbrk(value, " \t") ? "\"" : "";
    struct gc_line *line;
    char *text;

    (void)dest;
    (void)type;
    *leftover += strlen(*leftover);
    if ((reading.choice == GC_LINES_WITH_KEYS && !may_have_keys) ||
        (!xstrcasecmp(key, "NodeName") && !applies(value)))
        return 0;

    text = xstrdup_printf("%s=%s%s%s%s", key, quote, value, quote, rest);
    line = line_parse(text);
    if (!line) {
        xfree(text);
        *leftover = (char *)rest; /* so that Slurm reports the file and line number */
        return *rest ? 0 : -1;
    }
    line->text = quote_line(text);
    xfree(text);
    if (line->autodetect && !line->nodes && !line->name) {
        xfree(conf->autodetect);
        conf->autodetect = xstrdup(line->autodetect);
    }
    if (!applies(line->nodes) ||
        (reading.choice == GC_LINES_WITH_KEYS && !gc_line_has_keys(line))) {
        line_destroy(line);
        return 0;
    }
    xrecalloc(conf->lines, conf->count + 1, sizeof(*conf->lines));
    conf->lines[conf->count++] = line;
    return 0;
}

static void put_in_slurm_order(struct gc_gresconf *conf)
{
    struct gc_line **sorted = xcalloc(conf->count + 1, sizeof(*sorted));
    size_t next = 0;

    for (int named = 0; named < 2; named++)
        for (size_t i = 0; i < conf->count; i++)
            if ((conf->lines[i]->nodes != NULL) == named)
                sorted[next++] = conf->lines[i];
    xfree(conf->lines);
    conf->lines = sorted;
}

int gc_gresconf_read(struct gc_gresconf *conf, enum gc_line_choice choice, const char *node,
                     struct gc_error *err)
{
    return gc_gresconf_read_file(conf, NULL, choice, node, err);
}

int gc_gresconf_read_file(struct gc_gresconf *conf, const char *path, enum gc_line_choice choice,
                          const char *node, struct gc_error *err)
{
#define FIRST(name)                                          \
    {                                                        \
        .key = (name), .type = S_P_ARRAY, .handler = on_line \
    }
    static const s_p_options_t first_keys[] = {
        FIRST("AutoDetect"), FIRST("Name"),       FIRST("NodeName"),  FIRST("ChunkSizes"),
        FIRST("ChunkOrder"), FIRST("ChunkRound"), FIRST("ChunkMode"), {.key = NULL},
    };
#undef FIRST
    s_p_hashtbl_t *table;
    int rc;

    *conf = (struct gc_gresconf){.path = path ? xstrdup(path) : get_extra_conf_path("gres.conf")};
    if (access(conf->path, F_OK))
        return 0;

    reading.choice = choice;
    reading.node = node;
    reading.conf = conf;
    table = s_p_hashtbl_create(first_keys);
    if (gpu_chunk_keys_show)
        gpu_chunk_keys_show(true);
    rc = gc_compat_parse_file(table, conf->path);
    if (gpu_chunk_keys_show)
        gpu_chunk_keys_show(false);
    s_p_hashtbl_destroy(table);
    put_in_slurm_order(conf);
    if (rc != SLURM_SUCCESS)
        return gc_fail(err,
                       "cannot read %s: fix the error above (a line is Key=value pairs, and a "
                       "value with blanks needs quotes)",
                       conf->path);
    return 0;
}

void gc_gresconf_clear(struct gc_gresconf *conf)
{
    for (size_t i = 0; i < conf->count; i++)
        line_destroy(conf->lines[i]);
    xfree(conf->lines);
    xfree(conf->autodetect);
    xfree(conf->path);
    conf->count = 0;
}

void gc_gresconf_drop_keys(struct gc_gresconf *conf)
{
    for (size_t i = 0; i < conf->count; i++) {
        xfree(conf->lines[i]->sizes);
        xfree(conf->lines[i]->order);
        xfree(conf->lines[i]->round);
        xfree(conf->lines[i]->mode);
    }
}

const char *gc_gresconf_autodetect(const struct gc_gresconf *conf)
{
    for (size_t i = 0; i < conf->count; i++)
        if (conf->lines[i]->nodes && conf->lines[i]->autodetect)
            return conf->lines[i]->autodetect;
    return conf->autodetect;
}

static void add_file(char ***files, unsigned *count, const char *file)
{
    xrecalloc(*files, *count + 2, sizeof(**files));
    (*files)[(*count)++] = xstrdup(file);
}

char **gc_gresconf_gpu_files(const struct gc_gresconf *conf, unsigned *count)
{
    char **files = xcalloc(1, sizeof(*files));

    *count = 0;
    for (size_t i = 0; i < conf->count; i++) {
        const struct gc_line *line = conf->lines[i];
        gc_hostlist_t *names;
        char *name;

        if (!gc_line_is_gpu(line) || !line->file)
            continue;
        if (line->multiple_files) {
            add_file(&files, count, line->file);
        } else if ((names = hostlist_create(line->file))) {
            while (*count <= GC_MAX_DEVICES && (name = hostlist_shift(names))) {
                add_file(&files, count, name);
                free(name);
            }
            hostlist_destroy(names);
        }
    }
    return files;
}
