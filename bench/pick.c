/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Times gc_tree_pick() on random busy sets. */
#include <stdlib.h>
#include <time.h>

#include "common/chunk/tree.h"

enum {
    CASES = 4096,
    ROUNDS = 500,
};

static double seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A node that random aligned jobs have partly filled. */
static struct gc_set random_vacancy(const struct gc_tree *tree, unsigned short seed[3])
{
    struct gc_set vacant;

    gc_set_fill(&vacant, tree->count);
    for (long jobs = nrand48(seed) % tree->levels; jobs; jobs--) {
        unsigned size = tree->size[nrand48(seed) % (tree->levels - 1)];
        unsigned first = (unsigned)nrand48(seed) % tree->count / size * size;

        for (unsigned i = first; i < first + size; i++)
            gc_set_remove(&vacant, i);
    }
    return vacant;
}

static void measure(unsigned count)
{
    static struct gc_set vacant[CASES];
    static unsigned asked[CASES];
    unsigned short seed[3] = {1, 2, 3};
    struct gc_settings settings = {0};
    struct gc_tree *tree;
    unsigned long found = 0;
    double start;

    for (unsigned size = 1; size <= count; size *= 2)
        settings.sizes.value[settings.sizes.count++] = (uint16_t)size;
    tree = gc_tree_create(&settings, count);
    if (!tree)
        abort();
    for (unsigned i = 0; i < CASES; i++) {
        vacant[i] = random_vacancy(tree, seed);
        asked[i] = tree->size[nrand48(seed) % tree->levels];
    }
    start = seconds();
    for (unsigned i = 0; i < CASES * ROUNDS; i++) {
        struct gc_pick pick;

        found +=
            gc_tree_pick(tree, &vacant[i % CASES], &vacant[i % CASES], asked[i % CASES], &pick);
    }
    printf("%4u GPUs: %6.1f ns a call, %lu%% find a chunk\n", count,
           (seconds() - start) * 1e9 / (CASES * ROUNDS), found * 100 / (CASES * ROUNDS));
    free(tree);
}

int main(void)
{
    static const unsigned counts[] = {8, 16, 64, 256, 1024};

    for (size_t i = 0; i < sizeof(counts) / sizeof(counts[0]); i++)
        measure(counts[i]);
    return 0;
}
