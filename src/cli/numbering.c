/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/numbering.h"

#include <unistd.h>

#include "cli/client.h"
#include "cli/nodes.h"
#include "common/detect/detect.h"
#include "common/detect/lookup.h"
#include "common/detect/text.h"
#include "slurm/gpuplugin.h"
#include "slurm/gpustate.h"
#include "slurm/nodeconf.h"

/* Where a configless slurmd keeps its copy. */
#define CACHED_SLURM_CONF "/run/slurm/conf/slurm.conf"

/* What the node's configuration says. */
struct settings {
    enum gc_reader reader;
    bool full; /* AutoDetect=full */
    unsigned count;
    char **files; /* that Slurm takes from gres.conf, in its order; or NULL */
};

/* Without one Slurm would look for a controller, and these commands need no Slurm at all. */
static bool has_slurm_conf(void)
{
    const char *chosen = getenv("SLURM_CONF");

    if (chosen)
        return !access(chosen, R_OK);
    return !access(default_slurm_config_file, R_OK) || !access(CACHED_SLURM_CONF, R_OK);
}

static node_record_t *find_node(const char *nodes)
{
    gc_hostlist_t *names = nodes ? hostlist_create(nodes) : NULL;
    char *first = names ? hostlist_shift(names) : NULL;
    node_record_t *node = first ? find_node_record2(first) : NULL;

    free(first);
    if (names)
        hostlist_destroy(names);
    return nodes ? node : gc_nodes_here(NULL);
}

static void take_line(const struct gc_line *line, const char *type, unsigned count, void *arg)
{
    struct gc_gresconf *taken = arg;

    (void)type;
    (void)count;
    if (!line)
        return;
    xrecalloc(taken->lines, taken->count + 1, sizeof(*taken->lines));
    taken->lines[taken->count++] = (struct gc_line *)line;
}

/* Slurm lists the Types in the order of slurm.conf. The keys are about to be written anew. */
static void read_files(struct settings *settings, node_record_t *node, struct gc_gresconf *file)
{
    struct gc_gresconf taken = {0};
    const gres_node_state_t *gpus;
    struct gc_nodeconf *lines;
    struct gc_error ignored;

    gc_gresconf_drop_keys(file);
    lines = gc_nodeconf_create(file->lines, file->count, &ignored);
    gres_init_node_config(node->config_ptr->gres, &node->gres_list);
    gpus = gc_gpustate_find(node->gres_list);
    if (lines && gpus)
        gc_nodeconf_walk(lines, gpus, take_line, &taken);
    settings->files = gc_gresconf_gpu_files(&taken, &settings->count);
    xfree(taken.lines);
    gc_nodeconf_destroy(lines);
}

static int read_settings(struct settings *settings, const char *nodes, struct gc_error *err)
{
    struct gc_gresconf file;
    node_record_t *node;
    int rc;

    if (gc_client_open(err))
        return -1;
    gc_nodes_read();
    node = find_node(nodes);
    rc = gc_gresconf_read(&file, GC_LINES_OF_NODE, node ? node->name : "", err);
    if (!rc) {
        settings->reader = gc_reader_of(gc_gresconf_autodetect(&file));
        settings->full =
            GC_HAS_AUTODETECT_FULL && xstrcasestr(gc_gresconf_autodetect(&file), "full");
    }
    if (!rc && node)
        read_files(settings, node, &file);
    gc_gresconf_clear(&file);
    return rc;
}

/* GPUs that gres.conf does not name come last. */
static int sort_as_written(struct gc_gpus *gpus, const struct settings *settings,
                           struct gc_error *err)
{
    unsigned order[GC_MAX_DEVICES], count = 0;
    struct gc_set left;

    gc_set_fill(&left, gpus->count);
    for (unsigned i = 0; i < settings->count; i++) {
        const struct gc_gpu *gpu = gc_lookup_gpu(gpus, settings->files[i]);

        if (gpu && gc_set_has(&left, (unsigned)(gpu - gpus->gpu))) {
            order[count] = (unsigned)(gpu - gpus->gpu);
            gc_set_remove(&left, order[count++]);
        }
    }
    GC_SET_EACH (index, &left)
        order[count++] = index;
    return gc_gpus_select(gpus, order, count, err);
}

static enum gc_reader choose_reader(const struct settings *settings, const char *root)
{
    char path[PATH_MAX];
    void *library;

    if (settings->full &&
        !access(gc_text_path(path, "%s/proc/driver/nvidia/gpus", root ? root : ""), F_OK))
        return gc_gpuplugin_would_load(GC_READER_NVML, &library) ? GC_READER_NVML
                                                                 : GC_READER_NVIDIA;
    if (!settings->full && (settings->reader || settings->count))
        return settings->reader;
    /* A node with no GPU lines yet gets nvml or rsmi, and only rsmi has an order of its own. */
    return GC_READER_RSMI;
}

static int detect(struct gc_gpus *gpus, const char *root, const struct settings *settings,
                  struct gc_error *err)
{
    enum gc_reader reader = choose_reader(settings, root);
    void *library = NULL;
    struct gc_reading reading = {
        .root = root,
        .reader = reader,
        .library_order = gc_gpuplugin_would_load(reader, &library),
        .rules = GC_READER_RULES,
    };

    if (gc_detect_drivers(gpus, &reading, err))
        return -1;
    if (!reading.library_order)
        return sort_as_written(gpus, settings, err);
    if (reader != GC_READER_RSMI || root || !gpus->count || gpus->gpu[0].vendor != GC_VENDOR_AMD)
        return 0;
    if (gc_detect_follow_rsmi(gpus, library, err))
        return -1;
    gc_reader_rename(gpus, &reading);
    return 0;
}

int gc_numbering_detect(struct gc_gpus *gpus, const char *root, const char *nodes,
                        const char **autodetect, struct gc_error *err)
{
    struct settings settings = {0};
    struct gc_error cause;
    bool unread = has_slurm_conf() && read_settings(&settings, nodes, &cause);
    int rc;

    /* With no slurm.conf, this machine's plugins say nothing of a capture from another. */
    if (!slurm_conf.plugindir && !root)
        slurm_conf.plugindir = xstrdup(GC_SLURM_PLUGINDIR);
    rc = detect(gpus, root, &settings, err);
    if (unread)
        gc_notes_add(&gpus->notes, "slurmd may number the GPUs in another order: %s", cause.text);
    if (settings.full)
        *autodetect = "full";
    else
        *autodetect = !settings.reader && settings.count ? "off" : gc_reader_name(settings.reader);
    xfree_array(settings.files);
    return rc;
}
