/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/chunk/blank.h"

#include <ctype.h>
#include <string.h>

/* A place in the text, moved over a line as Slurm's parser sees it. */
struct cursor {
    char *at, *end;
};

/* The start of a key or value: one character more than any that we look for. */
struct word {
    char text[sizeof("ChunkSizes") + 1];
    size_t length;
};

enum {
    END_OF_LINE = -1
};

/*
 * Where the line goes on, if only blanks or a comment follow the backslash at `at`; or NULL. A #
 * right after it is escaped, and begins no comment.
 */
static char *continuation(char *at, char *end)
{
    char *next;

    if (at + 1 < end && at[1] == '#')
        return NULL;
    for (at++; at < end && *at != '\n' && *at != '#'; at++)
        if (!isspace((unsigned char)*at))
            return NULL;
    next = memchr(at, '\n', (size_t)(end - at));
    return next ? next + 1 : end;
}

/* Returns the next character, without taking it, after any continuations and its escape. */
static int peek(struct cursor *cursor)
{
    char *next;

    while (cursor->at < cursor->end && *cursor->at == '\\') {
        next = continuation(cursor->at, cursor->end);
        if (!next)
            return (unsigned char)cursor->at[1];
        cursor->at = next;
    }
    if (cursor->at == cursor->end || *cursor->at == '\n' || *cursor->at == '#')
        return END_OF_LINE;
    return (unsigned char)*cursor->at;
}

/* The width of the character that peek() has just returned. */
static size_t width(const struct cursor *cursor)
{
    return *cursor->at == '\\' ? 2 : 1;
}

static bool is_blank(int c)
{
    return c != END_OF_LINE && isspace(c);
}

static void skip_blanks(struct cursor *cursor)
{
    while (is_blank(peek(cursor)))
        cursor->at += width(cursor);
}

/* Takes the character that peek() has just returned. */
static void take(struct cursor *cursor, int c, struct word *word)
{
    if (word->length < sizeof(word->text) - 1)
        word->text[word->length++] = (char)c;
    cursor->at += width(cursor);
}

static void read_value(struct cursor *cursor, struct word *value)
{
    bool quoted = peek(cursor) == '"';
    int c;

    if (quoted)
        cursor->at += width(cursor);
    while ((c = peek(cursor)) != END_OF_LINE && (quoted || !is_blank(c))) {
        if (quoted && c == '"') {
            quoted = false;
            cursor->at += width(cursor);
        } else {
            take(cursor, c, value);
        }
    }
}

/* Moves past one word, and past the = if one follows, which makes the word a key. */
static bool read_key(struct cursor *cursor, struct word *key)
{
    int c;

    while ((c = peek(cursor)) != END_OF_LINE && c != '=' && !is_blank(c))
        take(cursor, c, key);
    skip_blanks(cursor);
    if (peek(cursor) != '=')
        return false;
    cursor->at += width(cursor);
    skip_blanks(cursor);
    return true;
}

/* Writes `text`, and then spaces. */
static void overwrite(struct cursor cursor, const char *end, const char *text)
{
    while (peek(&cursor) != END_OF_LINE && cursor.at < end)
        for (size_t size = width(&cursor); size; size--)
            *cursor.at++ = (char)(*text ? *text++ : ' ');
}

static void edit_pair(struct cursor *cursor, bool (*turns_off)(const char *autodetect))
{
    struct cursor pair_start = *cursor, value_start;
    struct word key = {0}, value = {0};

    if (!read_key(cursor, &key))
        return;
    value_start = *cursor;
    read_value(cursor, &value);
    if (!strcasecmp(key.text, "ChunkSizes") || !strcasecmp(key.text, "ChunkOrder") ||
        !strcasecmp(key.text, "ChunkRound") || !strcasecmp(key.text, "ChunkMode"))
        overwrite(pair_start, cursor->at, "");
    else if (!strcasecmp(key.text, "AutoDetect") && turns_off(value.text))
        overwrite(value_start, cursor->at, "off");
}

void gc_blank_keys(char *text, size_t length, bool (*turns_off)(const char *autodetect))
{
    struct cursor cursor = {text, text + length};

    while (cursor.at < cursor.end) {
        char *newline;

        for (skip_blanks(&cursor); peek(&cursor) != END_OF_LINE; skip_blanks(&cursor))
            edit_pair(&cursor, turns_off);
        newline = memchr(cursor.at, '\n', (size_t)(cursor.end - cursor.at));
        cursor.at = newline ? newline + 1 : cursor.end;
    }
}
