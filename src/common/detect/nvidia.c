/* SPDX-License-Identifier: GPL-2.0-or-later */
/* NVIDIA GPUs, from the driver's procfs and, where it is installed, NVML. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/detect/backends.h"
#include "common/detect/nvml.h"
#include "common/detect/text.h"

#define CARDS "%s/proc/driver/nvidia/gpus"
#define MIG_MINORS "%s/proc/driver/nvidia-caps/mig-minors"
#define CAPABILITY_FILE "/dev/nvidia-caps/nvidia-cap%d"
#define HEX_DIGITS "0123456789abcdefABCDEF"

struct driver {
    const char *root;
    const struct gc_reading *reading;
    struct gc_gpus *gpus;
    struct gc_nvml *nvml;
    bool nvml_broken; /* it is installed, and does not start */
    char *mig_minors;
    unsigned count;
    struct gc_card cards[GC_MAX_DEVICES];
};

/* Until the GPU is initialised, its UUID is a row of question marks. */
static bool is_uuid(const char *text)
{
    return !strncmp(text, "GPU-", 4) && text[4] && !text[4 + strspn(text + 4, HEX_DIGITS "-")];
}

static int parse_information(char *text, struct gc_card *card, struct gc_error *err)
{
    struct gc_lines lines = {.rest = text};
    uint64_t minor;
    char *line;

    while ((line = gc_lines_next(&lines))) {
        const char *key = gc_text_trim(strsep(&line, ":"));
        const char *value = line ? gc_text_trim(line) : "";

        if (!strcmp(key, "Model") && strcmp(value, "Unknown") != 0) {
            snprintf(card->model, sizeof(card->model), "%s", value);
        } else if (!strcmp(key, "GPU UUID") && is_uuid(value)) {
            snprintf(card->uuid, sizeof(card->uuid), "%s", value);
        } else if (!strcmp(key, "GPU Excluded") || !strcmp(key, "Blacklisted")) {
            card->excluded = !strcmp(value, "Yes");
        } else if (!strcmp(key, "Device Minor")) {
            if (!gc_text_number(value, INT_MAX, &minor))
                return gc_fail(err, "line %u: Device Minor needs a number", lines.number);
            card->minor = (int)minor;
        }
    }
    return 0;
}

static int read_card(struct driver *driver, const char *name, struct gc_error *err)
{
    struct gc_card card = {.minor = -1, .index = -1};
    char path[PATH_MAX], *text;
    int rc;

    if (!gc_pci_parse(name, &card.pci))
        return 0;
    gc_text_path(path, CARDS "/%s/information", driver->root, name);
    text = gc_text_read(path, GC_MAX_DRIVER_FILE, err);
    if (!text && errno == EFBIG)
        return -1;
    if (!text) {
        gc_notes_add(&driver->gpus->notes, "%s; the GPU is left out", err->text);
        return 0;
    }
    rc = parse_information(text, &card, err);
    free(text);
    driver->cards[driver->count++] = card;
    return rc ? gc_fail_in(err, "%s", path) : 0;
}

static int by_address(const void *a, const void *b)
{
    return gc_pci_compare(&((const struct gc_card *)a)->pci, &((const struct gc_card *)b)->pci);
}

static int read_cards(struct driver *driver, struct gc_error *err)
{
    char path[PATH_MAX];
    struct gc_listing names = gc_listing_read(gc_text_path(path, CARDS, driver->root));
    int rc = 0;

    driver->gpus->has_driver[GC_VENDOR_NVIDIA] = !access(path, F_OK);
    if (names.count > GC_MAX_DEVICES)
        rc = gc_fail(err, "%s has more GPUs than the limit of %d", path, GC_MAX_DEVICES);
    for (unsigned i = 0; i < names.count && !rc; i++)
        rc = read_card(driver, names.entry[i]->d_name, err);
    gc_listing_clear(&names);
    qsort(driver->cards, driver->count, sizeof(driver->cards[0]), by_address);
    return rc;
}

