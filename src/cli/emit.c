/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/emit.h"

#include <ctype.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The length of the character that `text` starts with, or 0 if it is no printable UTF-8. */
static size_t character_length(char *text)
{
    static iconv_t decoder;
    wchar_t decoded = 0;
    char *in = text, *out = (char *)&decoded;
    size_t left = strnlen(text, 4), room = sizeof(decoded);

    if (isascii(*text))
        return !iscntrl((unsigned char)*text);
    if (!decoder)
        decoder = iconv_open("WCHAR_T", "UTF-8");
    iconv(decoder, &in, &left, &out, &room);
    return decoded >= 0xa0 && decoded <= 0x10ffff ? (size_t)(in - text) : 0;
}

char *gc_emit_clean(char *text)
{
    for (char *c = text; c && *c;) {
        size_t length = character_length(c);

        if (length)
            c += length;
        else
            *c = isspace((unsigned char)*c) ? ' ' : '?';
    }
    return text;
}

void gc_emit_text(json_object *object, const char *key, const char *text)
{
    char *clean = text && *text ? gc_emit_clean(strdup(text)) : NULL;

    json_object_object_add(object, key, clean ? json_object_new_string(clean) : NULL);
    free(clean);
}

void gc_emit_set(json_object *object, const char *key, const struct gc_set *set)
{
    json_object *list = gc_emit_list(object, key);

    GC_SET_EACH (member, set)
        json_object_array_add(list, json_object_new_int64(member));
}

json_object *gc_emit_list(json_object *object, const char *key)
{
    /* The default room is for 32, and a large cluster has tens of thousands of short lists. */
    json_object *list = json_object_new_array_ext(8);

    json_object_object_add(object, key, list);
    return list;
}

json_object *gc_emit_entry(json_object *list)
{
    json_object *object = json_object_new_object();

    json_object_array_add(list, object);
    return object;
}

void gc_emit_print(json_object *all)
{
    puts(json_object_to_json_string_ext(all, JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(all);
}
