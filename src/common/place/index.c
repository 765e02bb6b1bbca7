/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/place/index.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static int add(struct gc_index *index, unsigned size, unsigned number)
{
    unsigned at = 0;

    while (at < index->bucket_count && index->buckets[at].size < size)
        at++;
    if (at == index->bucket_count || index->buckets[at].size != size) {
        uint64_t *nodes = calloc(howmany(index->node_count, 64), sizeof(*nodes));
        struct gc_bucket *buckets =
            nodes ? reallocarray(index->buckets, index->bucket_count + 1, sizeof(*buckets)) : NULL;

        if (!buckets) {
            free(nodes);
            return -1;
        }
        memmove(buckets + at + 1, buckets + at, (index->bucket_count++ - at) * sizeof(*buckets));
        buckets[at] = (struct gc_bucket){size, nodes};
        index->buckets = buckets;
    }
    index->buckets[at].nodes[number / 64] |= UINT64_C(1) << (number % 64);
    return 0;
}

/* Adds one less than the size of each largest free chunk in this one, and returns its free GPUs. */
static unsigned find_sizes(const struct gc_node *node, const struct gc_domain *domain,
                           unsigned level, unsigned first, struct gc_set *sizes)
{
    unsigned size = domain->tree->size[level], vacant = 0;

    for (unsigned position = first; position < first + size; position++)
        if (domain->at[position] != GC_NO_GPU)
            vacant += gc_gpu_is_free(&node->gpus[domain->at[position]]);
    if (vacant && vacant == gc_tree_whole(domain->tree, level, first))
        gc_set_add(sizes, vacant - 1);
    else if (vacant && level)
        for (unsigned part = first; part < first + size; part += domain->tree->size[level - 1])
            find_sizes(node, domain, level - 1, part, sizes);
    return vacant;
}

int gc_index_update(struct gc_index *index, unsigned number, const struct gc_node *node)
{
    struct gc_set sizes = {0};
    unsigned unchunked;

    for (unsigned b = 0; b < index->bucket_count; b++)
        index->buckets[b].nodes[number / 64] &= ~(UINT64_C(1) << (number % 64));
    if (!node || !node->free_gpus)
        return 0;

    unchunked = node->free_gpus;
    for (unsigned d = 0; node->layout && d < node->layout->count; d++) {
        const struct gc_domain *domain = &node->layout->domains[d];
        unsigned vacant = find_sizes(node, domain, domain->tree->levels - 1, 0, &sizes);

        if (vacant && (domain->tree->round_up || domain->tree->prefers))
            gc_set_add(&sizes, vacant - 1);
        unchunked -= vacant;
    }
    if (unchunked)
        gc_set_add(&sizes, unchunked - 1);
    GC_SET_EACH (size, &sizes)
        if (add(index, size + 1, number))
            return -1;
    return 0;
}

void gc_index_clear(struct gc_index *index)
{
    for (unsigned b = 0; b < index->bucket_count; b++)
        free(index->buckets[b].nodes);
    free(index->buckets);
    *index = (struct gc_index){0};
}
