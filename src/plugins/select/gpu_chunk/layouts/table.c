/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/layouts/table.h"

#include <search.h>

#include "common/chunk/store.h"
#include "slurm/gpustate.h"

static int compare_text(const void *a, const void *b)
{
    return strcmp(((const struct gc_chunks *)a)->text, ((const struct gc_chunks *)b)->text);
}

static void chunks_destroy(struct gc_chunks *chunks)
{
    gc_layout_clear(&chunks->layout);
    xfree(chunks->text);
    free(chunks->brief);
    xfree(chunks);
}

struct gc_chunks *gc_chunks_get(struct gc_table *table, const char *text, struct gc_error *err)
{
    struct gc_chunks key = {.text = (char *)text}, *chunks;
    struct gc_chunks **found = tfind(&key, &table->chunks_by_text, compare_text);

    if (found) {
        (*found)->users++;
        return *found;
    }
    if (gc_layout_parse(&key.layout, text, err))
        return NULL;
    chunks = xmalloc(sizeof(*chunks));
    chunks->text = xstrdup(text);
    chunks->layout = key.layout;
    chunks->extent = gc_layout_extent(&key.layout);
    chunks->users = 1;
    chunks->table = table;
    for (unsigned i = 0; i < key.layout.count; i++)
        chunks->devices += key.layout.domains[i].tree->gpus;
    chunks->brief = gc_layout_format(&key.layout, true);
    if (!chunks->brief || !tsearch(chunks, &table->chunks_by_text, compare_text)) {
        gc_fail(err, "out of memory");
        chunks_destroy(chunks);
        return NULL;
    }
    return chunks;
}

void gc_chunks_release(struct gc_chunks *chunks)
{
    if (!chunks || --chunks->users)
        return;
    tdelete(chunks, &chunks->table->chunks_by_text, compare_text);
    chunks_destroy(chunks);
}

static void forget(struct gc_table_entry *entry)
{
    gc_chunks_release(entry->chunks);
    gc_chunks_release(entry->numbering);
    gc_drains_clear(&entry->drains);
    xfree(entry->name);
    *entry = (struct gc_table_entry){0};
}

static void note_drains(struct gc_table *table, int index)
{
    if (table->entries[index].drains.count && !table->drained_nodes)
        table->drained_nodes = bit_alloc(table->entry_count);
    if (table->entries[index].drains.count)
        bit_set(table->drained_nodes, index);
    else if (table->drained_nodes)
        bit_clear(table->drained_nodes, index);
}

static void replace_entries(struct gc_table *table, struct gc_table_entry *next, int count)
{
    for (int i = 0; i < table->entry_count; i++)
        forget(&table->entries[i]);
    xfree(table->entries);
    table->entries = next;
    table->entry_count = count;
    FREE_NULL_BITMAP(table->drained_nodes);
    for (int i = 0; i < count; i++)
        note_drains(table, i);
}

void gc_table_reindex(struct gc_table *table)
{
    struct gc_table_entry *next = xcalloc((size_t)node_record_count + 1, sizeof(*next));

    pthread_mutex_lock(&table->print_lock);
    for (int i = 0; i < table->entry_count; i++) {
        const node_record_t *node =
            table->entries[i].name ? find_node_record2(table->entries[i].name) : NULL;

        if (node && !next[node->index].name) {
            next[node->index] = table->entries[i];
            next[node->index].gpus = NULL;
            table->entries[i] = (struct gc_table_entry){0};
        }
    }
    replace_entries(table, next, node_record_count);
    pthread_mutex_unlock(&table->print_lock);
}

void gc_table_clear(struct gc_table *table)
{
    pthread_mutex_lock(&table->print_lock);
    replace_entries(table, NULL, 0);
    pthread_mutex_unlock(&table->print_lock);
}

const struct gc_table_entry *gc_table_get(const struct gc_table *table, const node_record_t *node)
{
    static const struct gc_table_entry unseen;

    return (int)node->index < table->entry_count ? &table->entries[node->index] : &unseen;
}

