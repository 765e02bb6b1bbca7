/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/kinds.h"

#include "cli/client.h"
#include "slurm/gpustate.h"
#include "slurm/hardware.h"

/* False if gres.conf as it is here does not settle the node's layout. */
static bool predict_layout(struct gc_node_kind *kind, const node_info_t *node,
                           const struct gc_node_lines *lines)
{
    struct gc_error ignored;
    struct gc_nodeconf *conf = gc_nodeconf_create(lines->lines, lines->count, &ignored);
    bool known;

    if (!conf)
        return false;
    if (gc_nodeconf_chunked_line(conf))
        known = gc_nodeconf_predict(conf, gc_gpustate_find(kind->gres), &kind->layout, &ignored) ==
                    GC_LAYOUT_OK &&
                kind->layout.count;
    else /* A node that has chunks but no lines here has a gres.conf of its own. */
        known = gc_nodeconf_lists_gpus(conf) || !gc_client_layout_text(node);
    gc_nodeconf_destroy(conf);
    return known;
}

static void kind_destroy(struct gc_node_kind *kind)
{
    FREE_NULL_LIST(kind->gres);
    gc_layout_clear(&kind->layout);
    xfree(kind->key);
    xfree(kind);
}

/* NULL if the node has no GPUs. */
static struct gc_node_kind *kind_create(const node_info_t *node, const struct gc_node_lines *lines)
{
    const node_record_t *record = find_node_record2(node->name);
    const gres_node_state_t *gpus;
    struct gc_node_kind *kind;
    char *layout;

    if (!xstrcasestr(node->gres, "gpu"))
        return NULL;
    kind = xmalloc(sizeof(*kind));
    if (record)
        gres_init_node_config(record->config_ptr->gres, &kind->gres);
    gpus = gc_gpustate_find(kind->gres);
    /* A dynamic node, for one, is not in slurm.conf. */
    if (!record || !gpus || !predict_layout(kind, node, &lines[record->index]) ||
        gc_layout_extent(&kind->layout) > gpus->gres_cnt_avail) {
        kind->key = xstrdup("unknown");
        return kind;
    }
    kind->node =
        gc_hardware_read(&kind->room, record, gpus, kind->layout.count ? &kind->layout : NULL);
    layout = gc_layout_format(&kind->layout, false);
    kind->key = xstrdup_printf("%u %u %u %" PRIu64 " %s %s", record->tot_sockets, record->cores,
                               record->cpus, record->real_memory, record->config_ptr->gres, layout);
    free(layout);
    return kind;
}

/* Takes over `kind`, and returns its number. */
static int add_kind(struct gc_node_kinds *kinds, struct gc_node_kind *kind)
{
    for (unsigned i = kinds->count; i--;) {
        if (!strcmp(kinds->kind[i]->key, kind->key)) {
            kind_destroy(kind);
            return (int)i;
        }
    }
    kinds->kind[kinds->count] = kind;
    return (int)kinds->count++;
}

void gc_node_kinds_find(struct gc_node_kinds *kinds, const node_info_msg_t *nodes,
                        const struct gc_node_lines *lines)
{
    *kinds = (struct gc_node_kinds){
        .kind = xcalloc(nodes->record_count + 1, sizeof(struct gc_node_kind *)),
        .of_node = xcalloc(nodes->record_count + 1, sizeof(int)),
    };
    for (uint32_t i = 0; i < nodes->record_count; i++) {
        const node_info_t *node = &nodes->node_array[i];
        struct gc_node_kind *kind = node->name ? kind_create(node, lines) : NULL;

        kinds->of_node[i] = kind ? add_kind(kinds, kind) : -1;
    }
}

void gc_node_kinds_clear(struct gc_node_kinds *kinds)
{
    while (kinds->count)
        kind_destroy(kinds->kind[--kinds->count]);
    xfree(kinds->kind);
    xfree(kinds->of_node);
}
