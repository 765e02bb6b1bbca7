/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/place/later.h"

#include <sys/param.h>

static bool is_gone(const struct gc_window *window, const struct gc_holding *holding)
{
    return holding->end < window->from || (window->yields && window->yields(holding, window->arg));
}

/* Whether the node frees enough GPUs in the window, which is quick to see and mostly is not so. */
static bool frees_enough(const struct gc_query *query, const struct gc_node *node,
                         const struct gc_window *window)
{
    unsigned gpus = node->free_gpus, wanted = (unsigned)MIN(query->gpus, node->gpu_count);

    for (unsigned h = 0; gpus < wanted && h < node->holding_count; h++) {
        const struct gc_holding *holding = &node->holdings[h];

        if (holding->end > window->until && !window->yields)
            return false;
        gpus += holding->resource == GC_HOLDS_GPU;
    }
    return gpus >= wanted;
}

bool gc_offer_later(const struct gc_query *query, const struct gc_node *node,
                    const struct gc_window *window, uint32_t *start, struct gc_merit *merit,
                    struct gc_offer *offer)
{
    const struct gc_holding *next = node->holdings, *last = next + node->holding_count;
    struct gc_node_copy copy;
    struct gc_node *future;
    struct gc_query then;

    if (!frees_enough(query, node, window))
        return false;
    future = gc_node_copy(&copy, node);
    for (const struct gc_holding *holding = next; holding < last; holding++)
        if (is_gone(window, holding))
            gc_node_release(future, holding);

    then = *query;
    then.now = MAX(query->now, window->from);
    *start = 0;
    while (!gc_node_may_serve(query, future) ||
           gc_offer_make(&then, future, merit, offer) != GC_OFFERED) {
        while (next < last && is_gone(window, next))
            next++;
        if (next == last || next->end > window->until)
            return false;
        /* A job that has run past its limit may end at any moment. */
        then.now = *start = MAX(next->end, query->now + 1);
        for (; next < last && next->end <= *start; next++)
            if (!is_gone(window, next))
                gc_node_release(future, next);
    }
    return true;
}