/* Whether NVML, which has started, speaks of the machine that is being read. */
static bool nvml_is_of_this_machine(const struct driver *driver)
{
    bool knows_one = false;

    for (const struct gc_card *card = driver->cards; card < driver->cards + driver->count; card++) {
        if (card->foreign)
            return false;
        knows_one = knows_one || card->handle;
    }
    return knows_one || !*driver->root;
}

/* procfs goes on listing a GPU that has fallen off the bus, and one that a job's cgroup hides. */
static const char *find_fault(const struct driver *driver, const struct gc_card *card)
{
    char path[PATH_MAX];

    if (driver->nvml_broken)
        return "does not answer, as NVML does not start";
    if (!driver->nvml || card->handle || card->denied || !nvml_is_of_this_machine(driver))
        return NULL;
    gc_text_path(path, "%s/dev/nvidia%d", driver->root, card->minor);
    if (access(path, R_OK | W_OK) && (errno == EPERM || errno == EACCES))
        return NULL;
    return "does not answer NVML";
}

/* Slurm's gpu/nvidia knows nothing of MIG. */
static bool sees_mig(const struct driver *driver, const struct gc_card *card)
{
    return card->handle && driver->reading->reader != GC_READER_NVIDIA;
}

static struct gc_gpu *add_gpu(struct driver *driver, const struct gc_card *card, const char *name,
                              const char *uuid, struct gc_error *err)
{
    struct gc_gpu *gpu = gc_gpus_add(driver->gpus, err);

    if (!gpu || gc_gpu_set(&gpu->file, err, "/dev/nvidia%d", card->minor) ||
        (*name && gc_gpu_name(gpu, name, err)) || (*uuid && gc_gpu_copy(&gpu->uuid, uuid, err)))
        return NULL;
    gpu->vendor = GC_VENDOR_NVIDIA;
    gpu->pci = card->pci;
    gpu->fault = find_fault(driver, card);
    gpu->nvidia.mig_read = sees_mig(driver, card);
    return gpu;
}

int gc_mig_minor(const char *minors, const char *capability)
{
    size_t length = strlen(capability);

    for (const char *line = minors; line; line = strchr(line, '\n')) {
        const char *value;
        long minor;

        line += *line == '\n';
        if (strncmp(line, capability, length) != 0 || (line[length] != ' ' && line[length] != '\t'))
            continue;
        value = line + length + strspn(line + length, " \t");
        minor = isdigit((unsigned char)*value) ? strtol(value, NULL, 10) : -1;
        return minor <= INT_MAX ? (int)minor : -1;
    }
    return -1;
}

static int find_capability(struct driver *driver, const char *capability, struct gc_error *err)
{
    char path[PATH_MAX];
    int minor;

    gc_text_path(path, MIG_MINORS, driver->root);
    if (!driver->mig_minors && !(driver->mig_minors = gc_text_read(path, GC_MAX_DRIVER_FILE, err)))
        return gc_fail_in(err, "MIG is on");
    minor = gc_mig_minor(driver->mig_minors, capability);
    return minor < 0 ? gc_fail(err, "%s has no minor for %s", path, capability) : minor;
}

