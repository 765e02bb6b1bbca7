/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/gpustate.h"

uint32_t gc_gpu_plugin_id(void)
{
    static uint32_t id;

    if (!id)
        id = gres_build_id("gpu");
    return id;
}

static int has_id(void *item, void *id)
{
    return ((gres_state_t *)item)->plugin_id == *(uint32_t *)id;
}

gres_node_state_t *gc_gpustate_find(gc_list_t *node_gres)
{
    uint32_t id = gc_gpu_plugin_id();
    const gres_state_t *state = node_gres ? list_find_first_ro(node_gres, has_id, &id) : NULL;

    return state ? state->gres_data : NULL;
}

uint64_t gc_gpustate_configured(const gres_node_state_t *gpus, const char *type)
{
    if (!type)
        return gpus->gres_cnt_config == NO_VAL64 ? 0 : gpus->gres_cnt_config;
    for (unsigned i = 0; i < gpus->type_cnt; i++)
        if (!xstrcasecmp(gpus->type_name[i], type))
            return gpus->type_cnt_avail[i];
    return 0;
}
