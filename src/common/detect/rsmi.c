/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The order and names that AMD's rocm_smi library gives, and so Slurm's gpu/rsmi. They differ
 * between its releases, so we ask the one that is installed.
 */
#include <dlfcn.h>

#include "common/detect/detect.h"
#include "common/detect/text.h"

enum {
    NAME_SIZE = 80 /* what Slurm has room for */
};

/* Each call returns 0 on success. */
struct rsmi {
    int (*rsmi_init)(uint64_t flags);
    int (*rsmi_shut_down)(void);
    int (*rsmi_num_monitor_devices)(uint32_t *count);
    int (*rsmi_dev_drm_render_minor_get)(uint32_t index, uint32_t *minor);
    int (*rsmi_dev_brand_get)(uint32_t index, char *name, uint32_t size);
};

#define BIND(function) (rsmi.function = dlsym(library, #function))

static int follow(const struct rsmi *rsmi, struct gc_gpus *gpus, struct gc_error *err)
{
    unsigned order[GC_MAX_DEVICES], count = 0;
    struct gc_set placed = {0};
    uint32_t known = 0, minor;

    rsmi->rsmi_num_monitor_devices(&known);
    for (uint32_t i = 0; i < known; i++) {
        char file[PATH_MAX], name[NAME_SIZE + 1] = "";
        const struct gc_gpu *gpu;
        unsigned index;

        if (rsmi->rsmi_dev_drm_render_minor_get(i, &minor) ||
            !(gpu = gc_gpus_find(gpus, gc_text_path(file, "/dev/dri/renderD%u", minor))))
            continue;
        index = (unsigned)(gpu - gpus->gpu);
        if (!gc_set_has(&placed, index))
            order[count++] = index;
        gc_set_add(&placed, index);
        if (!rsmi->rsmi_dev_brand_get(i, name, NAME_SIZE) && *name &&
            gc_gpu_name(&gpus->gpu[index], name, err))
            return -1;
    }
    for (unsigned index = 0; index < gpus->count; index++)
        if (!gc_set_has(&placed, index))
            order[count++] = index;
    return gc_gpus_select(gpus, order, count, err);
}

int gc_detect_follow_rsmi(struct gc_gpus *gpus, void *library, struct gc_error *err)
{
    struct rsmi rsmi;
    int rc;

    if (!BIND(rsmi_init) || !BIND(rsmi_shut_down) || !BIND(rsmi_num_monitor_devices) ||
        !BIND(rsmi_dev_drm_render_minor_get) || !BIND(rsmi_dev_brand_get) || rsmi.rsmi_init(0)) {
        gc_notes_add(&gpus->notes, "rocm_smi does not start, so slurmd may number the GPUs in "
                                   "another order; see whether rocm-smi works");
        return 0;
    }
    rc = follow(&rsmi, gpus, err);
    rsmi.rsmi_shut_down();
    return rc;
}
