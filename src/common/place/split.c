/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/place/split.h"

uint64_t gc_split_share(uint64_t total, uint64_t per_task, unsigned nodes)
{
    uint64_t share = total / nodes;

    return total % nodes || (per_task && share % per_task) ? 0 : share;
}

enum gc_split gc_split_judge(const struct gc_tree *tree, uint64_t share, unsigned nodes,
                             unsigned asked_nodes)
{
    if (!gc_tree_grant(tree, share))
        return GC_SPLIT_ILLEGAL;
    return nodes == 1 || nodes <= asked_nodes || 2 * share >= tree->count ? GC_SPLIT_GOOD
                                                                          : GC_SPLIT_THIN;
}
