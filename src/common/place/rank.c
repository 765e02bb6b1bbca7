/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/place/rank.h"

#include <sys/param.h>

#define COMPARE(field)                           \
    do {                                         \
        if (a->field != b->field)                \
            return a->field < b->field ? -1 : 1; \
    } while (0)

/*
 * Jobs end before their limits, so a node with few is the likeliest to become idle. To join one job
 * counts as putting off the whole node by half of the limit, and each further job halves that. On
 * nodes of up to 8 GPUs this is never worth a larger chunk.
 */
void gc_rank_count_jobs(struct gc_rank *rank, const struct gc_node *node)
{
    rank->jobs = gc_node_jobs(node);
    rank->merit.fit.delay += node->gpu_count * ((uint64_t)GC_DELAY_STEPS >> MIN(rank->jobs, 63));
    rank->merit.fit.opens_large = !rank->jobs && node->gpu_count > GC_LARGE_NODE;
}

int gc_rank_compare_offers(const struct gc_rank *a, const struct gc_rank *b)
{
    int order;

    COMPARE(optional);
    COMPARE(start);
    /* Slurm looks for idle cores on every node before it shares any. */
    COMPARE(merit.shares_cores);

    /* What the site has configured. */
    COMPARE(outside);
    COMPARE(weight);
    COMPARE(load);
    COMPARE(detour);

    COMPARE(merit.cramped);
    order = gc_fit_compare(&a->merit.fit, &b->merit.fit);
    if (order)
        return order;
    if (a->jobs != b->jobs)
        return a->jobs > b->jobs ? -1 : 1;
    COMPARE(merit.free_gpus);
    return 0;
}

int gc_rank_compare(const struct gc_rank *a, const struct gc_rank *b)
{
    int order = gc_rank_compare_offers(a, b);

    if (order)
        return order;
    COMPARE(slack);
    COMPARE(node);
    return 0;
}

static void sift_down(struct gc_rank *heap, unsigned count, unsigned at)
{
    struct gc_rank moving = heap[at];

    for (unsigned child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && gc_rank_compare(&heap[child + 1], &heap[child]) < 0)
            child++;
        if (gc_rank_compare(&heap[child], &moving) >= 0)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

void gc_rank_heapify(struct gc_rank *ranks, unsigned count)
{
    for (unsigned i = count / 2; i--;)
        sift_down(ranks, count, i);
}

struct gc_rank gc_rank_pop(struct gc_rank *ranks, unsigned *count)
{
    struct gc_rank best = ranks[0];

    ranks[0] = ranks[--*count];
    sift_down(ranks, *count, 0);
    return best;
}
