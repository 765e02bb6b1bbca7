/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/gres/gpu_chunk/devices.h"

int gc_devices_load(gc_list_t *records, node_config_load_t *config, const struct gc_gresconf *file,
                    struct gc_error *err)
{
    int (*stock)(gc_list_t *, node_config_load_t *) = dlsym(RTLD_NEXT, "gres_p_node_config_load");

    (void)file;
    if (!stock || stock(records, config) != SLURM_SUCCESS)
        return gc_fail(err, "Slurm's own gres/gpu plugin could not load the node's GPUs");
    return 0;
}
