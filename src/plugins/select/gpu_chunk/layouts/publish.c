/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/layouts/publish.h"

/* Returns the text, to xfree(). */
static char *describe(const node_record_t *node, const struct gc_table_entry *entry)
{
    const char *gres = node->gres ? node->gres : node->config_ptr->gres;
    const struct gc_drains *drains = &entry->drains;
    const struct gc_chunks *chunks = entry->chunks;
    char *drained = drains->count ? gc_drains_format(drains) : NULL, *text = NULL;

    if (drained)
        xstrfmtcat(text, GC_DRAINS_LABEL "%s ", drained);
    xstrfmtcat(text, GC_LAYOUT_LABEL "%s",
               gc_layout_follows_gres(&chunks->layout, gres) ? chunks->brief : chunks->text);
    free(drained);
    return text;
}

static bool fill(char **field, const node_record_t *node, const struct gc_table_entry *entry)
{
    char *empty = NULL, *text;

    if (__atomic_load_n(field, __ATOMIC_ACQUIRE))
        return false;
    text = describe(node, entry);
    if (!__atomic_compare_exchange_n(field, &empty, text, false, __ATOMIC_RELEASE,
                                     __ATOMIC_RELAXED))
        xfree(text);
    return true;
}

static void show(node_record_t *node, const struct gc_table_entry *entry)
{
    if (!entry->chunks || gc_layout_unlabel(node->comment) || gc_layout_unlabel(node->extra) ||
        fill(&node->comment, node, entry))
        return;
    /* With this setting Slurm reads Extra as JSON. */
    if (!xstrcasestr(slurm_conf.sched_params, "extra_constraints"))
        fill(&node->extra, node, entry);
}

void gc_publish(const struct gc_table *table, node_record_t *node)
{
    const struct gc_table_entry *entry = gc_table_get(table, node);
    char **fields[] = {&node->comment, &node->extra};

    for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
        if (gc_layout_unlabel(*fields[i]) || (entry->chunks && *fields[i] && !**fields[i]))
            xfree(*fields[i]);
    show(node, entry);
    last_node_update = time(NULL);
}

void gc_publish_missing(const struct gc_table *table, time_t *checked)
{
    if (last_node_update < __atomic_exchange_n(checked, time(NULL), __ATOMIC_RELAXED))
        return;
    for (int i = 0; i < node_record_count; i++) {
        node_record_t *node = node_record_table_ptr[i];

        if (node)
            show(node, gc_table_get(table, node));
    }
}
