/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What --json prints, and other people's text in any output. What is not known is null. */
#ifndef GC_CLI_EMIT_H
#define GC_CLI_EMIT_H

#include <json.h>
#include <stdbool.h>

#include "common/set.h"

/* Replaces control characters and bytes that are not UTF-8, in place. Returns `text`. */
char *gc_emit_clean(char *text);

void gc_emit_text(json_object *object, const char *key, const char *text);

static inline void gc_emit_number(json_object *object, const char *key, int64_t number)
{
    json_object_object_add(object, key, number < 0 ? NULL : json_object_new_int64(number));
}

/* In seconds since the epoch. Slurm gives a time that it does not know as 0. */
static inline void gc_emit_time(json_object *object, const char *key, int64_t time)
{
    gc_emit_number(object, key, time ? time : -1);
}

static inline void gc_emit_flag(json_object *object, const char *key, bool flag)
{
    json_object_object_add(object, key, json_object_new_boolean(flag));
}

void gc_emit_set(json_object *object, const char *key, const struct gc_set *set);

/* These two return the empty list or object that they add. */
json_object *gc_emit_list(json_object *object, const char *key);
json_object *gc_emit_entry(json_object *list);

/* Prints it on one line, and frees it. */
void gc_emit_print(json_object *all);

#endif
