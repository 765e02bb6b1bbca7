/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/layouts/table.h"

#include <search.h>

#include "common/chunk/store.h"
#include "slurm/gpustate.h"

/* Keeps changes away from gc_table_print(), which runs in the saver's thread. */
static pthread_mutex_t print_lock = PTHREAD_MUTEX_INITIALIZER;
static struct gc_table_entry *entries; /* by node index */
static int entry_count;
static bitstr_t *drained_nodes; /* NULL until a node has a drained GPU */
static void *chunks_by_text;
static uint32_t version;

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

struct gc_chunks *gc_chunks_get(const char *text, struct gc_error *err)
{
    struct gc_chunks key = {.text = (char *)text}, *chunks;
    struct gc_chunks **found = tfind(&key, &chunks_by_text, compare_text);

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
    for (unsigned i = 0; i < key.layout.count; i++)
        chunks->devices += key.layout.domains[i].tree->gpus;
    chunks->brief = gc_layout_format(&key.layout, true);
    if (!chunks->brief || !tsearch(chunks, &chunks_by_text, compare_text)) {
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
    tdelete(chunks, &chunks_by_text, compare_text);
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

static void note_drains(int index)
{
    if (entries[index].drains.count && !drained_nodes)
        drained_nodes = bit_alloc(entry_count);
    if (entries[index].drains.count)
        bit_set(drained_nodes, index);
    else if (drained_nodes)
        bit_clear(drained_nodes, index);
}

static void replace_entries(struct gc_table_entry *next, int count)
{
    for (int i = 0; i < entry_count; i++)
        forget(&entries[i]);
    xfree(entries);
    entries = next;
    entry_count = count;
    FREE_NULL_BITMAP(drained_nodes);
    for (int i = 0; i < count; i++)
        note_drains(i);
}

void gc_table_reindex(void)
{
    struct gc_table_entry *next = xcalloc((size_t)node_record_count + 1, sizeof(*next));

    pthread_mutex_lock(&print_lock);
    for (int i = 0; i < entry_count; i++) {
        const node_record_t *node = entries[i].name ? find_node_record2(entries[i].name) : NULL;

        if (node && !next[node->index].name) {
            next[node->index] = entries[i];
            next[node->index].gpus = NULL;
            entries[i] = (struct gc_table_entry){0};
        }
    }
    replace_entries(next, node_record_count);
    pthread_mutex_unlock(&print_lock);
}

void gc_table_clear(void)
{
    pthread_mutex_lock(&print_lock);
    replace_entries(NULL, 0);
    pthread_mutex_unlock(&print_lock);
}

uint32_t gc_table_version(void)
{
    return version;
}

const struct gc_table_entry *gc_table_get(const node_record_t *node)
{
    static const struct gc_table_entry unseen;

    return (int)node->index < entry_count ? &entries[node->index] : &unseen;
}

gres_node_state_t *gc_table_gpus(const node_record_t *node)
{
    struct gc_table_entry *entry = (int)node->index < entry_count ? &entries[node->index] : NULL;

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
static struct gc_table_entry *open_entry(const node_record_t *node)
{
    struct gc_table_entry *entry;

    if ((int)node->index >= entry_count)
        gc_table_reindex();
    pthread_mutex_lock(&print_lock);
    entry = &entries[node->index];
    xfree(entry->name);
    entry->name = xstrdup(node->name);
    entry->gpus = NULL;
    entry->version = ++version;
    return entry;
}

bool gc_table_set(const node_record_t *node, enum gc_origin origin, struct gc_chunks *chunks)
{
    struct gc_table_entry *entry = open_entry(node), old = *entry;
    bool changed;

    entry->origin = origin;
    entry->chunks = chunks;
    changed = xstrcmp(saved_value(&old), saved_value(entry)) != 0;
    gc_chunks_release(old.chunks);
    pthread_mutex_unlock(&print_lock);
    return changed;
}

void gc_table_set_drains(const node_record_t *node, struct gc_drains *drains,
                         struct gc_chunks *numbering)
{
    struct gc_table_entry *entry = open_entry(node), old = *entry;

    entry->drains = *drains;
    entry->numbering = drains->count ? numbering : NULL;
    if (entry->numbering)
        entry->numbering->users++;
    *drains = (struct gc_drains){0};
    gc_drains_clear(&old.drains);
    gc_chunks_release(old.numbering);
    note_drains((int)node->index);
    pthread_mutex_unlock(&print_lock);
}

bool gc_table_has_drains(bitstr_t *nodes)
{
    return drained_nodes && bit_overlap_any(drained_nodes, nodes);
}

bitstr_t *gc_table_drained_nodes(void)
{
    return drained_nodes;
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

int gc_table_print(FILE *lines)
{
    int rc = 0;

    pthread_mutex_lock(&print_lock);
    for (int i = 0; !rc && i < entry_count; i++)
        rc = print_entry(lines, &entries[i]);
    pthread_mutex_unlock(&print_lock);
    return rc;
}
