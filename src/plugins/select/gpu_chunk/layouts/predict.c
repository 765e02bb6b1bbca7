/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/layouts/predict.h"

#include "plugins/select/gpu_chunk/quirks/mask.h"
#include "slurm/nodeconf.h"

static bool wants_prediction(const struct gc_table *table, const node_record_t *node)
{
    return gc_node_has_gpus(node) &&
           (gc_table_get(table, node)->origin != GC_REPORTED || gc_node_is_asleep(node));
}

static int predict_chunks(struct gc_table *table, const node_record_t *node,
                          const struct gc_nodeconf *conf, struct gc_chunks **chunks,
                          struct gc_error *err)
{
    struct gc_layout layout;
    char *text;

    if (gc_nodeconf_predict(conf, gc_gpustate_of(node), &layout, err))
        return -1;
    if (!layout.count)
        return 0;
    text = gc_layout_format(&layout, false);
    gc_layout_clear(&layout);
    if (!text)
        return gc_fail(err, "out of memory");
    *chunks = gc_chunks_get(table, text, err);
    free(text);
    return *chunks ? gc_gpustate_check_layout(gc_gpustate_of(node), *chunks, err) : -1;
}

static bool reject(struct gc_table *table, node_record_t *node, struct gc_error *err)
{
    /* A node that is up has its own gres.conf, and reports its own faults. */
    if (!gc_node_is_asleep(node))
        return false;
    if (!IS_NODE_DRAIN(node)) {
        error("gpu_chunk: node %s: %s", node->name, err->text);
        drain_nodes(node->name, err->text, slurm_conf.slurm_user_id);
    }
    return gc_table_set(table, node, GC_HELD, NULL);
}

/* Whether a gres.conf with no keys for the node shows that it has no chunks. */
static bool shows_no_chunks(const struct gc_table *table, const node_record_t *node,
                            const struct gc_nodeconf *conf)
{
    switch (gc_table_get(table, node)->origin) {
    case GC_REPORTED:
        /* Only of a cloud node does Slurm require that the controller's gres.conf be right. */
        return IS_NODE_CLOUD(node) && gc_nodeconf_lists_gpus(conf);
    case GC_HELD:
        return gc_nodeconf_lists_gpus(conf);
    default:
        return true;
    }
}

/* Then the report stands, since detection may have put the node's Types in another order. */
static bool repeats_report(const struct gc_table *table, const node_record_t *node,
                           const struct gc_chunks *chunks)
{
    const struct gc_table_entry *entry = gc_table_get(table, node);

    return entry->origin == GC_REPORTED && entry->chunks && chunks &&
           !strcmp(entry->chunks->brief, chunks->brief);
}

static bool predict(struct gc_table *table, node_record_t *node, const struct gc_node_lines *lines)
{
    struct gc_chunks *chunks = NULL;
    struct gc_error err;
    struct gc_nodeconf *conf = gc_nodeconf_create(lines->lines, lines->count, &err);
    bool changed = false;

    if (!conf || predict_chunks(table, node, conf, &chunks, &err)) {
        gc_chunks_release(chunks);
        changed = reject(table, node, &err);
    } else if (repeats_report(table, node, chunks)) {
        gc_chunks_release(chunks);
    } else if (chunks || shows_no_chunks(table, node, conf)) {
        changed = gc_table_set(table, node, GC_CONFIGURED, chunks);
    }
    gc_nodeconf_destroy(conf);
    return changed;
}

bool gc_predict_layouts(struct gc_table *table)
{
    struct gc_node_lines *lines;
    struct gc_gresconf file;
    struct gc_error err;
    bool changed = false;
    int index = 0;

    while (index < node_record_count && !wants_prediction(table, node_record_table_ptr[index]))
        index++;
    if (index == node_record_count)
        return false;
    if (gc_gresconf_read(&file, GC_LINES_ALL, NULL, &err)) {
        error("gpu_chunk: %s; until then no job gets the GPUs of a node that has never registered",
              err.text);
    } else {
        lines = gc_node_lines_deal(&file);
        for (; index < node_record_count; index++)
            if (wants_prediction(table, node_record_table_ptr[index]))
                changed |= predict(table, node_record_table_ptr[index], &lines[index]);
        gc_node_lines_destroy(lines);
    }
    gc_gresconf_clear(&file);
    return changed;
}
