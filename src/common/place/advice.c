/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/place/advice.h"

#include <inttypes.h>

#include "common/place/split.h"

struct stock {
    const struct gc_supply *supplies;
    size_t count;
    unsigned nodes, largest; /* in all, and GPUs in the largest domain */
};

/* On how many nodes `share` is a good part of a split over `nodes`. */
static unsigned nodes_giving(const struct stock *stock, uint64_t share, unsigned nodes,
                             unsigned asked_nodes)
{
    unsigned giving = 0;

    for (size_t i = 0; i < stock->count; i++)
        if (gc_split_judge(stock->supplies[i].tree, share, nodes, asked_nodes) == GC_SPLIT_GOOD)
            giving += stock->supplies[i].nodes;
    return giving;
}

static bool serves(const struct stock *stock, const struct gc_demand *demand, uint64_t count)
{
    if (!demand->is_total)
        return nodes_giving(stock, count, 1, 1) > 0;
    for (uint64_t share = stock->largest; share; share--) {
        uint64_t nodes = count / share;

        if (nodes >= demand->min_nodes && nodes <= demand->max_nodes &&
            gc_split_share(count, demand->per_task, (unsigned)nodes) == share &&
            nodes_giving(stock, share, (unsigned)nodes, demand->asked_nodes) >= nodes)
            return true;
    }
    return false;
}

/* The first count served from `from` in steps of one, or 0. Gaps are shorter than `reach`. */
static uint64_t nearest(const struct stock *stock, const struct gc_demand *demand, uint64_t from,
                        int step)
{
    uint64_t reach = (uint64_t)stock->largest * (demand->is_total ? demand->min_nodes : 1);

    for (uint64_t count = from; count && reach; count += (uint64_t)step, reach--)
        if (serves(stock, demand, count))
            return count;
    return 0;
}

static void print_sizes(FILE *out, const struct stock *stock)
{
    struct gc_set sizes = {0};
    unsigned left;

    for (size_t i = 0; i < stock->count; i++)
        for (unsigned level = 0; level < stock->supplies[i].tree->levels; level++)
            gc_set_add(&sizes, stock->supplies[i].tree->size[level] - 1U);
    left = gc_set_count(&sizes);
    GC_SET_EACH (size, &sizes) {
        left--;
        fprintf(out, "%u%s", size + 1, left > 1 ? ", " : left ? " or " : "");
    }
}

static void print_nearest(FILE *out, const struct stock *stock, const struct gc_demand *demand)
{
    uint64_t most = (uint64_t)stock->largest;
    uint64_t below, above;

    if (demand->is_total)
        most *= demand->max_nodes < stock->nodes ? demand->max_nodes : stock->nodes;
    below = nearest(stock, demand, demand->count > most ? most : demand->count - 1, -1);
    above = demand->count < most ? nearest(stock, demand, demand->count + 1, 1) : 0;
    if (below && above)
        fprintf(out, " The nearest counts that would run are %" PRIu64 " and %" PRIu64 ".", below,
                above);
    else if (below || above)
        fprintf(out, " The nearest count that would run is %" PRIu64 ".", below + above);
}

bool gc_advice_print(FILE *out, const struct gc_supply *supplies, size_t count,
                     const struct gc_demand *demand)
{
    struct stock stock = {supplies, count, 0, 0};

    for (size_t i = 0; i < count; i++) {
        stock.nodes += supplies[i].nodes;
        if (supplies[i].tree->count > stock.largest)
            stock.largest = supplies[i].tree->count;
    }
    if (!count || (!demand->per_socket && serves(&stock, demand, demand->count)))
        return false;

    fputs("GPUs here come in chunks of ", out);
    print_sizes(out, &stock);
    if (demand->per_socket) {
        fputs(", which --gpus-per-socket cannot name. Use --gpus-per-node, or add --exclusive.",
              out);
        return true;
    }
    if (demand->is_total)
        fprintf(out, ", and %" PRIu64 " is neither one chunk nor an even split into %schunks.",
                demand->count, demand->asked_nodes > 1 ? "" : "large ");
    else
        fprintf(out, ", and %" PRIu64 " on a node is not one of them.", demand->count);
    print_nearest(out, &stock, demand);
    return true;
}
