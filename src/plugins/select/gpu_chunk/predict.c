/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/predict.h"

#include "plugins/select/gpu_chunk/nodegpus.h"
#include "slurm/nodeconf.h"

struct node_lines {
    bool wanted;
    size_t count;
    struct gc_line **lines;
};

static bool wants_prediction(const node_record_t *node)
{
    return gc_node_has_gpus(node) &&
           (gc_roster_get(node)->origin != GC_REPORTED || gc_node_is_asleep(node));
}

static void give_line(struct node_lines *node, struct gc_line *line)
{
    if (!node->wanted)
        return;
    xrecalloc(node->lines, node->count + 1, sizeof(*node->lines));
    node->lines[node->count++] = line;
}

/* One pass over the lines, where asking each node about each line would take their product. */
static void deal_line(struct node_lines *nodes, struct gc_line *line)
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

static int predict_chunks(const node_record_t *node, const struct gc_nodeconf *conf,
                          struct gc_chunks **chunks, struct gc_error *err)
{
    struct gc_layout layout;
    char *text;

    if (gc_nodeconf_predict(conf, gc_nodegpus_of(node), &layout, err))
        return -1;
    if (!layout.count)
        return 0;
    text = gc_layout_format(&layout, false);
    gc_layout_clear(&layout);
    if (!text)
        return gc_fail(err, "out of memory");
    *chunks = gc_chunks_get(text, err);
    free(text);
    return *chunks ? gc_nodegpus_check_layout(gc_nodegpus_of(node), *chunks, err) : -1;
}

static bool reject(node_record_t *node, struct gc_error *err)
{
    /* A node that is up has its own gres.conf, and reports its own faults. */
    if (!gc_node_is_asleep(node))
        return false;
    if (!IS_NODE_DRAIN(node)) {
        error("gpu_chunk: node %s: %s", node->name, err->text);
        drain_nodes(node->name, err->text, slurm_conf.slurm_user_id);
    }
    return gc_roster_set(node, GC_HELD, NULL);
}

/* Whether a gres.conf with no keys for the node shows that it has no chunks. */
static bool shows_no_chunks(const node_record_t *node, const struct gc_nodeconf *conf)
{
    switch (gc_roster_get(node)->origin) {
    case GC_REPORTED:
        /* Only of a cloud node does Slurm require that the controller's gres.conf be right. */
        return IS_NODE_CLOUD(node) && gc_nodeconf_lists_gpus(conf);
    case GC_HELD:
        return gc_nodeconf_lists_gpus(conf);
    default:
        return true;
    }
}

static bool predict(node_record_t *node, const struct node_lines *lines)
{
    struct gc_chunks *chunks = NULL;
    struct gc_error err;
    struct gc_nodeconf *conf = gc_nodeconf_create(lines->lines, lines->count, &err);
    bool changed = false;

    if (!conf || predict_chunks(node, conf, &chunks, &err)) {
        gc_chunks_release(chunks);
        changed = reject(node, &err);
    } else if (chunks || shows_no_chunks(node, conf)) {
        changed = gc_roster_set(node, GC_CONFIGURED, chunks);
    }
    gc_nodeconf_destroy(conf);
    return changed;
}

bool gc_predict_layouts(void)
{
    struct node_lines *nodes = xcalloc((size_t)node_record_count + 1, sizeof(*nodes));
    struct gc_gresconf file = {0};
    bool any = false, changed = false;
    struct gc_error err;

    for (int i = 0; i < node_record_count; i++)
        any |= nodes[i].wanted = wants_prediction(node_record_table_ptr[i]);
    if (any && gc_gresconf_read(&file, GC_LINES_ALL, NULL, &err)) {
        error("gpu_chunk: %s; until then no job gets the GPUs of a node that has never registered",
              err.text);
        any = false;
    }
    for (size_t i = 0; any && i < file.count; i++)
        deal_line(nodes, file.lines[i]);
    for (int i = 0; any && i < node_record_count; i++) {
        if (nodes[i].wanted)
            changed |= predict(node_record_table_ptr[i], &nodes[i]);
        xfree(nodes[i].lines);
    }
    gc_gresconf_clear(&file);
    xfree(nodes);
    return changed;
}
