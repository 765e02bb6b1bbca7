/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/chunk/drains.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_control(char byte)
{
    return (unsigned char)byte < ' ' || byte == 0x7f;
}

/* Where the GPU is, or would be. */
static unsigned slot_of(const struct gc_drains *drains, unsigned index)
{
    unsigned slot = 0;

    while (slot < drains->count && drains->gpu[slot].index < index)
        slot++;
    return slot;
}

const struct gc_drain *gc_drains_find(const struct gc_drains *drains, unsigned index)
{
    unsigned slot = slot_of(drains, index);

    return slot < drains->count && drains->gpu[slot].index == index ? &drains->gpu[slot] : NULL;
}

struct gc_set gc_drains_indexes(const struct gc_drains *drains)
{
    struct gc_set indexes = {0};

    for (unsigned i = 0; i < drains->count; i++)
        gc_set_add(&indexes, drains->gpu[i].index);
    return indexes;
}

static void set_reason(struct gc_drain *drain, const char *reason)
{
    size_t length = strnlen(reason, GC_MAX_REASON);

    /* Not in the middle of a UTF-8 character. */
    while (length && ((unsigned char)reason[length] & 0xc0) == 0x80)
        length--;
    memcpy(drain->reason, reason, length);
    drain->reason[length] = '\0';
    for (char *c = drain->reason; *c; c++)
        if (is_control(*c))
            *c = ' ';
}

int gc_drains_add(struct gc_drains *drains, unsigned index, int64_t since, const char *reason,
                  struct gc_error *err)
{
    unsigned slot = slot_of(drains, index);

    if (!gc_drains_find(drains, index)) {
        struct gc_drain *more = reallocarray(drains->gpu, drains->count + 1, sizeof(*more));

        if (!more)
            return gc_fail(err, "out of memory");
        memmove(more + slot + 1, more + slot, (drains->count++ - slot) * sizeof(*more));
        more[slot] = (struct gc_drain){.index = index, .since = since};
        drains->gpu = more;
    }
    set_reason(&drains->gpu[slot], reason);
    return 0;
}

void gc_drains_remove(struct gc_drains *drains, const struct gc_set *indexes)
{
    unsigned kept = 0;

    for (unsigned i = 0; i < drains->count; i++)
        if (!gc_set_has(indexes, drains->gpu[i].index))
            drains->gpu[kept++] = drains->gpu[i];
    drains->count = kept;
}

void gc_drains_clear(struct gc_drains *drains)
{
    free(drains->gpu);
    *drains = (struct gc_drains){0};
}

int gc_drains_copy(struct gc_drains *copy, const struct gc_drains *drains, struct gc_error *err)
{
    *copy = (struct gc_drains){0};
    if (!drains->count)
        return 0;
    copy->gpu = calloc(drains->count, sizeof(*copy->gpu));
    if (!copy->gpu)
        return gc_fail(err, "out of memory");
    memcpy(copy->gpu, drains->gpu, drains->count * sizeof(*copy->gpu));
    copy->count = drains->count;
    return 0;
}

/* Whether the GPUs at the positions that both domains fill come in the same order. */
static bool keeps_order(const struct gc_domain *from, const struct gc_domain *to)
{
    for (unsigned a = 0; a < from->tree->positions; a++)
        for (unsigned b = 0; b < a && from->at[a] != GC_NO_GPU && to->at[a] != GC_NO_GPU; b++)
            if (from->at[b] != GC_NO_GPU && to->at[b] != GC_NO_GPU &&
                (from->at[a] < from->at[b]) != (to->at[a] < to->at[b]))
                return false;
    return true;
}

static bool keeps_empty_positions(const struct gc_domain *from, const struct gc_domain *to)
{
    for (unsigned position = 0; position < from->tree->positions; position++)
        if ((from->at[position] == GC_NO_GPU) != (to->at[position] == GC_NO_GPU))
            return false;
    return true;
}

/* The new index of the GPU at a position, GC_NO_GPU if it is gone, or -1 if that is not known. */
static int follow_position(const struct gc_domain *from, unsigned position,
                           const struct gc_domain *to)
{
    bool same_shape = from->tree->positions == to->tree->positions;

    if (from->tree->gpus != to->tree->gpus)
        return same_shape && keeps_order(from, to) ? to->at[position] : -1;
    /* Either the order was corrected, or one GPU went as another came back. */
    if (same_shape && !keeps_empty_positions(from, to))
        return -1;
    return to->devices[from->order[position]];
}

