/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/census.h"

struct by_name {
    const char *name;
    const node_info_t *info;
    bool wanted;
    uint32_t *holders;
    unsigned extent;
};

struct index {
    struct by_name *entries;
    size_t count;
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct by_name *)a)->name, ((const struct by_name *)b)->name);
}

static struct by_name *find(const struct index *index, const char *name)
{
    struct by_name key = {.name = name};

    return bsearch(&key, index->entries, index->count, sizeof(key), compare_names);
}

static void index_nodes(struct index *index, const node_info_msg_t *loaded, bool wanted)
{
    *index = (struct index){xcalloc(loaded->record_count + 1, sizeof(struct by_name)), 0};
    for (const node_info_t *info = loaded->node_array;
         info < loaded->node_array + loaded->record_count; info++)
        if (info->name)
            index->entries[index->count++] = (struct by_name){info->name, info, wanted, NULL, 0};
    qsort(index->entries, index->count, sizeof(struct by_name), compare_names);
}

static int want_nodes(const struct index *index, const char *names, struct gc_error *err)
{
    gc_hostlist_t *hosts = hostlist_create(names);
    char *name;
    int rc = 0;

    if (!hosts)
        return gc_fail(err, "'%s' is not a list of nodes, such as n[1-4],n7", names);
    while (!rc && (name = hostlist_shift(hosts))) {
        struct by_name *entry = find(index, name);

        if (entry)
            entry->wanted = true;
        else
            rc = gc_fail(err, "there is no node '%s'", name);
        free(name);
    }
    hostlist_destroy(hosts);
    return rc;
}

static const struct gc_kind *kind_of(struct gc_census *census, const node_info_t *info,
                                     const char *text, struct gc_error *err)
{
    struct gc_kind *kind;

    for (size_t i = census->kind_count; i--;)
        if (!strcmp(census->kinds[i]->text, text) && !xstrcmp(census->kinds[i]->gres, info->gres))
            return census->kinds[i];
    kind = xmalloc(sizeof(*kind));
    xrecalloc(census->kinds, census->kind_count + 1, sizeof(*census->kinds));
    census->kinds[census->kind_count++] = kind;
    kind->text = text;
    kind->gres = info->gres;
    if (gc_client_layout(&kind->layout, info, err))
        return NULL;
    kind->extent = gc_layout_extent(&kind->layout);
    return kind;
}

static void mark(const struct by_name *entry, const struct gc_held *held, uint32_t holder)
{
    for (unsigned i = 0; i < entry->extent; i++) {
        if (gc_set_has(&held->whole, i))
            entry->holders[i] = holder;
        else if (gc_set_has(&held->shared, i))
            entry->holders[i] = GC_HOLDER_SHARES;
    }
}

static int count_node(struct gc_census *census, struct by_name *entry, struct gc_error *err)
{
    const node_info_t *info = entry->info;
    const char *text = gc_client_layout_text(info);
    struct gc_counted *node = &census->nodes[census->count];
    struct gc_held used;

    if (!text) {
        census->unchunked += info->gres && strstr(info->gres, "gpu");
        return 0;
    }
    node->kind = kind_of(census, info, text, err);
    if (!node->kind)
        return -1;
    census->count++;
    node->info = info;
    node->available = !IS_NODE_DOWN(info) && !IS_NODE_DRAIN(info) && !IS_NODE_FAIL(info) &&
                      !IS_NODE_FUTURE(info) && !IS_NODE_UNKNOWN(info) &&
                      (!IS_NODE_NO_RESPOND(info) || IS_NODE_POWERING_UP(info));
    entry->extent = node->kind->extent;
    entry->holders = node->holders = xcalloc(entry->extent, sizeof(*node->holders));
    gc_held_parse(&used, info->gres_used);
    mark(entry, &used, GC_HOLDER_HIDDEN);
    return 0;
}

static void mark_job(const slurm_job_info_t *job, const char *node, unsigned offset,
                     const struct gc_held *held, void *index)
{
    const struct by_name *entry = find(index, node);

    (void)offset;
    if (entry)
        mark(entry, held, gc_compat_job_id(job));
}

