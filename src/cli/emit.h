/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Members of the objects that --json prints. What is not known is null. */
#ifndef GC_CLI_EMIT_H
#define GC_CLI_EMIT_H

#include <json.h>
#include <stdbool.h>

static inline void gc_emit_text(json_object *object, const char *key, const char *text)
{
    json_object_object_add(object, key, text && *text ? json_object_new_string(text) : NULL);
}

static inline void gc_emit_number(json_object *object, const char *key, int64_t number)
{
    json_object_object_add(object, key, number < 0 ? NULL : json_object_new_int64(number));
}

static inline void gc_emit_flag(json_object *object, const char *key, bool flag)
{
    json_object_object_add(object, key, json_object_new_boolean(flag));
}

#endif
