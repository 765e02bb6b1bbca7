/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A preload in place of the calls of libdrm that need a real AMD card. Each is an RX 7900 XTX. */
#include <amdgpu.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
 */
int amdgpu_device_initialize(int fd, uint32_t *major, uint32_t *minor, amdgpu_device_handle *device)
{
    *major = *minor = 0;
    *device = 0;
    return fd < 0;
}

const char *amdgpu_get_marketing_name(amdgpu_device_handle device)
{
    (void)device;
    return "AMD Radeon RX 7900 XTX";
}

int amdgpu_device_deinitialize(amdgpu_device_handle device)
{
    (void)device;
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter) */