static int mark_jobs(struct index *index, struct gc_error *err)
{
    job_info_msg_t *jobs;

    if (slurm_load_jobs(0, &jobs, SHOW_ALL | SHOW_DETAIL | SHOW_LOCAL))
        return gc_client_fail(err, "list the jobs");
    for (uint32_t i = 0; i < jobs->record_count; i++)
        if (jobs->job_array[i].gres_detail_cnt)
            gc_client_visit_nodes(&jobs->job_array[i], mark_job, index);
    slurm_free_job_info_msg(jobs);
    return 0;
}

int gc_census_take(struct gc_census *census, const char *names, struct gc_error *err)
{
    struct index index;
    int rc;

    *census = (struct gc_census){0};
    if (slurm_load_node(0, &census->loaded, SHOW_MIXED | SHOW_ALL | SHOW_DETAIL | SHOW_LOCAL))
        return gc_client_fail(err, "list the nodes");
    census->nodes = xcalloc(census->loaded->record_count + 1, sizeof(*census->nodes));
    index_nodes(&index, census->loaded, !names);
    rc = names ? want_nodes(&index, names, err) : 0;
    for (uint32_t i = 0; !rc && i < census->loaded->record_count; i++) {
        const char *name = census->loaded->node_array[i].name;
        struct by_name *entry = name ? find(&index, name) : NULL;

        if (entry && entry->wanted)
            rc = count_node(census, entry, err);
    }
    if (!rc && census->count)
        rc = mark_jobs(&index, err);
    xfree(index.entries);
    return rc;
}

void gc_census_clear(struct gc_census *census)
{
    for (size_t i = 0; i < census->count; i++)
        xfree(census->nodes[i].holders);
    for (size_t i = 0; i < census->kind_count; i++) {
        gc_layout_clear(&census->kinds[i]->layout);
        xfree(census->kinds[i]);
    }
    xfree(census->nodes);
    xfree(census->kinds);
    slurm_free_node_info_msg(census->loaded);
}

unsigned gc_counted_free_chunks(const struct gc_counted *node, const struct gc_domain *domain,
                                unsigned chunks[static GC_MAX_SIZES])
{
    const struct gc_tree *tree = domain->tree;
    unsigned largest = 0;

    for (unsigned level = 0; level < tree->levels; level++) {
        unsigned size = tree->size[level];

        chunks[level] = 0;
        for (unsigned first = 0; first < tree->positions; first += size) {
            unsigned vacant = 0;

            for (const uint16_t *at = domain->at + first; at < domain->at + first + size; at++)
                vacant += *at != GC_NO_GPU && !node->holders[*at];
            if (vacant && vacant == gc_tree_whole(tree, level, first)) {
                chunks[level]++;
                largest = vacant;
            }
        }
    }
    return largest;
}

static void tally_domain(struct gc_tally *tally, const struct gc_counted *node,
                         const struct gc_domain *domain)
{
    unsigned chunks[GC_MAX_SIZES];

    gc_counted_free_chunks(node, domain, chunks);
    tally->gpus += domain->tree->gpus;
    for (unsigned i = 0; node->available && i < domain->tree->gpus; i++)
        tally->free_gpus += !node->holders[domain->devices[i]];
    for (unsigned level = 0; level < domain->tree->levels; level++) {
        unsigned size = MIN(domain->tree->size[level], domain->tree->gpus);

        if (gc_tree_level(domain->tree, size) != level)
            continue;
        gc_set_add(&tally->sizes, size - 1);
        tally->chunks[size] += node->available ? chunks[level] : 0;
    }
}

struct gc_tally *gc_census_tally(const struct gc_census *census, size_t *count)
{
    struct gc_tally *tallies = NULL;

    *count = 0;
    for (const struct gc_counted *node = census->nodes; node < census->nodes + census->count;
         node++) {
        for (unsigned d = 0; d < node->kind->layout.count; d++) {
            const struct gc_domain *domain = &node->kind->layout.domains[d];
            size_t i = 0;

            while (i < *count && xstrcasecmp(tallies[i].type, domain->type))
                i++;
            if (i == *count) {
                xrecalloc(tallies, ++*count, sizeof(*tallies));
                tallies[i].type = domain->type;
            }
            tally_domain(&tallies[i], node, domain);
        }
    }
    return tallies;
}
