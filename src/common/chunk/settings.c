/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/chunk/settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

/* A message quotes this much of a value, so that its advice is never cut off. */
enum {
    QUOTE_LENGTH = 100
};

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

int gc_numbers_parse(struct gc_numbers *numbers, const char *text, char separator,
                     struct gc_error *err)
{
    numbers->count = 0;
    for (;;) {
        unsigned long value;
        char *end;

        text = skip_blanks(text);
        if (numbers->count == GC_MAX_DEVICES)
            return gc_fail(err, "it has too many entries (the limit is %d)", GC_MAX_DEVICES);
        if (*text == '-') {
            numbers->value[numbers->count++] = GC_NO_GPU;
            text++;
        } else if (isdigit((unsigned char)*text)) {
            value = strtoul(text, &end, 10);
            numbers->value[numbers->count++] = (uint16_t)MIN(value, GC_NO_GPU - 1);
            text = end;
        } else {
            break;
        }
        text = skip_blanks(text);
        if (!*text)
            return 0;
        if (*text++ != separator)
            break;
    }
    return gc_fail(err, "it must be whole numbers with '%c' between them", separator);
}

void gc_numbers_print(FILE *out, const uint16_t *values, unsigned count, char separator)
{
    for (unsigned i = 0; i < count; i++) {
        if (i)
            fputc(separator, out);
        if (values[i] == GC_NO_GPU)
            fputc('-', out);
        else
            fprintf(out, "%u", values[i]);
    }
}

unsigned gc_numbers_devices(const struct gc_numbers *numbers)
{
    unsigned devices = 0;

    for (unsigned i = 0; i < numbers->count; i++)
        devices += numbers->value[i] != GC_NO_GPU;
    return devices;
}

static int check_sizes(const struct gc_numbers *sizes, struct gc_error *err)
{
    for (unsigned i = 0; i < sizes->count; i++) {
        unsigned size = sizes->value[i];

        if (size < 1 || size > GC_MAX_DEVICES)
            return gc_fail(err, "each size must be from 1 to %d", GC_MAX_DEVICES);
        if (i && (size <= sizes->value[i - 1] || size % sizes->value[i - 1]))
            return gc_fail(err,
                           "%u cannot follow %u: sizes must rise, each a multiple of the one "
                           "before, as in 1,2,4,8",
                           size, sizes->value[i - 1]);
    }
    return 0;
}

static int check_order(const struct gc_numbers *order, struct gc_error *err)
{
    unsigned devices = gc_numbers_devices(order);
    struct gc_set seen = {0};

    if (!devices)
        return gc_fail(err, "every position is empty: it must name at least one device");
    for (unsigned i = 0; i < order->count; i++) {
        unsigned device = order->value[i];

        if (device == GC_NO_GPU)
            continue;
        if (device >= devices || gc_set_has(&seen, device))
            return gc_fail(err, "entry %u is %s: it must name each of 0 to %u once", i + 1,
                           device >= devices ? "out of range" : "repeated", devices - 1);
        gc_set_add(&seen, device);
    }
    return 0;
}

static int invalid(struct gc_error *err, const char *key, const char *value)
{
    return gc_fail_in(err, "invalid %s %.*s%s", key, QUOTE_LENGTH, value,
                      strlen(value) > QUOTE_LENGTH ? "..." : "");
}

int gc_settings_parse(struct gc_settings *settings, const char *sizes, const char *order,
                      const char *round, char separator, struct gc_error *err)
{
    settings->sizes.count = settings->order.count = 0;
    settings->round_up = round && !strcasecmp(round, "up");
    settings->prefers = false;

    if (!sizes && (order || round))
        return gc_fail(err, "%s requires ChunkSizes: add it, as in ChunkSizes=1,2,4",
                       order ? "ChunkOrder" : "ChunkRound");
    if (sizes && (gc_numbers_parse(&settings->sizes, sizes, separator, err) ||
                  check_sizes(&settings->sizes, err)))
        return invalid(err, "ChunkSizes", sizes);
    if (order && (gc_numbers_parse(&settings->order, order, separator, err) ||
                  check_order(&settings->order, err)))
        return invalid(err, "ChunkOrder", order);
    if (round && !settings->round_up) {
        gc_fail(err, "write ChunkRound=up, or leave the key out");
        return invalid(err, "ChunkRound", round);
    }
    return 0;
}