gres_node_state_t *gc_table_gpus(const struct gc_table *table, const node_record_t *node)
{
    struct gc_table_entry *entry =
        (int)node->index < table->entry_count ? &table->entries[node->index] : NULL;

    if (!entry)
        return gc_gpustate_find(node->gres_list);
    if (!entry->gpus)
        entry->gpus = gc_gpustate_find(node->gres_list);
    return entry->gpus;
}

/* NULL if nothing is saved for the node. */
static const char *saved_value(const struct gc_table_entry *entry)
{
    if (entry->origin == GC_REPORTED)
        return entry->chunks ? entry->chunks->text : GC_STORE_PLAIN;
    if (entry->origin == GC_HELD)
        return GC_STORE_HELD;
    return entry->drains.count ? GC_STORE_UNSEEN : NULL;
}

/* Returns with the print lock held. */
static struct gc_table_entry *open_entry(struct gc_table *table, const node_record_t *node)
{
    struct gc_table_entry *entry;

    if ((int)node->index >= table->entry_count)
        gc_table_reindex(table);
    pthread_mutex_lock(&table->print_lock);
    entry = &table->entries[node->index];
    xfree(entry->name);
    entry->name = xstrdup(node->name);
    entry->gpus = NULL;
    entry->version = ++table->version;
    return entry;
}

bool gc_table_set(struct gc_table *table, const node_record_t *node, enum gc_origin origin,
                  struct gc_chunks *chunks)
{
    struct gc_table_entry *entry = open_entry(table, node), old = *entry;
    bool changed;

    entry->origin = origin;
    entry->chunks = chunks;
    changed = xstrcmp(saved_value(&old), saved_value(entry)) != 0;
    gc_chunks_release(old.chunks);
    pthread_mutex_unlock(&table->print_lock);
    return changed;
}

void gc_table_set_drains(struct gc_table *table, const node_record_t *node,
                         struct gc_drains *drains, struct gc_chunks *numbering)
{
    struct gc_table_entry *entry = open_entry(table, node), old = *entry;

    entry->drains = *drains;
    entry->numbering = drains->count ? numbering : NULL;
    if (entry->numbering)
        entry->numbering->users++;
    *drains = (struct gc_drains){0};
    gc_drains_clear(&old.drains);
    gc_chunks_release(old.numbering);
    note_drains(table, (int)node->index);
    pthread_mutex_unlock(&table->print_lock);
}

bool gc_table_has_drains(const struct gc_table *table, bitstr_t *nodes)
{
    /* The sizes differ only while Slurm reads its configuration, when it starts no job. */
    return table->drained_nodes && bit_size(nodes) == table->entry_count &&
           bit_overlap_any(table->drained_nodes, nodes);
}

bool gc_node_is_asleep(const node_record_t *node)
{
    return IS_NODE_POWERED_DOWN(node) || IS_NODE_POWERING_DOWN(node) || IS_NODE_POWERING_UP(node);
}

bool gc_table_trusts(const node_record_t *node, const struct gc_table_entry *entry)
{
    return entry->origin == GC_REPORTED ||
           (entry->origin == GC_CONFIGURED && (IS_NODE_CLOUD(node) || gc_node_is_asleep(node)));
}

static int print_entry(FILE *lines, const struct gc_table_entry *entry)
{
    char *drains = entry->drains.count ? gc_drains_format(&entry->drains) : NULL;
    const struct gc_stored stored = {entry->name, saved_value(entry), drains,
                                     entry->numbering ? entry->numbering->text : GC_STORE_HELD};

    if (entry->drains.count && !drains)
        return -1;
    if (stored.value)
        gc_store_print_node(lines, &stored);
    free(drains);
    return 0;
}

int gc_table_print(struct gc_table *table, FILE *lines)
{
    int rc = 0;

    pthread_mutex_lock(&table->print_lock);
    for (int i = 0; !rc && i < table->entry_count; i++)
        rc = print_entry(lines, &table->entries[i]);
    pthread_mutex_unlock(&table->print_lock);
    return rc;
}
