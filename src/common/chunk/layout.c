/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/chunk/layout.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/chunk/drains.h"

bool gc_same_type(const char *a, const char *b)
{
    return a && b ? !strcasecmp(a, b) : a == b;
}

/* A Type must survive the text form, and a terminal that shows it. */
static int check_type(const char *type, struct gc_error *err)
{
    if (!*type || strlen(type) > GC_MAX_TYPE_LENGTH)
        return gc_fail(err, "a chunked Type must have 1 to %d characters", GC_MAX_TYPE_LENGTH);
    for (const unsigned char *c = (const unsigned char *)type; *c; c++)
        if (*c <= ' ' || *c == 0x7f || *c == ',' || *c == ':')
            return gc_fail(err, "a chunked Type cannot hold a blank, a comma or a colon");
    return 0;
}

static void map_positions(struct gc_domain *domain)
{
    for (unsigned i = 0; i < domain->tree->positions; i++)
        domain->at[i] =
            domain->order[i] == GC_NO_GPU ? GC_NO_GPU : domain->devices[domain->order[i]];
}

static int add_domain(struct gc_layout *layout, const char *type,
                      const struct gc_settings *settings, const struct gc_numbers *devices,
                      struct gc_error *err)
{
    size_t count = MAX(devices->count, settings->order.count);
    struct gc_domain *domain;

    if (gc_settings_fit(settings, devices->count, err) || (type && check_type(type, err)))
        return -1;
    domain = reallocarray(layout->domains, layout->count + 1, sizeof(*domain));
    if (!domain)
        return gc_fail(err, "out of memory");
    layout->domains = domain;
    domain += layout->count++;
    *domain = (struct gc_domain){
        .type = type ? strdup(type) : NULL,
        .tree = gc_tree_create(settings, devices->count),
        .listed = settings->sizes.count,
        .order = calloc(3 * count, sizeof(uint16_t)),
    };
    if ((type && !domain->type) || !domain->tree || !domain->order)
        return gc_fail(err, "out of memory");
    domain->devices = domain->order + count;
    domain->at = domain->devices + count;
    for (unsigned i = 0; i < count; i++)
        domain->order[i] = settings->order.count ? settings->order.value[i] : (uint16_t)i;
    memcpy(domain->devices, devices->value, devices->count * sizeof(*domain->devices));
    map_positions(domain);
    return 0;
}

void gc_layout_clear(struct gc_layout *layout)
{
    for (unsigned i = 0; i < layout->count; i++) {
        free(layout->domains[i].type);
        free(layout->domains[i].tree);
        free(layout->domains[i].order);
    }
    free(layout->domains);
    *layout = (struct gc_layout){0};
}

static bool is_first_of_type(const struct gc_listed_gpu *gpus, unsigned index)
{
    for (unsigned i = index; i--;)
        if (gc_same_type(gpus[i].type, gpus[index].type))
            return false;
    return true;
}

static enum gc_layout_result build_domain(struct gc_layout *layout,
                                          const struct gc_listed_gpu *gpus, unsigned count,
                                          unsigned first, struct gc_error *err)
{
    const struct gc_settings *settings = gpus[first].settings;
    struct gc_numbers devices = {0};

    for (unsigned i = first; i < count; i++) {
        const struct gc_settings *other = gpus[i].settings;

        if (!gc_same_type(gpus[i].type, gpus[first].type))
            continue;
        if (!gc_settings_equal(other, settings)) {
            gc_fail(err,
                    "ChunkSizes and ChunkOrder must match, and ChunkRound and ChunkMode too, but "
                    "GPUs %u and %u differ; repeat the same values on every line of one Type",
                    first, i);
            return GC_LAYOUT_CONFLICT;
        }
        if (settings && i >= GC_MAX_DEVICES) {
            gc_fail(err, "chunks need a node with at most %d GPUs", GC_MAX_DEVICES);
            return GC_LAYOUT_MISFIT;
        }
        if (settings)
            devices.value[devices.count++] = (uint16_t)i;
    }
    if (settings && add_domain(layout, gpus[first].type, settings, &devices, err))
        return GC_LAYOUT_MISFIT;
    return GC_LAYOUT_OK;
}

