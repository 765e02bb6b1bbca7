/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/quirks/binding.h"

#include "plugins/select/gpu_chunk/place/test.h"
#include "plugins/select/gpu_chunk/quirks/mask.h"
#include "slurm/bitmap.h"

static int is_by_socket(void *item, void *unused)
{
    const gres_state_t *gres = item;

    (void)unused;
    return gres->plugin_id == gc_gpu_plugin_id() &&
           ((gres_job_state_t *)gres->gres_data)->gres_per_socket;
}

static bool has_records_without_cores(const struct gc_call *call, const node_record_t *node)
{
    const gres_node_state_t *gpus =
        node && gc_table_get(call->table, node)->chunks ? gc_gpustate_of(node) : NULL;

    return gpus && gpus->topo_cnt && (!gpus->topo_core_bitmap || !gpus->topo_core_bitmap[0]);
}

bool gc_binding_is_in_the_way(const struct gc_call *call)
{
    const job_record_t *job = call->job;

    if (!(job->bit_flags & GRES_ENFORCE_BIND) || !job->gres_list_req || !job->details ||
        !job->part_ptr || !gc_job_takes_whole_nodes(job) ||
        !list_find_first_ro(job->gres_list_req, is_by_socket, NULL))
        return false;
    GC_EACH_BIT (i, call->nodes)
        if (has_records_without_cores(call, node_record_table_ptr[i]))
            return true;
    return false;
}
