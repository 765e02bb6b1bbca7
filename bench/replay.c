/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Replays a trace, first come first served, on nodes of 8 GPUs: once through the allocator, and
 * once taking any free GPUs. Reads "submit duration gpus" lines, and prints the two mean waits.
 * A job takes the node with the fewest free GPUs that can serve it; a larger one takes whole nodes.
 */
#include <stdlib.h>

#include "common/chunk/tree.h"

enum {
    GPUS = 8,
    ALL = (1 << GPUS) - 1,
    MAX_NODES = 4096,
};

/* The part of a job on one node. */
struct part {
    long end;
    unsigned node, gpus;
};

struct cluster {
    const struct gc_tree *tree; /* NULL to take any GPUs */
    unsigned nodes, part_count;
    unsigned char vacant[MAX_NODES];
    struct part parts[MAX_NODES * GPUS];
    long now;
    double waited;
};

/* The GPUs that the node would give, or 0. */
static unsigned offer(const struct cluster *cluster, unsigned node, unsigned count)
{
    struct gc_set vacant = {{cluster->vacant[node]}}, taken = {0};
    unsigned rest = cluster->vacant[node];

    if (__builtin_popcount(rest) < (int)count)
        return 0;
    if (cluster->tree) {
        gc_tree_take(cluster->tree, &vacant, &vacant, gc_tree_span(cluster->tree, count), &taken);
        return (unsigned)taken.word[0];
    }
    for (; count; count--)
        rest &= rest - 1;
    return cluster->vacant[node] ^ rest;
}

/* The tightest node that can give `share`, if `needed` nodes can; or -1. */
static int choose(const struct cluster *cluster, unsigned share, unsigned needed)
{
    unsigned able = 0;
    int best = -1;

    for (unsigned node = 0; node < cluster->nodes; node++) {
        if (!offer(cluster, node, share))
            continue;
        able++;
        if (best < 0 ||
            __builtin_popcount(cluster->vacant[node]) < __builtin_popcount(cluster->vacant[best]))
            best = (int)node;
    }
    return able >= needed ? best : -1;
}

/* Ends what has ended by now, and returns when the next part does. */
static long release(struct cluster *cluster)
{
    long next = -1;

    for (unsigned i = cluster->part_count; i--;) {
        struct part *part = &cluster->parts[i];

        if (part->end <= cluster->now) {
            cluster->vacant[part->node] |= (unsigned char)part->gpus;
            *part = cluster->parts[--cluster->part_count];
        } else if (next < 0 || part->end < next) {
            next = part->end;
        }
    }
    return next;
}

static void run_job(struct cluster *cluster, long submit, long duration, unsigned gpus)
{
    unsigned share = gpus < GPUS ? gpus : GPUS, needed = (gpus + GPUS - 1) / GPUS;

    if (submit > cluster->now)
        cluster->now = submit;
    for (long next = release(cluster); choose(cluster, share, needed) < 0; next = release(cluster))
        cluster->now = next;
    cluster->waited += (double)(cluster->now - submit);
    for (; needed; needed--) {
        unsigned node = (unsigned)choose(cluster, share, 1), taken = offer(cluster, node, share);

        cluster->vacant[node] &= (unsigned char)~taken;
        cluster->parts[cluster->part_count++] = (struct part){cluster->now + duration, node, taken};
    }
}

int main(int argc, char **argv)
{
    static const struct gc_settings settings = {.sizes = {4, {1, 2, 4, 8}}};
    static struct cluster any, aligned;
    unsigned long nodes = argc == 2 ? strtoul(argv[1], NULL, 10) : 0, jobs = 0;
    struct gc_tree *tree = gc_tree_create(&settings, GPUS);
    char line[256];

    aligned.tree = tree;
    any.nodes = aligned.nodes = nodes <= MAX_NODES ? (unsigned)nodes : 0;
    for (unsigned node = 0; node < any.nodes; node++)
        any.vacant[node] = aligned.vacant[node] = ALL;
    while (tree && any.nodes && fgets(line, sizeof(line), stdin)) {
        char *rest = line;
        long submit = strtol(rest, &rest, 10), duration = strtol(rest, &rest, 10);
        unsigned long gpus = strtoul(rest, &rest, 10);

        if (!gpus || gpus > nodes * GPUS)
            continue;
        run_job(&any, submit, duration, (unsigned)gpus);
        run_job(&aligned, submit, duration, (unsigned)gpus);
        jobs++;
    }
    free(tree);
    if (!jobs) {
        fputs("usage: replay NODES < JOBS\n", stderr);
        return 1;
    }
    printf("%.0f %.0f\n", any.waited / (double)jobs, aligned.waited / (double)jobs);
    return 0;
}
