/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/detect/nvml.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "libnvidia-ml.so.1"

enum {
    MAX_NVLINKS = 64, /* past the last link of any GPU so far; NVML refuses the rest */
    MAX_MIG_SLOTS = 64,
    PEER_IS_SWITCH = 2,
    MIG_ENABLED = 1,
    ERROR_NO_PERMISSION = 4,
    ERROR_GPU_IS_LOST = 15,
};

/* nvmlPciInfo_t */
struct pci_info {
    char legacy_bus_id[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char bus_id[32];
};

/* nvmlDeviceAttributes_t */
struct attributes {
    unsigned engines[6], gpu_slices, compute_slices;
    unsigned long long memory_mb;
};

/* Each call returns 0 on success. An older driver lacks some. */
struct gc_nvml {
    void *library;
    int (*nvmlInit_v2)(void);
    int (*nvmlShutdown)(void);
    int (*nvmlDeviceGetCount_v2)(unsigned *);
    int (*nvmlDeviceGetHandleByIndex_v2)(unsigned, void **);
    int (*nvmlDeviceGetPciInfo_v3)(void *, struct pci_info *);
    int (*nvmlDeviceGetMinorNumber)(void *, unsigned *);
    int (*nvmlDeviceGetUUID)(void *, char *, unsigned);
    int (*nvmlDeviceGetName)(void *, char *, unsigned);
    int (*nvmlDeviceGetNvLinkState)(void *, unsigned, int *);
    int (*nvmlDeviceGetNvLinkRemoteDeviceType)(void *, unsigned, int *);
    int (*nvmlDeviceGetNvLinkRemotePciInfo_v2)(void *, unsigned, struct pci_info *);
    int (*nvmlDeviceGetTopologyCommonAncestor)(void *, void *, int *);
    int (*nvmlDeviceGetMigMode)(void *, unsigned *, unsigned *);
    int (*nvmlDeviceGetMaxMigDeviceCount)(void *, unsigned *);
    int (*nvmlDeviceGetMigDeviceHandleByIndex)(void *, unsigned, void **);
    int (*nvmlDeviceGetAttributes_v2)(void *, struct attributes *);
    int (*nvmlDeviceGetGpuInstanceId)(void *, unsigned *);
    int (*nvmlDeviceGetComputeInstanceId)(void *, unsigned *);
};

#define BIND(function) (nvml->function = dlsym(nvml->library, #function))
#define ASK(function, ...) (nvml->function && nvml->function(__VA_ARGS__) == 0)

static void bind_all(struct gc_nvml *nvml)
{
    BIND(nvmlInit_v2);
    BIND(nvmlShutdown);
    BIND(nvmlDeviceGetCount_v2);
    BIND(nvmlDeviceGetHandleByIndex_v2);
    BIND(nvmlDeviceGetPciInfo_v3);
    BIND(nvmlDeviceGetMinorNumber);
    BIND(nvmlDeviceGetUUID);
    BIND(nvmlDeviceGetName);
    BIND(nvmlDeviceGetNvLinkState);
    BIND(nvmlDeviceGetNvLinkRemoteDeviceType);
    BIND(nvmlDeviceGetNvLinkRemotePciInfo_v2);
    BIND(nvmlDeviceGetTopologyCommonAncestor);
    BIND(nvmlDeviceGetMigMode);
    BIND(nvmlDeviceGetMaxMigDeviceCount);
    BIND(nvmlDeviceGetMigDeviceHandleByIndex);
    BIND(nvmlDeviceGetAttributes_v2);
    BIND(nvmlDeviceGetGpuInstanceId);
    BIND(nvmlDeviceGetComputeInstanceId);
}

struct gc_nvml *gc_nvml_open(int *status)
{
    struct gc_nvml *nvml = calloc(1, sizeof(*nvml));

