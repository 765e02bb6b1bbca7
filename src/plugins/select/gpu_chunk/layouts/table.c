/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/layouts/table.h"

#include <search.h>

#include "common/chunk/store.h"
#include "slurm/gpustate.h"

/* Keeps changes away from gc_table_print(), which runs in the saver's thread. */
static pthread_mutex_t print_lock = PTHREAD_MUTEX_INITIALIZER;
static struct gc_table_entry *entries; /* by node index */
static int entry_count;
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
    xfree(entry->name);
    *entry = (struct gc_table_entry){0};
}

static void replace_entries(struct gc_table_entry *next, int count)
{
    for (int i = 0; i < entry_count; i++)
        forget(&entries[i]);
    xfree(entries);
    entries = next;
    entry_count = count;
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
    return entry->origin == GC_HELD ? GC_STORE_HELD : NULL;
}

bool gc_table_set(const node_record_t *node, enum gc_origin origin, struct gc_chunks *chunks)
{
    struct gc_table_entry next = {xstrdup(node->name), origin, chunks, NULL, ++version}, *entry;
    bool changed;

    if ((int)node->index >= entry_count)
        gc_table_reindex();
    pthread_mutex_lock(&print_lock);
    entry = &entries[node->index];
    changed = xstrcmp(saved_value(entry), saved_value(&next)) != 0;
    forget(entry);
    *entry = next;
    pthread_mutex_unlock(&print_lock);
    return changed;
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

void gc_table_print(FILE *lines)
{
    pthread_mutex_lock(&print_lock);
    for (int i = 0; i < entry_count; i++)
        if (saved_value(&entries[i]))
            gc_store_print_node(lines, entries[i].name, saved_value(&entries[i]));
    pthread_mutex_unlock(&print_lock);
}
