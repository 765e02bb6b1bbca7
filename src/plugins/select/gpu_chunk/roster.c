/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/roster.h"

#include <search.h>

#include "common/store.h"
#include "slurm/gpustate.h"

/* Keeps changes away from gc_roster_print(), which runs in the saver's thread. */
static pthread_mutex_t print_lock = PTHREAD_MUTEX_INITIALIZER;
static struct gc_known *entries; /* by node index */
static int entry_count;
static void *chunks_by_text;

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
    chunks = xmalloc(sizeof(*chunks) + key.layout.count * sizeof(chunks->type_id[0]));
    chunks->text = xstrdup(text);
    chunks->layout = key.layout;
    chunks->extent = gc_layout_extent(&key.layout);
    chunks->users = 1;
    for (unsigned i = 0; i < key.layout.count; i++) {
        chunks->type_id[i] = gres_build_id(key.layout.domains[i].type);
        chunks->devices += key.layout.domains[i].tree->count;
    }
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

static void forget(struct gc_known *known)
{
    gc_chunks_release(known->chunks);
    xfree(known->name);
    *known = (struct gc_known){0};
}

static void replace_entries(struct gc_known *next, int count)
{
    for (int i = 0; i < entry_count; i++)
        forget(&entries[i]);
    xfree(entries);
    entries = next;
    entry_count = count;
}

void gc_roster_reindex(void)
{
    struct gc_known *next = xcalloc((size_t)node_record_count + 1, sizeof(*next));

    pthread_mutex_lock(&print_lock);
    for (int i = 0; i < entry_count; i++) {
        const node_record_t *node = entries[i].name ? find_node_record2(entries[i].name) : NULL;

        if (node && !next[node->index].name) {
            next[node->index] = entries[i];
            next[node->index].gpus = NULL;
            entries[i] = (struct gc_known){0};
        }
    }
    replace_entries(next, node_record_count);
    pthread_mutex_unlock(&print_lock);
}

void gc_roster_clear(void)
{
    pthread_mutex_lock(&print_lock);
    replace_entries(NULL, 0);
    pthread_mutex_unlock(&print_lock);
}

const struct gc_known *gc_roster_get(const node_record_t *node)
{
    static const struct gc_known unseen;

    return (int)node->index < entry_count ? &entries[node->index] : &unseen;
}

gres_node_state_t *gc_roster_gpus(const node_record_t *node)
{
    struct gc_known *known = (int)node->index < entry_count ? &entries[node->index] : NULL;

    if (!known)
        return gc_gpustate_find(node->gres_list);
    if (!known->gpus)
        known->gpus = gc_gpustate_find(node->gres_list);
    return known->gpus;
}

/* NULL if nothing is saved for the node. */
static const char *saved_value(const struct gc_known *known)
{
    if (known->origin == GC_REPORTED)
        return known->chunks ? known->chunks->text : GC_STORE_PLAIN;
    return known->origin == GC_HELD ? GC_STORE_HELD : NULL;
}

bool gc_roster_set(const node_record_t *node, enum gc_origin origin, struct gc_chunks *chunks)
{
    struct gc_known next = {xstrdup(node->name), origin, chunks, NULL}, *known;
    bool changed;

    if ((int)node->index >= entry_count)
        gc_roster_reindex();
    pthread_mutex_lock(&print_lock);
    known = &entries[node->index];
    changed = xstrcmp(saved_value(known), saved_value(&next)) != 0;
    forget(known);
    *known = next;
    pthread_mutex_unlock(&print_lock);
    return changed;
}

bool gc_node_is_asleep(const node_record_t *node)
{
    return IS_NODE_POWERED_DOWN(node) || IS_NODE_POWERING_DOWN(node) || IS_NODE_POWERING_UP(node);
}

bool gc_roster_trusts(const node_record_t *node, const struct gc_known *known)
{
    return known->origin == GC_REPORTED ||
           (known->origin == GC_CONFIGURED && (IS_NODE_CLOUD(node) || gc_node_is_asleep(node)));
}

void gc_roster_print(FILE *lines)
{
    pthread_mutex_lock(&print_lock);
    for (int i = 0; i < entry_count; i++)
        if (saved_value(&entries[i]))
            gc_store_print_node(lines, entries[i].name, saved_value(&entries[i]));
    pthread_mutex_unlock(&print_lock);
}
