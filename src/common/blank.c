/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/blank.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

/* A place in the text, moved over a line as Slurm's parser sees it. */
struct cursor {
    char *at, *end;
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

static void skip_value(struct cursor *cursor)
{
    bool quoted = peek(cursor) == '"';
    int c;

    if (quoted)
        cursor->at += width(cursor);
    while ((c = peek(cursor)) != END_OF_LINE && (quoted || !is_blank(c))) {
        quoted = quoted && c != '"';
        cursor->at += width(cursor);
    }
}

/* Moves past one Key=value, or one stray word, and says whether the key is ours. */
static bool skip_pair(struct cursor *cursor)
{
    char key[sizeof("ChunkSizes") + 1] = {0};
    size_t length = 0;
    int c;

    while ((c = peek(cursor)) != END_OF_LINE && c != '=' && !is_blank(c)) {
        if (length < sizeof(key) - 1)
            key[length++] = (char)c;
        cursor->at += width(cursor);
    }
    skip_blanks(cursor);
    if (peek(cursor) != '=')
        return false;
    cursor->at += width(cursor);
    skip_blanks(cursor);
    skip_value(cursor);
    return !strcasecmp(key, "ChunkSizes") || !strcasecmp(key, "ChunkOrder") ||
           !strcasecmp(key, "ChunkRound");
}

static void blank_until(struct cursor cursor, const char *end)
{
    while (peek(&cursor) != END_OF_LINE && cursor.at < end) {
        size_t size = width(&cursor);

        memset(cursor.at, ' ', size);
        cursor.at += size;
    }
}

void gc_blank_keys(char *text, size_t length)
{
    struct cursor cursor = {text, text + length};

    while (cursor.at < cursor.end) {
        char *newline;

        for (skip_blanks(&cursor); peek(&cursor) != END_OF_LINE; skip_blanks(&cursor)) {
            struct cursor start = cursor;

            if (skip_pair(&cursor))
                blank_until(start, cursor.at);
        }
        newline = memchr(cursor.at, '\n', (size_t)(cursor.end - cursor.at));
        cursor.at = newline ? newline + 1 : cursor.end;
    }
}
