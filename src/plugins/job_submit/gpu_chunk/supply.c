/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/job_submit/gpu_chunk/supply.h"

#include "common/wordlist.h"
#include "slurm/bitmap.h"
#include "slurm/gpustate.h"
#include "slurm/hardware.h"

static bool read_partitions(struct gc_submit_nodes *nodes, const job_desc_msg_t *job)
{
    char *names = xstrdup(job->partition ? job->partition : default_part_name), *rest = names;

    nodes->usable = names ? bit_alloc(node_record_count) : NULL;
    while (nodes->usable && rest) {
        part_record_t *partition = find_part_record(strsep(&rest, ","));

        if (partition && partition->max_share && partition->node_bitmap)
            bit_or(nodes->usable, partition->node_bitmap);
        else
            FREE_NULL_BITMAP(nodes->usable);
        nodes->has_partitions = nodes->is_rough = nodes->partition != NULL;
        if (!nodes->partition)
            nodes->partition = partition;
    }
    xfree(names);
    return nodes->usable;
}

/* Follows a constraint of one feature. Any other leaves nodes in, which only withholds advice. */
static void keep_feature(struct gc_submit_nodes *nodes, const char *feature)
{
    if (!feature || !*feature)
        return;
    if (strpbrk(feature, "&|,*[(")) {
        nodes->is_rough = true;
        return;
    }
    GC_EACH_BIT (i, nodes->usable)
        if (node_record_table_ptr[i] &&
            !gc_list_has_word(node_record_table_ptr[i]->features, feature, strlen(feature)))
            bit_clear(nodes->usable, i);
}

/* NULL if there are no names. Those of no node are Slurm's to refuse. */
static bitstr_t *bitmap_of(const char *names)
{
    gc_hostlist_t *list = names && *names ? hostlist_create(names) : NULL;
    bitstr_t *nodes = list ? bit_alloc(node_record_count) : NULL;

    for (int left = list ? MIN(hostlist_count(list), node_record_count) : 0; left > 0; left--) {
        char *name = hostlist_shift(list);
        const node_record_t *node = find_node_record2(name);

        if (node)
            bit_set(nodes, node->index);
        free(name);
    }
    if (list)
        hostlist_destroy(list);
    return nodes;
}

bool gc_submit_nodes_open(struct gc_submit_nodes *nodes, const job_desc_msg_t *job)
{
    bitstr_t *excluded;

    *nodes = (struct gc_submit_nodes){0};
    if (job->shared == JOB_SHARED_NONE || !read_partitions(nodes, job))
        return false;
    keep_feature(nodes, job->features);
    excluded = bitmap_of(job->exc_nodes);
    if (excluded)
        bit_and_not(nodes->usable, excluded);
    FREE_NULL_BITMAP(excluded);

    nodes->named = bitmap_of(job->req_nodes);
    /* Which of them a job must have that needs fewer than it names depends on the release. */
    if (nodes->named && job->min_nodes < (uint32_t)bit_set_count(nodes->named)) {
        nodes->is_rough = true;
        FREE_NULL_BITMAP(nodes->named);
    }
    /* No count would do for a job that names a node that it may not have. */
    if (nodes->named && !bit_super_set(nodes->named, nodes->usable)) {
        gc_submit_nodes_close(nodes);
        return false;
    }
    return true;
}

void gc_submit_nodes_close(struct gc_submit_nodes *nodes)
{
    FREE_NULL_BITMAP(nodes->usable);
    FREE_NULL_BITMAP(nodes->named);
}

/* A node that has been read, and stands for those like it. */
struct sample {
    const config_record_t *config;
    const struct gc_layout *layout;
    unsigned supply;
};

enum {
    MAX_SAMPLES = 16
};

static bool have_same_hardware(const config_record_t *a, const config_record_t *b)
{
    return a == b ||
           (a->cpus == b->cpus && a->tot_sockets == b->tot_sockets && a->threads == b->threads &&
            a->real_memory == b->real_memory && a->core_spec_cnt == b->core_spec_cnt &&
            a->mem_spec_limit == b->mem_spec_limit && !xstrcmp(a->gres, b->gres));
}

/* Nodes that have one layout and the same hardware in slurm.conf are taken to be alike. */
static const struct sample *find_sample(const struct sample *samples, unsigned count,
                                        const node_record_t *node, const struct gc_layout *layout)
{
    for (const struct sample *sample = samples; sample < samples + count; sample++)
        if (sample->layout == layout && have_same_hardware(sample->config, node->config_ptr))
            return sample;
    return NULL;
}

static unsigned add_kind(struct gc_stock *stock, uint64_t **hashes, const node_record_t *node,
                         const struct gc_request *request, const struct gc_layout *layout)
{
    const gres_node_state_t *gpus = gc_gpustate_find(node->gres_list);
    struct gc_node_copy read, *kept;
    uint64_t hash;

    if (!gpus || !gpus->gres_cnt_avail)
        return UINT_MAX;
    if (layout && gc_layout_extent(layout) > gpus->gres_cnt_avail)
        layout = NULL;
    hash = gc_hardware_hash(gc_hardware_read(&read, node, gpus, layout), node);
    for (unsigned i = 0; i < stock->count; i++)
        if ((*hashes)[i] == hash)
            return i;

    kept = xmalloc_nz(sizeof(*kept));
    gc_node_copy(kept, &read.node);
    gc_hardware_keep_types(&kept->node, gpus, request);
    xrecalloc(*hashes, stock->count + 1, sizeof(**hashes));
    xrecalloc(stock->supplies, stock->count + 1, sizeof(*stock->supplies));
    (*hashes)[stock->count] = hash;
    stock->supplies[stock->count].node = &kept->node;
    return stock->count++;
}

void gc_stock_open(struct gc_stock *stock, const struct gc_submit_nodes *nodes,
                   const struct gc_request *request, gc_layout_source *layout_of)
{
    struct sample samples[MAX_SAMPLES];
    unsigned sampled = 0;
    uint64_t *hashes = xcalloc(1, sizeof(*hashes));

    *stock = (struct gc_stock){.has_other_limits = nodes->is_rough};
    GC_EACH_BIT (i, nodes->usable) {
        const node_record_t *node = node_record_table_ptr[i];
        const struct gc_layout *layout = node ? layout_of(node) : NULL;
        const struct sample *sample;

        if (!node)
            continue;
        sample = find_sample(samples, MIN(sampled, MAX_SAMPLES), node, layout);
        if (!sample) {
            samples[sampled % MAX_SAMPLES] = (struct sample){
                node->config_ptr, layout, add_kind(stock, &hashes, node, request, layout)};
            sample = &samples[sampled++ % MAX_SAMPLES];
        }
        if (sample->supply >= stock->count)
            continue;
        stock->supplies[sample->supply].count++;
        stock->supplies[sample->supply].required += gc_bits_have(nodes->named, (unsigned)i);
    }
    xfree(hashes);
}

void gc_stock_close(struct gc_stock *stock)
{
    for (unsigned i = 0; i < stock->count; i++) {
        /* It is the first field of a struct gc_node_copy. */
        void *copy = (void *)stock->supplies[i].node;

        xfree(copy);
    }
    xfree(stock->supplies);
}
