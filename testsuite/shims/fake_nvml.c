/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A libnvidia-ml.so.1 for the machine in the file that FAKE_NVML names. That has the one word
 * "broken", for a library that does not start, or a line for each GPU in PCI order:
 *
 *     BUS MINOR STATE CPU_MASK PEER LINKS INSTANCES NAME
 *
 * STATE is ok, lost, denied or mig. PEER is the index of the GPU to which its NVLinks lead, or -1
 * for switches. INSTANCES has a digit for each MIG slot: the instance's id, or 0 if it is empty.
 * GPUs whose indexes add up to 3 share a PCIe switch. Clocks that are set go to FAKE_NVML.clocks.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvml/nvml.h"

enum {
    MAX_CARDS = 16,
    MAX_SLOTS = 7,
};

struct fake_device {
    struct card *card;
    unsigned instance; /* 0 for the whole GPU */
};

static struct card {
    unsigned bus, minor, links;
    unsigned long cpus;
    long peer;
    char state[8], instances[MAX_SLOTS + 1], name[NVML_DEVICE_NAME_BUFFER_SIZE];
    struct fake_device whole, slot[MAX_SLOTS];
} cards[MAX_CARDS];

static unsigned card_count;
static bool started;

static bool is(nvmlDevice_t device, const char *state)
{
    return !strcmp(device->card->state, state);
}

static nvmlReturn_t give(unsigned *answer, unsigned value)
{
    *answer = value;
    return NVML_SUCCESS;
}

static void read_card(struct card *card, char *line)
{
    card->bus = (unsigned)strtoul(strsep(&line, " "), NULL, 16);
    card->minor = (unsigned)strtoul(strsep(&line, " "), NULL, 10);
    snprintf(card->state, sizeof(card->state), "%s", strsep(&line, " "));
    card->cpus = strtoul(strsep(&line, " "), NULL, 16);
    card->peer = strtol(strsep(&line, " "), NULL, 10);
    card->links = (unsigned)strtoul(strsep(&line, " "), NULL, 10);
    snprintf(card->instances, sizeof(card->instances), "%s", strsep(&line, " "));
    snprintf(card->name, sizeof(card->name), "%s", strsep(&line, "\n"));
    card->whole = (struct fake_device){card, 0};
    for (unsigned slot = 0; card->instances[slot]; slot++)
        card->slot[slot] = (struct fake_device){card, (unsigned)(card->instances[slot] - '0')};
}

/* slurmstepd gets no environment from slurmd, so on-machine also puts the file here. */
static const char *machine_path(void)
{
    const char *path = getenv("FAKE_NVML");

    return path ? path : "/dev/fake-nvml";
}

const char *nvmlErrorString(nvmlReturn_t status)
{
    return status == NVML_ERROR_GPU_IS_LOST ? "GPU is lost" : "an error of the fake NVML";
}

nvmlReturn_t nvmlInit(void)
{
    FILE *machine = fopen(machine_path(), "r");
    char line[256];

    started = machine != NULL;
    for (card_count = 0; started && card_count < MAX_CARDS && fgets(line, sizeof(line), machine);) {
        started = strcmp(line, "broken\n") != 0;
        if (started)
            read_card(&cards[card_count++], line);
    }
    if (machine)
        fclose(machine);
    return started ? NVML_SUCCESS : NVML_ERROR_LIB_RM_VERSION_MISMATCH;
}

