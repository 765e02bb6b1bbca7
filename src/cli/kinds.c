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

static struct gc_node_kinds kinds_make(uint32_t node_count)
{
    return (struct gc_node_kinds){
        .kind = xcalloc(node_count + 1, sizeof(struct gc_node_kind *)),
        .of_node = xcalloc(node_count + 1, sizeof(int)),
    };
}

void gc_node_kinds_find(struct gc_node_kinds *kinds, const node_info_msg_t *nodes,
                        const struct gc_node_lines *lines)
{
    *kinds = kinds_make(nodes->record_count);
    for (uint32_t i = 0; i < nodes->record_count; i++) {
        const node_info_t *node = &nodes->node_array[i];
        struct gc_node_kind *kind = node->name ? kind_create(node, lines) : NULL;

        kinds->of_node[i] = kind ? add_kind(kinds, kind) : -1;
    }
}

/* A client is not told which cores a GPU is beside, so the node is one socket. */
static struct gc_node_kind *kind_as_shown(const struct gc_snapshot_node *node)
{
    const node_info_t *info = node->info;
    const struct gc_layout *layout = &node->shape->layout;
    uint16_t threads = (uint16_t)gc_client_core_cpus(info), cores = info->cpus_efctv / threads;
    const node_record_t record = {
        .tot_sockets = 1,
        .cores = cores,
        .tot_cores = cores,
        .tpc = threads,
        .real_memory = info->real_memory,
        .mem_spec_limit = info->mem_spec_limit,
    };
    struct gc_node_kind *kind = xmalloc(sizeof(*kind));
    const gres_node_state_t *gpus;

    gres_init_node_config(info->gres, &kind->gres);
    gpus = gc_gpustate_find(kind->gres);
    if (gpus && gc_layout_extent(layout) <= gpus->gres_cnt_avail)
        kind->node = gc_hardware_read(&kind->room, &record, gpus, layout->count ? layout : NULL);
    kind->key = xstrdup_printf("%p %u %u %" PRIu64 " %" PRIu64, (const void *)node->shape, cores,
                               threads, info->real_memory, info->mem_spec_limit);
    return kind;
}

void gc_node_kinds_as_shown(struct gc_node_kinds *kinds, const struct gc_snapshot *snapshot)
{
    gres_init();
    *kinds = kinds_make(snapshot->loaded->record_count);
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct gc_snapshot_node *node = &snapshot->nodes[i];

        kinds->of_node[i] = node->shape ? add_kind(kinds, kind_as_shown(node)) : -1;
    }
}

void gc_node_kinds_clear(struct gc_node_kinds *kinds)
{
    while (kinds->count)
        kind_destroy(kinds->kind[--kinds->count]);
    xfree(kinds->kind);
    xfree(kinds->of_node);
}

bool gc_node_kinds_stock(struct gc_stock *stock, const struct gc_node_kinds *kinds,
                         bitstr_t *eligible, const struct gc_request *request)
{
    unsigned *counts = xcalloc(kinds->count + 1, sizeof(*counts));
    bool known = true;

    for (bitoff_t i = 0; i < bit_size(eligible); i++)
        if (bit_test(eligible, i) && kinds->of_node[i] >= 0)
            counts[kinds->of_node[i]]++;
    stock->supplies = xcalloc(kinds->count + 1, sizeof(*stock->supplies));
    for (unsigned k = 0; k < kinds->count; k++) {
        known &= !counts[k] || kinds->kind[k]->node;
        if (!counts[k] || !kinds->kind[k]->node)
            continue;
        gc_hardware_keep_types(kinds->kind[k]->node, gc_gpustate_find(kinds->kind[k]->gres),
                               request);
        stock->supplies[stock->count++] =
            (struct gc_supply){.node = kinds->kind[k]->node, .count = counts[k]};
    }
    xfree(counts);
    return known;
}

char *gc_stock_advice(const struct gc_stock *stock, const struct gc_request *request)
{
    char *text = NULL, *copy;
    size_t length;
    FILE *out = open_memstream(&text, &length);

    if (out) {
        gc_advice_print(out, stock, request);
        fclose(out);
    }
    copy = xstrdup(text ? text : "");
    free(text);
    return copy;
}