    *status = 0;
    if (!nvml || !(nvml->library = dlopen(LIBRARY, RTLD_NOW))) {
        free(nvml);
        return NULL;
    }
    bind_all(nvml);
    *status = nvml->nvmlInit_v2 ? nvml->nvmlInit_v2() : -1;
    if (!*status)
        return nvml;
    dlclose(nvml->library);
    free(nvml);
    return NULL;
}

void gc_nvml_close(struct gc_nvml *nvml)
{
    if (nvml->nvmlShutdown)
        nvml->nvmlShutdown();
    dlclose(nvml->library);
    free(nvml);
}

static int find_card(const struct gc_card *cards, unsigned count, const struct pci_info *info)
{
    for (unsigned i = 0; i < count; i++)
        if (cards[i].pci.domain == info->domain && cards[i].pci.bus == info->bus &&
            cards[i].pci.device == info->device)
            return (int)i;
    return -1;
}

static void identify(const struct gc_nvml *nvml, struct gc_card *card, void *handle)
{
    char uuid[GC_NVML_TEXT] = "", model[GC_NVML_TEXT] = "";
    unsigned minor;
    int status;

    if (ASK(nvmlDeviceGetUUID, handle, uuid, sizeof(uuid))) {
        card->foreign = *card->uuid && strcmp(card->uuid, uuid) != 0;
        if (card->foreign)
            return;
        memcpy(card->uuid, uuid, sizeof(uuid));
    }
    /* A GPU that falls off the bus can keep its handle. */
    status = nvml->nvmlDeviceGetName ? nvml->nvmlDeviceGetName(handle, model, sizeof(model)) : -1;
    if (status == ERROR_GPU_IS_LOST)
        return;
    card->handle = handle;
    if (!status)
        memcpy(card->model, model, sizeof(model));
    if (card->minor < 0 && ASK(nvmlDeviceGetMinorNumber, handle, &minor) && minor <= INT_MAX)
        card->minor = (int)minor;
}

void gc_nvml_identify(const struct gc_nvml *nvml, struct gc_card *cards, unsigned count)
{
    unsigned known;

    if (!ASK(nvmlDeviceGetCount_v2, &known) || !nvml->nvmlDeviceGetHandleByIndex_v2)
        return;
    for (unsigned i = 0; i < known && i < GC_MAX_DEVICES; i++) {
        struct pci_info info;
        void *handle;
        int card, status = nvml->nvmlDeviceGetHandleByIndex_v2(i, &handle);

        /* Without a handle it has no address, but NVML too counts in PCI order. */
        for (unsigned other = 0; status == ERROR_NO_PERMISSION && other < count; other++)
            cards[other].denied |= other == i || known != count;
        if (!status && ASK(nvmlDeviceGetPciInfo_v3, handle, &info) &&
            (card = find_card(cards, count, &info)) >= 0)
            identify(nvml, &cards[card], handle);
    }
}

unsigned gc_nvml_mig_slots(const struct gc_nvml *nvml, const struct gc_card *card)
{
    unsigned current, pending, slots;

    if (!ASK(nvmlDeviceGetMigMode, card->handle, &current, &pending) || current != MIG_ENABLED)
        return 0;
    if (ASK(nvmlDeviceGetMaxMigDeviceCount, card->handle, &slots) && slots && slots < MAX_MIG_SLOTS)
        return slots;
    return MAX_MIG_SLOTS;
}

bool gc_nvml_instance(const struct gc_nvml *nvml, const struct gc_card *card, unsigned slot,
                      struct gc_instance *instance)
{
    struct attributes attributes = {0};
    void *handle;

    if (!ASK(nvmlDeviceGetMigDeviceHandleByIndex, card->handle, slot, &handle))
        return false;
    if (!ASK(nvmlDeviceGetName, handle, instance->name, sizeof(instance->name)))
        *instance->name = '\0';
    if (!ASK(nvmlDeviceGetAttributes_v2, handle, &attributes))
        attributes.gpu_slices = 0;
    instance->slices = attributes.gpu_slices;
    instance->memory_gb = (unsigned)((attributes.memory_mb + 512) / 1024);
    return ASK(nvmlDeviceGetGpuInstanceId, handle, &instance->gpu_instance) &&
           ASK(nvmlDeviceGetComputeInstanceId, handle, &instance->compute_instance) &&
           ASK(nvmlDeviceGetUUID, handle, instance->uuid, sizeof(instance->uuid));
}

static bool is_wired(const struct gc_card *card)
{
    return card->handle && card->index >= 0;
}

static void follow_links(const struct gc_nvml *nvml, const struct gc_card *cards, unsigned count,
                         const struct gc_card *card, struct gc_gpus *gpus)
{
    uint8_t links[GC_MAX_DEVICES] = {0};

    for (unsigned link = 0; link < MAX_NVLINKS; link++) {
        struct pci_info info;
        int active, kind, peer;

        if (!ASK(nvmlDeviceGetNvLinkState, card->handle, link, &active) || !active)
            continue;
        if (ASK(nvmlDeviceGetNvLinkRemoteDeviceType, card->handle, link, &kind) &&
            kind == PEER_IS_SWITCH)
            gpus->gpu[card->index].nvidia.switch_links++;
        else if (ASK(nvmlDeviceGetNvLinkRemotePciInfo_v2, card->handle, link, &info) &&
                 (peer = find_card(cards, count, &info)) >= 0 && cards[peer].index >= 0)
            gc_gpus_link(gpus, (unsigned)card->index, (unsigned)cards[peer].index, ++links[peer]);
    }
}

static void relate(const struct gc_nvml *nvml, const struct gc_card *a, const struct gc_card *b,
                   struct gc_gpus *gpus)
{
    /* NVML's levels step by 10. */
    static const enum gc_nearness levels[] = {GC_NEAR_PACKAGE, GC_NEAR_INNER_SWITCH,
                                              GC_NEAR_OUTER_SWITCH, GC_NEAR_HOST_BRIDGE,
                                              GC_NEAR_NUMA};
    unsigned x = (unsigned)a->index, y = (unsigned)b->index;
    unsigned from = gpus->gpu[x].nvidia.switch_links, to = gpus->gpu[y].nvidia.switch_links;
    int level;

    /* They need not share a switch: the switches of a DGX-2's two boards are linked. */
    gc_gpus_link(gpus, x, y, from < to ? from : to);
    if (ASK(nvmlDeviceGetTopologyCommonAncestor, a->handle, b->handle, &level) &&
        (unsigned)level / 10 < sizeof(levels) / sizeof(levels[0]))
        gc_gpus_near(gpus, x, y, levels[level / 10]);
}

void gc_nvml_wire(const struct gc_nvml *nvml, const struct gc_card *cards, unsigned count,
                  struct gc_gpus *gpus)
{
    for (const struct gc_card *card = cards; card < cards + count; card++) {
        if (!is_wired(card))
            continue;
        gpus->gpu[card->index].nvidia.links_read = true;
        follow_links(nvml, cards, count, card, gpus);
        for (const struct gc_card *other = cards; other < card; other++)
            if (is_wired(other))
                relate(nvml, card, other, gpus);
    }
}
