/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/shares.h"

#include "plugins/select/gpu_chunk/nodegpus.h"

static int is_shared(void *item, void *unused)
{
    (void)unused;
    return gres_id_shared(((gres_state_t *)item)->config_flags);
}

static bool would_overlap(const node_record_t *node)
{
    const gres_node_state_t *gpus = gc_roster_get(node)->chunks ? gc_roster_gpus(node) : NULL;
    const gres_node_state_t *shares = gpus && gpus->gres_cnt_alloc ? gc_compat_shares(gpus) : NULL;

    return shares && !shares->topo_cnt;
}

void gc_shares_guard(const struct gc_call *call)
{
    if (call->mode != SELECT_MODE_RUN_NOW || !call->job->gres_list_req ||
        !list_find_first_ro(call->job->gres_list_req, is_shared, call->job))
        return;
    for (int i = 0; i < node_record_count; i++)
        if (node_record_table_ptr[i] && would_overlap(node_record_table_ptr[i]))
            bit_clear(call->nodes, i);
}
