/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/detect/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Files of sysfs and procfs do not tell their size. */
static char *read_all(int fd, size_t limit, size_t *length)
{
    size_t room = 0;
    char *text = NULL;

    for (*length = 0; *length <= limit;) {
        ssize_t got;

        if (*length == room) {
            char *larger = realloc(text, (room = 2 * room + 1000) + 1);

            if (!larger)
                break;
            text = larger;
        }
        got = TEMP_FAILURE_RETRY(read(fd, text + *length, room - *length));
        if (got < 0)
            break;
        if (!got) {
            text[*length] = '\0';
            return text;
        }
        *length += (size_t)got;
    }
    free(text);
    return NULL;
}

char *gc_text_read(const char *path, size_t limit, struct gc_error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    size_t length = 0;
    char *text = fd < 0 ? NULL : read_all(fd, limit, &length);
    int cause = errno;

    if (length > limit) {
        cause = EFBIG;
        gc_fail(err, "%s is larger than the limit of %zu MiB", path, limit >> 20);
    } else if (!text) {
        gc_fail(err, "cannot read %s: %m", path);
    } else if (strlen(text) != length) {
        cause = EILSEQ;
        gc_fail(err, "%s holds a zero byte: save it as plain text in UTF-8", path);
        free(text);
        text = NULL;
    }
    if (fd >= 0)
        close(fd);
    errno = cause;
    return text;
}

const char *gc_text_path(char path[static PATH_MAX], const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (vsnprintf(path, PATH_MAX, format, args) >= PATH_MAX)
        *path = '\0';
    va_end(args);
    return path;
}

char *gc_lines_next(struct gc_lines *lines)
{
    char *line;

    while ((line = strsep(&lines->rest, "\n"))) {
        if (!lines->number++ && !strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
            line += strlen(BYTE_ORDER_MARK);
        line = gc_text_trim(line);
        if (*line)
            return line;
    }
    return NULL;
}

char *gc_text_trim(char *text)
{
    size_t length = strlen(text += strspn(text, " \t\r\n"));

    while (length && strchr(" \t\r\n", text[length - 1]))
        text[--length] = '\0';
    return text;
}

static bool printable_in_locale(const char *text)
{
    mbstate_t state = {0};
    wchar_t c;

    for (size_t left = strlen(text), width; left; text += width, left -= width) {
        width = mbrtowc(&c, text, left, &state);
        if (width > left || !iswprint((wint_t)c))
            return false;
    }
    return true;
}

bool gc_text_printable(const char *text)
{
    locale_t utf8, before;
    bool printable;

    while (*text >= ' ' && *text <= '~')
        text++;
    if (!*text)
        return true;
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    if (!utf8)
        return false;
    before = uselocale(utf8);
    printable = printable_in_locale(text);
    uselocale(before);
    freelocale(utf8);
    return printable;
}

bool gc_text_number(const char *text, uint64_t limit, uint64_t *value)
{
    char *end;

    if (!isdigit((unsigned char)*text))
        return false;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return !errno && !*end && *value <= limit;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

struct gc_listing gc_listing_read(const char *path)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, versionsort);

    return count < 0 ? (struct gc_listing){0} : (struct gc_listing){(unsigned)count, entries};
}

void gc_listing_clear(struct gc_listing *listing)
{
    while (listing->count)
        free(listing->entry[--listing->count]);
    free(listing->entry);
    listing->entry = NULL;
}
