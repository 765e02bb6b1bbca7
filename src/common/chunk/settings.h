/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The values of the Chunk keys of gres.conf, before they meet a node's devices. */
#ifndef GC_COMMON_SETTINGS_H
#define GC_COMMON_SETTINGS_H

#include <stdio.h>

#include "common/error.h"
#include "common/set.h"

/* Each size is at least twice the one before, so 1 to 1024 leaves room for this many. */
enum {
    GC_MAX_SIZES = 11
};

/* In an order, and in what is made from one: an empty position, which is written as "-". */
enum {
    GC_NO_GPU = UINT16_MAX
};

struct gc_numbers {
    unsigned count;
    uint16_t value[GC_MAX_DEVICES];
};

struct gc_settings {
    struct gc_numbers sizes; /* none: not chunked */
    struct gc_numbers order; /* none: 0,1,... */
    bool round_up;
    bool prefers; /* ChunkMode=prefer */
};

/*
 * Reads at most GC_MAX_DEVICES numbers, or "-" for GC_NO_GPU, with `separator` and any blanks
 * between them. Fails with the cause alone, for the caller to put in context.
 */
int gc_numbers_parse(struct gc_numbers *numbers, const char *text, char separator,
                     struct gc_error *err);
void gc_numbers_print(FILE *out, const uint16_t *values, unsigned count, char separator);

/* How many of the entries are not GC_NO_GPU. */
unsigned gc_numbers_devices(const struct gc_numbers *numbers);

/* Reads and checks the values of ChunkSizes, ChunkOrder and ChunkRound, each NULL if absent. */
int gc_settings_parse(struct gc_settings *settings, const char *sizes, const char *order,
                      const char *round, char separator, struct gc_error *err);

/* Adds the value of ChunkMode, which may be NULL, to settings that have been parsed. */
int gc_settings_parse_mode(struct gc_settings *settings, const char *mode, struct gc_error *err);

/* NULL, for no settings, equals only NULL. */
bool gc_settings_equal(const struct gc_settings *a, const struct gc_settings *b);

/* Checks that the settings suit a domain of `devices` devices. */
int gc_settings_fit(const struct gc_settings *settings, unsigned devices, struct gc_error *err);

#endif
