/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What KFD does not tell of an AMD GPU: its product name and its card node. */
#include <amdgpu.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <xf86drm.h>

#include "common/detect/backends.h"
#include "common/detect/text.h"

/* Only server cards have the memory chip from which the driver reads this. */
static int name_by_sysfs(struct gc_gpu *gpu, const char *root, struct gc_error *err)
{
    char *text = gc_pci_attribute(gpu, root, "product_name");
    const char *name = text ? gc_text_trim(text) : "";
    int rc = *name ? gc_gpu_name(gpu, name, err) : 0;

    free(text);
    return rc;
}

/* The device id stays in the name, as that is all that Slurm 26.11 calls such a card. */
static int name_by_libdrm(struct gc_gpu *gpu, int render_node, struct gc_error *err)
{
    amdgpu_device_handle device;
    uint32_t major, minor;
    const char *name;
    int rc = 0;

    if (amdgpu_device_initialize(render_node, &major, &minor, &device))
        return 0;
    name = amdgpu_get_marketing_name(device);
    if (name)
        rc = gc_gpu_name(gpu, name, err) ||
             gc_gpu_set(&gpu->type, err, "%s_0x%04x", gpu->type, gpu->amd.device_id);
    amdgpu_device_deinitialize(device);
    return rc;
}

int gc_amd_identify(struct gc_gpu *gpu, const char *root, struct gc_error *err)
{
    /* libdrm needs the device open, which a capture, or a user outside its group, cannot give. */
    int render_node = *root ? -1 : open(gpu->file, O_RDWR | O_CLOEXEC);
    int rc;

    /* KFD can go on listing a card that is unplugged, or that failed its reset. */
    if (!*root && render_node < 0 && (errno == ENODEV || errno == EIO))
        gpu->fault = "does not answer: its render node cannot be opened";
    rc = name_by_sysfs(gpu, root, err);
    if (render_node >= 0) {
        gpu->amd.card = drmGetPrimaryDeviceNameFromFd(render_node);
        if (!rc && !gpu->type)
            rc = name_by_libdrm(gpu, render_node, err);
        close(render_node);
    }
    if (!rc && !gpu->type)
        rc = gc_gpu_set(&gpu->type, err, "0x%04x", gpu->amd.device_id);
    return rc ? -1 : 0;
}