static const struct gc_domain *domain_of_type(const struct gc_layout *layout, const char *type)
{
    for (unsigned d = 0; d < layout->count; d++)
        if (gc_same_type(layout->domains[d].type, type))
            return &layout->domains[d];
    return NULL;
}

/* Whether every chunked GPU has the index that it had. */
static bool keeps_indexes(const struct gc_layout *from, const struct gc_layout *to)
{
    for (const struct gc_domain *old = from->domains; old < from->domains + from->count; old++) {
        const struct gc_domain *new = domain_of_type(to, old->type);

        if (!new || new->tree->gpus != old->tree->gpus ||
            memcmp(new->devices, old->devices, old->tree->gpus * sizeof(*old->devices)) != 0)
            return false;
    }
    return true;
}

static int follow_index(const struct gc_layout *from, unsigned index, const struct gc_layout *to)
{
    for (const struct gc_domain *old = from->domains; old < from->domains + from->count; old++) {
        const struct gc_domain *new = domain_of_type(to, old->type);

        for (unsigned position = 0; position < old->tree->positions; position++)
            if (old->at[position] == index)
                return new ? follow_position(old, position, new) : -1;
    }
    return keeps_indexes(from, to) ? (int)index : -1;
}

bool gc_drains_renumber(struct gc_drains *moved, const struct gc_drains *drains,
                        const struct gc_layout *from, const struct gc_layout *to)
{
    struct gc_error ignored;

    *moved = (struct gc_drains){0};
    for (unsigned i = 0; i < drains->count; i++) {
        const struct gc_drain *drain = &drains->gpu[i];
        int index = follow_index(from, drain->index, to);

        if (index < 0 || (index != GC_NO_GPU && gc_drains_add(moved, (unsigned)index, drain->since,
                                                              drain->reason, &ignored))) {
            gc_drains_clear(moved);
            return false;
        }
    }
    return true;
}

/* Reads digits and the text that must follow them. Returns what comes after, or NULL. */
static const char *read_number(const char *text, const char *follower, int64_t *number)
{
    char *end;

    if (!text || !isdigit((unsigned char)*text))
        return NULL;
    *number = strtoll(text, &end, 10);
    return strncmp(end, follower, strlen(follower)) ? NULL : end + strlen(follower);
}

static const char *read_reason(const char *text, char reason[static GC_MAX_REASON + 1])
{
    size_t length = 0;

    for (; *text && !strchr(", ", *text); text++) {
        if (length == GC_MAX_REASON)
            return NULL;
        if (*text != '%') {
            reason[length++] = *text;
        } else if (isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            reason[length++] = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        } else {
            return NULL;
        }
    }
    reason[length] = '\0';
    return text;
}

static int read_drains(struct gc_drains *drains, const char *text, struct gc_error *err)
{
    do {
        char reason[GC_MAX_REASON + 1];
        int64_t index = 0, since = 0;

        text = read_number(read_number(text, ";since=", &index), ";reason=", &since);
        text = text ? read_reason(text, reason) : NULL;
        if (!text || index >= GC_MAX_DEVICES || since > UINT32_MAX)
            return gc_fail(err, "a drained GPU is not written as INDEX;since=SECONDS;reason=TEXT");
        if (gc_drains_add(drains, (unsigned)index, since, reason, err))
            return -1;
    } while (*text++ == ',');
    return 0;
}

int gc_drains_parse(struct gc_drains *drains, const char *text, struct gc_error *err)
{
    *drains = (struct gc_drains){0};
    if (text && read_drains(drains, text, err)) {
        gc_drains_clear(drains);
        return -1;
    }
    return 0;
}

static void print_reason(FILE *out, const char *reason)
{
    for (const unsigned char *c = (const unsigned char *)reason; *c; c++) {
        if ((*c < 0x80 && isalnum(*c)) || strchr("-._:/", *c))
            fputc(*c, out);
        else
            fprintf(out, "%%%02X", *c);
    }
}

char *gc_drains_format(const struct gc_drains *drains)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);

    if (!out)
        return NULL;
    for (unsigned i = 0; i < drains->count; i++) {
        fprintf(out, "%s%u;since=%" PRId64 ";reason=", i ? "," : "", drains->gpu[i].index,
                drains->gpu[i].since);
        print_reason(out, drains->gpu[i].reason);
    }
    if (fclose(out)) {
        free(text);
        return NULL;
    }
    return text;
}

const char *gc_drains_unlabel(const char *text)
{
    if (!gc_layout_unlabel(text) || strncmp(text, GC_DRAINS_LABEL, strlen(GC_DRAINS_LABEL)) != 0)
        return NULL;
    return text + strlen(GC_DRAINS_LABEL);
}