nvmlReturn_t nvmlShutdown(void)
{
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *version, unsigned size)
{
    snprintf(version, size, "550.54");
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlSystemGetNVMLVersion(char *version, unsigned size)
{
    return nvmlSystemGetDriverVersion(version, size);
}

nvmlReturn_t nvmlDeviceGetCount(unsigned *count)
{
    return started ? give(count, card_count) : NVML_ERROR_UNINITIALIZED;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t *device)
{
    if (index >= card_count)
        return NVML_ERROR_INVALID_ARGUMENT;
    *device = &cards[index].whole;
    if (is(*device, "lost"))
        return NVML_ERROR_GPU_IS_LOST;
    return is(*device, "denied") ? NVML_ERROR_NO_PERMISSION : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPciInfo(nvmlDevice_t device, nvmlPciInfo_t *info)
{
    *info = (nvmlPciInfo_t){.bus = device->card->bus};
    snprintf(info->busId, sizeof(info->busId), "00000000:%02X:00.0", info->bus);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMinorNumber(nvmlDevice_t device, unsigned *minor)
{
    return give(minor, device->card->minor);
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned size)
{
    if (device->instance)
        snprintf(uuid, size, "MIG-%x-%u", device->card->bus, device->instance);
    else
        snprintf(uuid, size, "GPU-%x", device->card->bus);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned size)
{
    snprintf(name, size, "%s%s", device->card->name, device->instance ? " MIG 3g.40gb" : "");
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCpuAffinity(nvmlDevice_t device, unsigned words, unsigned long *cpus)
{
    memset(cpus, 0, words * sizeof(*cpus));
    *cpus = device->card->cpus;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t device, unsigned link, nvmlEnableState_t *state)
{
    if (!device->card->links)
        return NVML_ERROR_NOT_SUPPORTED;
    *state = link < device->card->links ? NVML_FEATURE_ENABLED : NVML_FEATURE_DISABLED;
    return link < 12 ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetNvLinkRemoteDeviceType(nvmlDevice_t device, unsigned link, unsigned *type)
{
    (void)link;
    return give(type, device->card->peer < 0 ? 2 : 0);
}

nvmlReturn_t nvmlDeviceGetNvLinkRemotePciInfo(nvmlDevice_t device, unsigned link,
                                              nvmlPciInfo_t *info)
{
    (void)link;
    if (device->card->peer < 0 || device->card->peer >= card_count)
        return NVML_ERROR_NOT_SUPPORTED;
    return nvmlDeviceGetPciInfo(&cards[device->card->peer].whole, info);
}

nvmlReturn_t nvmlDeviceGetTopologyCommonAncestor(nvmlDevice_t a, nvmlDevice_t b, unsigned *level)
{
    return give(level, (a->card - cards) + (b->card - cards) == 3 ? 10 : 50);
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned *current, unsigned *pending)
{
    *pending = is(device, "mig");
    return give(current, *pending);
}

nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t device, unsigned *count)
{
    return give(count, (unsigned)strlen(device->card->instances));
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t device, unsigned slot,
                                                 nvmlDevice_t *instance)
{
    if (slot >= strlen(device->card->instances) || !device->card->slot[slot].instance)
        return NVML_ERROR_NOT_FOUND;
    *instance = &device->card->slot[slot];
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetAttributes(nvmlDevice_t device, nvmlDeviceAttributes_t *attributes)
{
    (void)device;
    *attributes = (nvmlDeviceAttributes_t){
        .gpuInstanceSliceCount = 3, .computeInstanceSliceCount = 3, .memorySizeMB = 40192};
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetGpuInstanceId(nvmlDevice_t device, unsigned *id)
{
    return give(id, device->instance);
}

nvmlReturn_t nvmlDeviceGetComputeInstanceId(nvmlDevice_t device, unsigned *id)
{
    (void)device;
    return give(id, 0);
}

nvmlReturn_t nvmlDeviceGetSupportedMemoryClocks(nvmlDevice_t device, unsigned *count,
                                                unsigned *clocks)
{
    (void)device;
    clocks[0] = 1400;
    clocks[1] = 700;
    return give(count, 2);
}

nvmlReturn_t nvmlDeviceGetSupportedGraphicsClocks(nvmlDevice_t device, unsigned memory,
                                                  unsigned *count, unsigned *clocks)
{
    (void)memory;
    return nvmlDeviceGetSupportedMemoryClocks(device, count, clocks);
}

nvmlReturn_t nvmlDeviceGetApplicationsClock(nvmlDevice_t device, nvmlClockType_t type,
                                            unsigned *clock)
{
    (void)device;
    (void)type;
    return give(clock, 1400);
}

nvmlReturn_t nvmlDeviceSetApplicationsClocks(nvmlDevice_t device, unsigned memory,
                                             unsigned graphics)
{
    char path[4096];
    FILE *log;

    snprintf(path, sizeof(path), "%s.clocks", machine_path());
    log = fopen(path, "a");
    if (!log)
        return NVML_ERROR_NO_PERMISSION;
    fprintf(log, "nvidia%u %u %u\n", device->card->minor, memory, graphics);
    fclose(log);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceResetApplicationsClocks(nvmlDevice_t device)
{
    (void)device;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t device, unsigned *count,
                                                  nvmlProcessInfo_t *processes)
{
    (void)device;
    (void)processes;
    return give(count, 0);
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses(nvmlDevice_t device, unsigned *count,
                                                   nvmlProcessInfo_t *processes)
{
    return nvmlDeviceGetComputeRunningProcesses(device, count, processes);
}
