/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Times gc_offer_make() on nodes that random aligned jobs have partly filled. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/place/offer.h"

enum {
    CASES = 4096,
    GPUS_TO_VISIT = 20 * 1000 * 1000,
};

static double seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void fill(struct gc_node *node, unsigned short seed[3])
{
    const struct gc_tree *tree = node->layout->domains[0].tree;

    for (unsigned i = 0; i < node->gpu_count; i++)
        node->gpus[i] = (struct gc_gpu){.sockets = 2 * i < node->gpu_count ? 1 : 2};
    for (long jobs = nrand48(seed) % tree->levels; jobs; jobs--) {
        unsigned size = tree->size[nrand48(seed) % (tree->levels - 1)];
        unsigned first = (unsigned)nrand48(seed) % tree->positions / size * size;

        for (unsigned i = first; i < first + size; i++) {
            node->gpus[i].holders = 1;
            node->gpus[i].end = (uint32_t)jobs * 3600;
        }
    }
    gc_node_count_gpus(node);
}

static void build_layout(struct gc_layout *layout, unsigned count)
{
    static struct gc_listed_gpu listed[GC_MAX_DEVICES];
    struct gc_settings settings = {0};
    struct gc_error err;

    for (unsigned size = 1; size <= count; size *= 2)
        settings.sizes.value[settings.sizes.count++] = (uint16_t)size;
    for (unsigned i = 0; i < count; i++)
        listed[i] = (struct gc_listed_gpu){NULL, &settings};
    if (gc_layout_build(layout, listed, count, &err) != GC_LAYOUT_OK)
        abort();
    memset(listed, 0, sizeof(listed));
}

static void measure(unsigned count)
{
    static struct gc_node nodes[CASES];
    struct gc_gpu *gpus = calloc((size_t)CASES * count, sizeof(*gpus));
    struct gc_socket sockets[] = {{32, 32}, {32, 32}};
    struct gc_request requests[GC_MAX_SIZES] = {0};
    struct gc_query queries[GC_MAX_SIZES];
    unsigned short seed[3] = {1, 2, 3};
    unsigned calls = GPUS_TO_VISIT / count, levels, found = 0;
    struct gc_layout layout;
    struct gc_merit merit;
    double start;

    if (!gpus)
        abort();
    build_layout(&layout, count);
    levels = layout.domains[0].tree->levels;
    for (unsigned level = 0; level < levels; level++) {
        requests[level].seconds = 7200;
        gc_request_add(&requests[level], &(struct gc_want){.per_node = 1U << level});
        gc_request_complete(&requests[level]);
        queries[level] = gc_query_make(&requests[level], (struct gc_split){0}, 0);
    }
    for (unsigned i = 0; i < CASES; i++) {
        nodes[i] = (struct gc_node){&layout,           gpus + i * count,
                                    sockets,           .gpu_count = (uint16_t)count,
                                    .socket_count = 2, .threads = 1};
        fill(&nodes[i], seed);
    }
    start = seconds();
    for (unsigned i = 0; i < calls; i++)
        found += gc_offer_make(&queries[i % levels], &nodes[i % CASES], &merit, NULL) == GC_OFFERED;
    printf("%4u GPUs: %6.1f ns a call, %.0f%% find a chunk\n", count,
           (seconds() - start) * 1e9 / calls, 100.0 * found / calls);
    gc_layout_clear(&layout);
    free(gpus);
}

int main(void)
{
    static const unsigned counts[] = {8, 16, 64, 256, 1024};

    for (size_t i = 0; i < sizeof(counts) / sizeof(counts[0]); i++)
        measure(counts[i]);
    return 0;
}