static int add_instance(struct driver *driver, const struct gc_card *card,
                        const struct gc_instance *instance, unsigned slot, struct gc_error *err)
{
    const char *profile = strstr(instance->name, "MIG ");
    char text[2 * GC_NVML_TEXT];
    int model_length = (int)strcspn(card->model, "-");
    int whole, part;
    struct gc_gpu *gpu;

    snprintf(text, sizeof(text), "gpu%d/gi%u/access", card->minor, instance->gpu_instance);
    if ((whole = find_capability(driver, text, err)) < 0)
        return -1;
    snprintf(text, sizeof(text), "gpu%d/gi%u/ci%u/access", card->minor, instance->gpu_instance,
             instance->compute_instance);
    if ((part = find_capability(driver, text, err)) < 0)
        return -1;
    if (instance->slices && (driver->reading->rules.mig_named_by_memory || !profile))
        snprintf(text, sizeof(text), "%.*s %ug.%ugb", model_length, card->model, instance->slices,
                 instance->memory_gb);
    else
        snprintf(text, sizeof(text), "%.*s %s", model_length, card->model,
                 profile ? profile + strlen("MIG ") : "MIG");
    gpu = add_gpu(driver, card, text, instance->uuid, err);
    if (!gpu)
        return -1;
    gpu->nvidia.mig = true;
    gpu->partition = (int)slot;
    return gc_gpu_set(&gpu->file, err, "%s," CAPABILITY_FILE "," CAPABILITY_FILE, gpu->file, whole,
                      part);
}

static const char *why_left_out(const struct driver *driver, const struct gc_card *card)
{
    if (card->excluded)
        return "the driver excludes it";
    if (card->minor < 0)
        return "the driver gives no Device Minor for it";
    for (const struct gc_card *other = driver->cards; other < card; other++)
        if (other->minor == card->minor && !other->excluded)
            return "another GPU has its Device Minor";
    return NULL;
}

static int add_card(struct driver *driver, struct gc_card *card, struct gc_error *err)
{
    const char *reason = why_left_out(driver, card);
    unsigned slots = sees_mig(driver, card) && !reason ? gc_nvml_mig_slots(driver->nvml, card) : 0;
    unsigned before = driver->gpus->count;
    struct gc_instance instance;
    char address[GC_PCI_TEXT];

    for (unsigned slot = 0; slot < slots; slot++)
        if (gc_nvml_instance(driver->nvml, card, slot, &instance) &&
            add_instance(driver, card, &instance, slot, err))
            return -1;
    if (driver->gpus->count > before)
        return 0;
    if (slots && driver->reading->rules.mig_hides_empty)
        reason = "MIG is on, and it has no instances";
    if (reason) {
        gc_notes_add(&driver->gpus->notes, "the GPU at %s is left out: %s",
                     gc_pci_format(&card->pci, address), reason);
        return 0;
    }
    card->index = (int)before;
    return add_gpu(driver, card, card->model, card->uuid, err) ? 0 : -1;
}

static void start_nvml(struct driver *driver)
{
    int status;

    driver->nvml = gc_nvml_open(&status);
    if (driver->nvml)
        gc_nvml_identify(driver->nvml, driver->cards, driver->count);
    /* A capture may be replayed where the library is installed with no driver. */
    if (!status || (*driver->root && status == GC_NVML_DRIVER_NOT_LOADED))
        return;
    driver->nvml_broken = driver->gpus->has_driver[GC_VENDOR_NVIDIA] = true;
    gc_notes_add(&driver->gpus->notes,
                 "libnvidia-ml.so.1 does not start (NVML error %d), so no GPU answers, and NVLinks "
                 "and MIG instances are not known; see whether nvidia-smi works",
                 status);
}

int gc_nvidia_read(struct gc_gpus *gpus, const char *root, const struct gc_reading *reading,
                   struct gc_error *err)
{
    struct driver *driver = calloc(1, sizeof(*driver));
    int rc;

    if (!driver)
        return gc_fail(err, "out of memory");
    driver->root = root;
    driver->reading = reading;
    driver->gpus = gpus;
    rc = read_cards(driver, err);
    if (!rc && (driver->count || reading->one_vendor))
        start_nvml(driver);
    for (unsigned i = 0; i < driver->count && !rc; i++)
        rc = add_card(driver, &driver->cards[i], err);
    if (driver->nvml) {
        if (!rc)
            gc_nvml_wire(driver->nvml, driver->cards, driver->count, gpus);
        gc_nvml_close(driver->nvml);
    }
    free(driver->mig_minors);
    free(driver);
    return rc;
}
