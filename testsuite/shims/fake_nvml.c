/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A libnvidia-ml.so.1 for four GPUs at the buses 10, 20, 30 and 40, of which 0 and 3 share a PCIe
 * switch, as do 1 and 2. FAKE_NVML says what else they are:
 *
 *   bridged  four NVLinks join 0 to 2, and 1 to 3
 *   switch   each has six NVLinks to switches
 *   mig      GPU 0 has two instances with an empty slot between them; GPU 1 has MIG on and none
 *   denied   as bridged, but we may not ask about GPU 1
 *   broken   the library does not start
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SUCCESS = 0,
    INVALID_ARGUMENT = 2,
    NOT_SUPPORTED = 3,
    NO_PERMISSION = 4,
    NOT_FOUND = 6,
    VERSION_MISMATCH = 18,
};

struct pci_info {
    char legacy_bus_id[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char bus_id[32];
};

struct device {
    unsigned index, instance;
};

static struct device cards[] = {{0, 0}, {1, 0}, {2, 0}, {3, 0}};
static struct device instances[] = {{0, 1}, {0, 0}, {0, 5}};

static bool is(const char *machine)
{
    const char *chosen = getenv("FAKE_NVML");

    return chosen && !strcmp(chosen, machine);
}

static int give(unsigned *answer, unsigned value)
{
    *answer = value;
    return SUCCESS;
}

int nvmlInit_v2(void)
{
    return is("broken") ? VERSION_MISMATCH : SUCCESS;
}

int nvmlShutdown(void)
{
    return SUCCESS;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    return give(count, 4);
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, struct device **device)
{
    *device = &cards[index];
    return is("denied") && index == 1 ? NO_PERMISSION : SUCCESS;
}

int nvmlDeviceGetPciInfo_v3(const struct device *device, struct pci_info *info)
{
    *info = (struct pci_info){.bus = 0x10 * (device->index + 1)};
    snprintf(info->bus_id, sizeof(info->bus_id), "00000000:%02X:00.0", info->bus);
    return SUCCESS;
}

int nvmlDeviceGetMinorNumber(const struct device *device, unsigned *minor)
{
    return give(minor, device->index ^ 2);
}

int nvmlDeviceGetUUID(const struct device *device, char *uuid, unsigned size)
{
    if (device->instance)
        snprintf(uuid, size, "MIG-%u", device->instance);
    else
        snprintf(uuid, size, "GPU-%x", 0x10 * (device->index + 1));
    return SUCCESS;
}

int nvmlDeviceGetName(const struct device *device, char *name, unsigned size)
{
    snprintf(name, size, "NVIDIA A100-SXM4-80GB%s", device->instance ? " MIG 3g.39gb" : "");
    return SUCCESS;
}

int nvmlDeviceGetNvLinkState(const struct device *device, unsigned link, unsigned *active)
{
    (void)device;
    if (is("mig"))
        return NOT_SUPPORTED;
    return link < 12 ? give(active, link < (is("switch") ? 6 : 4)) : INVALID_ARGUMENT;
}

int nvmlDeviceGetNvLinkRemoteDeviceType(const struct device *device, unsigned link, unsigned *type)
{
    (void)device;
    (void)link;
    return give(type, is("switch") ? 2 : 0);
}

int nvmlDeviceGetNvLinkRemotePciInfo_v2(const struct device *device, unsigned link,
                                        struct pci_info *info)
{
    (void)link;
    return is("switch") ? NOT_SUPPORTED : nvmlDeviceGetPciInfo_v3(&cards[device->index ^ 2], info);
}

int nvmlDeviceGetTopologyCommonAncestor(const struct device *a, const struct device *b,
                                        unsigned *level)
{
    return give(level, a->index + b->index == 3 ? 10 : 50);
}

int nvmlDeviceGetMigMode(const struct device *device, unsigned *current, unsigned *pending)
{
    *pending = 0;
    return give(current, is("mig") && device->index < 2);
}

int nvmlDeviceGetMaxMigDeviceCount(const struct device *device, unsigned *count)
{
    (void)device;
    return give(count, 3);
}

int nvmlDeviceGetMigDeviceHandleByIndex(const struct device *device, unsigned slot,
                                        struct device **instance)
{
    *instance = &instances[slot];
    return !device->index && instances[slot].instance ? SUCCESS : NOT_FOUND;
}

int nvmlDeviceGetGpuInstanceId(const struct device *device, unsigned *id)
{
    return give(id, device->instance);
}

int nvmlDeviceGetComputeInstanceId(const struct device *device, unsigned *id)
{
    (void)device;
    return give(id, 0);
}
