/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/tally.h"

#include "cli/eligible.h"

/* Adds the free chunks to `by_size`, unless that is NULL. Returns the size of the largest. */
static unsigned count_free_chunks(const struct gc_snapshot_node *node,
                                  const struct gc_domain *domain, uint64_t *by_size)
{
    const struct gc_tree *tree = domain->tree;
    unsigned largest = 0;

    for (unsigned level = 0; level < tree->levels; level++) {
        unsigned size = tree->size[level];

        for (unsigned first = 0; first < tree->positions; first += size) {
            unsigned vacant = 0;

            for (const uint16_t *at = domain->at + first; at < domain->at + first + size; at++)
                vacant += *at != GC_NO_GPU && gc_snapshot_gpu_state(node, *at) == GC_GPU_FREE;
            if (!vacant || vacant != gc_tree_whole(tree, level, first))
                continue;
            largest = vacant;
            if (by_size)
                by_size[vacant]++;
        }
    }
    return largest;
}

unsigned gc_largest_free_chunk(const struct gc_snapshot_node *node, const struct gc_domain *domain)
{
    return count_free_chunks(node, domain, NULL);
}

size_t gc_tallies_find(const struct gc_tallies *tallies, const char *type)
{
    size_t i = 0;

    while (i < tallies->count && xstrcasecmp(tallies->of_type[i].type, type))
        i++;
    return i;
}

static void count_domain(struct gc_tallies *tallies, const struct gc_snapshot_node *node,
                         const struct gc_domain *domain)
{
    size_t place = gc_tallies_find(tallies, domain->type);
    uint16_t sizes[GC_MAX_SIZES];
    struct gc_tally *tally;

    if (place == tallies->count) {
        xrecalloc(tallies->of_type, ++tallies->count, sizeof(*tally));
        tallies->of_type[place].type = domain->type;
    }
    tally = &tallies->of_type[place];
    tally->gpus += domain->tree->gpus;
    for (unsigned i = 0; i < domain->tree->gpus; i++)
        tally->in_state[gc_snapshot_gpu_state(node, domain->devices[i])]++;
    for (unsigned i = gc_tree_sizes(domain->tree, sizes); i--;)
        gc_set_add(&tally->sizes, sizes[i] - 1U);
    count_free_chunks(node, domain, tally->chunks);
}

struct gc_tallies gc_tallies_count(const struct gc_snapshot *snapshot,
                                   const partition_info_t *partition)
{
    bitstr_t *members = bit_alloc((bitoff_t)snapshot->count + 1);
    struct gc_tallies tallies = {0};

    if (partition)
        gc_nodes_add(members, partition->node_inx);
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct gc_snapshot_node *node = &snapshot->nodes[i];

        if (!node->shown || (partition && !bit_test(members, (bitoff_t)i)))
            continue;
        for (unsigned d = 0; d < node->shape->layout.count; d++)
            count_domain(&tallies, node, &node->shape->layout.domains[d]);
    }
    FREE_NULL_BITMAP(members);
    return tallies;
}