enum gc_layout_result gc_layout_build(struct gc_layout *layout, const struct gc_listed_gpu *gpus,
                                      unsigned count, struct gc_error *err)
{
    enum gc_layout_result result = GC_LAYOUT_OK;

    *layout = (struct gc_layout){0};
    /* A conflict in any domain outranks a misfit in an earlier one. */
    for (unsigned i = 0; i < count && result != GC_LAYOUT_CONFLICT; i++) {
        enum gc_layout_result found;

        if (!is_first_of_type(gpus, i))
            continue;
        found = build_domain(layout, gpus, count, i, err);
        if (found == GC_LAYOUT_OK)
            continue;
        result = found;
        gc_fail_in(err, "gres/gpu%s%s", gpus[i].type ? ":" : "", gpus[i].type ? gpus[i].type : "");
    }
    if (result != GC_LAYOUT_OK)
        gc_layout_clear(layout);
    return result;
}

/* Takes "<key><value>" up to the next ';' off the front of `*text`; NULL if it is not there. */
static char *take_field(char **text, const char *key)
{
    if (!*text || strncmp(*text, key, strlen(key)) != 0)
        return NULL;
    return strsep(text, ";") + strlen(key);
}

static int claim_devices(const struct gc_numbers *devices, struct gc_set *claimed,
                         struct gc_error *err)
{
    for (unsigned i = 0; i < devices->count; i++) {
        unsigned index = devices->value[i];

        if (index >= GC_MAX_DEVICES || gc_set_has(claimed, index) ||
            (i && index < devices->value[i - 1]))
            return gc_fail(err, "device %u is out of range, out of order or repeated", index);
        gc_set_add(claimed, index);
    }
    return 0;
}

static int parse_domain(struct gc_layout *layout, char *text, struct gc_set *claimed,
                        struct gc_error *err)
{
    const char *name = strsep(&text, ":");
    const char *type = text && strchr(text, ':') ? strsep(&text, ":") : NULL;
    const char *sizes = take_field(&text, "sizes=");
    const char *order = take_field(&text, "order=");
    const char *round = take_field(&text, "round=");
    const char *mode = take_field(&text, "mode=");
    const char *indexes = take_field(&text, "devices=");
    struct gc_settings settings;
    struct gc_numbers devices;

    if (strcmp(name, "gpu") != 0 || !sizes || !order || text)
        return gc_fail(err, "entry %u is not gpu[:TYPE]:sizes=...;order=...", layout->count + 1);
    for (unsigned i = 0; i < layout->count; i++)
        if (gc_same_type(layout->domains[i].type, type))
            return gc_fail(err, "entry %u repeats a Type", layout->count + 1);
    if (layout->count && !(type && layout->domains[0].type))
        return gc_fail(err, "it has GPUs with and without a Type");
    if (gc_settings_parse(&settings, sizes, order, round, '/', err) ||
        gc_settings_parse_mode(&settings, mode, err))
        return -1;
    if (!indexes) {
        unsigned first = gc_layout_extent(layout), count = gc_numbers_devices(&settings.order);

        for (devices.count = 0; devices.count < count; devices.count++)
            devices.value[devices.count] = (uint16_t)(first + devices.count);
    } else if (gc_numbers_parse(&devices, indexes, '/', err)) {
        return gc_fail_in(err, "invalid devices");
    }
    if (claim_devices(&devices, claimed, err))
        return -1;
    return add_domain(layout, type, &settings, &devices, err);
}

int gc_layout_parse(struct gc_layout *layout, const char *text, struct gc_error *err)
{
    struct gc_set claimed = {0};
    char *copy, *rest;
    int rc = 0;

    *layout = (struct gc_layout){0};
    if (strnlen(text, GC_MAX_LAYOUT_TEXT) == GC_MAX_LAYOUT_TEXT)
        return gc_fail(err, "it is longer than %d bytes", GC_MAX_LAYOUT_TEXT);
    rest = copy = strdup(text);
    if (!copy)
        return gc_fail(err, "out of memory");
    while (rest && !rc)
        rc = parse_domain(layout, strsep(&rest, ","), &claimed, err);
    free(copy);
    if (rc)
        gc_layout_clear(layout);
    return rc;
}

