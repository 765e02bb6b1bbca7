/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/detect/gpus.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct gc_gpu *gc_gpus_add(struct gc_gpus *gpus, struct gc_error *err)
{
    struct gc_gpu *gpu = gpus->gpu;

    if (gpus->count == GC_MAX_DEVICES) {
        gc_fail(err, "there are more GPUs than the limit of %d", GC_MAX_DEVICES);
        return NULL;
    }
    /* The room doubles whenever the count is a power of two. */
    if (!(gpus->count & (gpus->count - 1)))
        gpu = reallocarray(gpu, gpus->count ? 2 * gpus->count : 1, sizeof(*gpu));
    if (!gpu) {
        gc_fail(err, "out of memory");
        return NULL;
    }
    gpus->gpu = gpu;
    gpu += gpus->count++;
    *gpu = (struct gc_gpu){.numa = -1, .partition = -1, .rank = -1};
    return gpu;
}

static void free_texts(struct gc_gpu *gpu)
{
    free(gpu->file);
    free(gpu->type);
    free(gpu->uuid);
    free(gpu->cpus);
    free(gpu->cores);
    free(gpu->amd.card);
    free(gpu->links_row);
    free(gpu->fake.flags);
}

void gc_gpus_clear(struct gc_gpus *gpus)
{
    for (unsigned i = 0; i < gpus->count; i++)
        free_texts(&gpus->gpu[i]);
    free(gpus->gpu);
    gc_notes_clear(&gpus->notes);
    *gpus = (struct gc_gpus){0};
}

int gc_gpus_select(struct gc_gpus *gpus, const unsigned *order, unsigned count,
                   struct gc_error *err)
{
    /* gc_gpus_add() counts on room up to the next power of two. */
    struct gc_gpu *chosen = calloc(2 * count + 1, sizeof(*chosen));
    struct gc_set kept = {0};

    if (!chosen)
        return gc_fail(err, "out of memory");
    for (unsigned a = 0; a < count; a++) {
        const struct gc_gpu *gpu = &gpus->gpu[order[a]];

        chosen[a] = *gpu;
        for (unsigned b = 0; b < gpus->count; b++) {
            chosen[a].links[b] = b < count ? gpu->links[order[b]] : 0;
            chosen[a].nearness[b] = b < count ? gpu->nearness[order[b]] : GC_NEAR_NOTHING;
        }
        gc_set_add(&kept, order[a]);
    }
    for (unsigned i = 0; i < gpus->count; i++)
        if (!gc_set_has(&kept, i))
            free_texts(&gpus->gpu[i]);
    free(gpus->gpu);
    gpus->gpu = chosen;
    gpus->count = count;
    return 0;
}

const struct gc_gpu *gc_gpus_find(const struct gc_gpus *gpus, const char *file)
{
    for (unsigned i = 0; i < gpus->count; i++)
        if (gpus->gpu[i].file && !strcmp(gpus->gpu[i].file, file))
            return &gpus->gpu[i];
    return NULL;
}

void gc_gpus_link(struct gc_gpus *gpus, unsigned a, unsigned b, uint64_t links)
{
    if (a != b && links > gpus->gpu[a].links[b])
        gpus->gpu[a].links[b] = gpus->gpu[b].links[a] = links < GC_MAX_LINKS ? links : GC_MAX_LINKS;
}

void gc_gpus_near(struct gc_gpus *gpus, unsigned a, unsigned b, enum gc_nearness nearness)
{
    if (a != b && nearness > gpus->gpu[a].nearness[b])
        gpus->gpu[a].nearness[b] = gpus->gpu[b].nearness[a] = nearness;
}

static enum gc_nearness own_nearness(const struct gc_gpu *a, const struct gc_gpu *b)
{
    if (a->pci.known && b->pci.known && !gc_pci_compare(&a->pci, &b->pci))
        return GC_NEAR_PACKAGE;
    if (a->numa >= 0 && b->numa >= 0)
        return a->numa == b->numa ? GC_NEAR_NUMA : GC_NEAR_NOTHING;
    return a->cpus && b->cpus && !strcmp(a->cpus, b->cpus) ? GC_NEAR_NUMA : GC_NEAR_NOTHING;
}

void gc_gpus_relate(struct gc_gpus *gpus)
{
    for (unsigned a = 0; a < gpus->count; a++)
        for (unsigned b = 0; b < a; b++)
            gc_gpus_near(gpus, a, b, own_nearness(&gpus->gpu[a], &gpus->gpu[b]));
}

int gc_gpu_set(char **field, struct gc_error *err, const char *format, ...)
{
    va_list args;
    char *text;
    int length;

    va_start(args, format);
    length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0)
        return gc_fail(err, "out of memory");
    free(*field);
    *field = text;
    return 0;
}

int gc_gpu_copy(char **field, const char *text, struct gc_error *err)
{
    return text ? gc_gpu_set(field, err, "%s", text) : 0;
}

int gc_gpu_name(struct gc_gpu *gpu, const char *name, struct gc_error *err)
{
    if (gc_gpu_copy(&gpu->type, name, err))
        return -1;
    for (char *c = gpu->type; *c; c++) {
        if (*c <= ' ' || *c > '~')
            *c = '_';
        else if (*c >= 'A' && *c <= 'Z')
            *c += 'a' - 'A';
    }
    return 0;
}

int gc_file_compare(const char *a, const char *b)
{
    return a && b ? strverscmp(a, b) : !a - !b;
}

static uint64_t pci_key(const struct gc_pci *pci)
{
    return (uint64_t)pci->domain << 24 | (unsigned)(pci->bus << 16 | pci->device << 8) |
           pci->function;
}

static bool take_hex(const char **text, size_t most_digits, char end, unsigned long *value)
{
    size_t digits = strspn(*text, "0123456789abcdefABCDEF");

    if (!digits || digits > most_digits || (*text)[digits] != end)
        return false;
    *value = strtoul(*text, NULL, 16);
    *text += digits + 1;
    return true;
}

bool gc_pci_parse(const char *text, struct gc_pci *pci)
{
    unsigned long domain, bus, device, function;

    if (!take_hex(&text, 8, ':', &domain) || !take_hex(&text, 2, ':', &bus) ||
        !take_hex(&text, 2, '.', &device) || !take_hex(&text, 1, '\0', &function))
        return false;
    *pci = (struct gc_pci){true, domain, bus, device, function};
    return true;
}

int gc_pci_compare(const struct gc_pci *a, const struct gc_pci *b)
{
    return (pci_key(a) > pci_key(b)) - (pci_key(a) < pci_key(b));
}

const char *gc_pci_format(const struct gc_pci *pci, char text[static GC_PCI_TEXT])
{
    snprintf(text, GC_PCI_TEXT, "%04x:%02x:%02x.%x", pci->domain, pci->bus, pci->device,
             pci->function);
    return pci->known ? text : NULL;
}

void gc_notes_add(struct gc_notes *notes, const char *format, ...)
{
    char **texts = reallocarray(notes->text, notes->count + 1, sizeof(*texts));
    va_list args;

    if (!texts)
        return;
    notes->text = texts;
    va_start(args, format);
    if (vasprintf(&texts[notes->count], format, args) >= 0)
        notes->count++;
    va_end(args);
}

void gc_notes_clear(struct gc_notes *notes)
{
    while (notes->count)
        free(notes->text[--notes->count]);
    free(notes->text);
    notes->text = NULL;
}
