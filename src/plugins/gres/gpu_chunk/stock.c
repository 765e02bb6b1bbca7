/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/gres/gpu_chunk/stock.h"

#include "src/plugins/gres/common/gres_common.h"

static int load_records(gc_list_t *records, node_config_load_t *config, struct gc_error *err)
{
    int (*stock)(gc_list_t *, node_config_load_t *) = dlsym(RTLD_NEXT, "gres_p_node_config_load");

    if (!stock || stock(records, config) != SLURM_SUCCESS)
        return gc_fail(err, "Slurm's own gres/gpu plugin could not load the node's GPUs");
    return 0;
}

/*
 * Slurm's plugin would detect and merge again if we let it load the records. So it gets the
 * devices in the way that slurmstepd does.
 */
static int adopt_records(gc_list_t *records, node_config_load_t *config, struct gc_error *err)
{
    void (*receive)(buf_t *) = dlsym(RTLD_NEXT, "gres_p_recv_stepd");
    gc_list_t *devices = NULL;
    uint32_t env_flags = 0;
    buf_t *buffer;

    if (!receive || gc_compat_list_devices(records, config, &devices) != SLURM_SUCCESS)
        return gc_fail(err, "Slurm refuses the node's GPUs; fix the error above");
    list_for_each(records, gres_common_set_env_types_on_node_flags, &env_flags);
    buffer = init_buf(BUF_SIZE);
    gc_compat_pack_devices(buffer, devices);
    pack32(env_flags, buffer);
    set_buf_offset(buffer, 0);
    receive(buffer);
    free_buf(buffer);
    FREE_NULL_LIST(devices);
    return 0;
}

const struct gc_stock_gres gc_stock_gres = {load_records, adopt_records};