int gc_settings_parse_mode(struct gc_settings *settings, const char *mode, struct gc_error *err)
{
    if (!mode)
        return 0;
    if (!settings->sizes.count)
        return gc_fail(err, "ChunkMode requires ChunkSizes: add it, as in ChunkSizes=1,2,4");
    settings->prefers = !strcasecmp(mode, "prefer");
    if (settings->prefers || !strcasecmp(mode, "enforce"))
        return 0;
    gc_fail(err, "write ChunkMode=prefer or ChunkMode=enforce");
    return invalid(err, "ChunkMode", mode);
}

static bool numbers_equal(const struct gc_numbers *a, const struct gc_numbers *b)
{
    return a->count == b->count && !memcmp(a->value, b->value, a->count * sizeof(a->value[0]));
}

bool gc_settings_equal(const struct gc_settings *a, const struct gc_settings *b)
{
    if (a == b || !a || !b)
        return a == b;
    return numbers_equal(&a->sizes, &b->sizes) && numbers_equal(&a->order, &b->order) &&
           a->round_up == b->round_up && a->prefers == b->prefers;
}

static const char *quote(const struct gc_numbers *numbers, char text[static QUOTE_LENGTH])
{
    int length = 0;

    for (unsigned i = 0; i < numbers->count; i++) {
        if (length > QUOTE_LENGTH - (int)sizeof(",65535...")) {
            memcpy(text + length, "...", sizeof("..."));
            break;
        }
        if (numbers->value[i] == GC_NO_GPU)
            length += sprintf(text + length, i ? ",-" : "-");
        else
            length += sprintf(text + length, i ? ",%u" : "%u", numbers->value[i]);
    }
    return text;
}

/* With empty positions, it is the order that says how many positions there are. */
static int fit_with_empty_positions(const struct gc_settings *settings, unsigned devices,
                                    struct gc_error *err)
{
    const struct gc_numbers *sizes = &settings->sizes, *order = &settings->order;
    unsigned largest = sizes->value[sizes->count - 1], named = gc_numbers_devices(order);
    char text[QUOTE_LENGTH];

    if (named != devices)
        return gc_fail(err,
                       "ChunkOrder value (%s) has %u entries but %u devices, not counting each -; "
                       "name each of 0 to %u once",
                       quote(order, text), named, devices, devices - 1);
    if (order->count % largest)
        return gc_fail(err,
                       "ChunkSizes value (%s): chunk size %u does not divide the count of %u "
                       "positions; add - to ChunkOrder until it has %u",
                       quote(sizes, text), largest, order->count, roundup(order->count, largest));
    return 0;
}

int gc_settings_fit(const struct gc_settings *settings, unsigned devices, struct gc_error *err)
{
    const struct gc_numbers *sizes = &settings->sizes, *order = &settings->order;
    unsigned largest = sizes->value[sizes->count - 1];
    char text[QUOTE_LENGTH];

    if (gc_numbers_devices(order) < order->count)
        return fit_with_empty_positions(settings, devices, err);
    if (largest > devices)
        return gc_fail(err,
                       "ChunkSizes value (%s) is larger than the %u devices configured; "
                       "list sizes up to %u",
                       quote(sizes, text), devices, devices);
    if (devices % largest)
        return gc_fail(err,
                       "ChunkSizes value (%s): chunk size %u does not divide the count of %u "
                       "devices; bring back any missing GPU, put - in its place in ChunkOrder, "
                       "or list sizes that divide %u",
                       quote(sizes, text), largest, devices, devices);
    if (order->count && order->count != devices)
        return gc_fail(err,
                       "ChunkOrder value (%s) has %u entries but %u devices; "
                       "name each of 0 to %u once",
                       quote(order, text), order->count, devices, devices - 1);
    return 0;
}