static void print_domain(FILE *out, const struct gc_domain *domain, bool brief)
{
    fprintf(out, "gpu:%s%ssizes=", domain->type ? domain->type : "", domain->type ? ":" : "");
    gc_numbers_print(out, domain->tree->size, domain->listed, '/');
    fputs(";order=", out);
    gc_numbers_print(out, domain->order, domain->tree->positions, '/');
    if (domain->tree->round_up)
        fputs(";round=up", out);
    if (domain->tree->prefers)
        fputs(";mode=prefer", out);
    if (!brief) {
        fputs(";devices=", out);
        gc_numbers_print(out, domain->devices, domain->tree->gpus, '/');
    }
}

char *gc_layout_format(const struct gc_layout *layout, bool brief)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);

    if (!out)
        return NULL;
    for (unsigned i = 0; i < layout->count; i++) {
        if (i)
            fputc(',', out);
        print_domain(out, &layout->domains[i], brief);
    }
    if (fclose(out)) {
        free(text);
        return NULL;
    }
    return text;
}

const char *gc_layout_unlabel(const char *text)
{
    if (text && !strncmp(text, GC_DRAINS_LABEL, strlen(GC_DRAINS_LABEL)) && strchr(text, ' '))
        text = strchr(text, ' ') + 1;
    /* Text with a blank has been added to by an admin, and so is theirs. */
    if (!text || strncmp(text, GC_LAYOUT_LABEL, strlen(GC_LAYOUT_LABEL)) != 0 || strchr(text, ' '))
        return NULL;
    return text + strlen(GC_LAYOUT_LABEL);
}

unsigned gc_layout_extent(const struct gc_layout *layout)
{
    unsigned extent = 0;

    for (unsigned i = 0; i < layout->count; i++) {
        const struct gc_domain *domain = &layout->domains[i];
        unsigned end = domain->devices[domain->tree->gpus - 1] + 1U;

        if (end > extent)
            extent = end;
    }
    return extent;
}

/* How many GPUs come before the first of this Type. */
static unsigned long gpus_before(const char *gres, const char *type)
{
    unsigned long before = 0;

    for (const char *entry = gres; type && entry && *entry; entry = strchr(entry + 1, ',')) {
        const char *name = entry + (*entry == ',');
        const char *end = name + strcspn(name, ",("), *count;

        if (strncmp(name, "gpu:", strlen("gpu:")) != 0)
            continue;
        name += strlen("gpu:");
        if (!strncasecmp(name, type, strlen(type)) && strchr(":,(", name[strlen(type)]))
            break;
        count = (const char *)memrchr(entry, ':', (size_t)(end - entry)) + 1;
        before += isdigit((unsigned char)*count) ? strtoul(count, NULL, 10) % UINT16_MAX : 1;
    }
    return before;
}

bool gc_layout_follows_gres(const struct gc_layout *layout, const char *gres)
{
    for (unsigned d = 0; d < layout->count; d++) {
        const struct gc_domain *domain = &layout->domains[d];
        unsigned long first = gpus_before(gres, domain->type);
        unsigned last = domain->tree->gpus - 1;

        if (domain->devices[0] != first || domain->devices[last] != first + last)
            return false;
    }
    return true;
}

int gc_layout_place_by_gres(struct gc_layout *layout, const char *gres, struct gc_error *err)
{
    for (unsigned d = 0; d < layout->count; d++) {
        struct gc_domain *domain = &layout->domains[d];
        unsigned long first = gpus_before(gres, domain->type);

        if (first + domain->tree->gpus > GC_MAX_DEVICES)
            return gc_fail(err, "the node has more than %d GPUs", GC_MAX_DEVICES);
        for (unsigned i = 0; i < domain->tree->gpus; i++)
            domain->devices[i] = (uint16_t)(first + i);
        map_positions(domain);
    }
    return 0;
}

void gc_domain_positions(const struct gc_domain *domain, const struct gc_set *indexes,
                         struct gc_set *positions)
{
    *positions = (struct gc_set){0};
    for (unsigned i = 0; i < domain->tree->positions; i++)
        if (domain->at[i] != GC_NO_GPU && gc_set_has(indexes, domain->at[i]))
            gc_set_add(positions, i);
}
