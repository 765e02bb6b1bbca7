/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/chunk/store.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "slurm-gpu-chunk state "
#define HEADER MAGIC "2\n"
#define HEADER_1 MAGIC "1\n"

enum {
    HEADER_LENGTH = sizeof(HEADER) - 1,
    FOOTER_LENGTH = sizeof("end 0123456789abcdef\n") - 1,
};

static uint64_t hash_more(uint64_t hash, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static void make_footer(char footer[static FOOTER_LENGTH + 1], const char *header,
                        const char *lines, size_t length)
{
    uint64_t hash = hash_more(UINT64_C(0xcbf29ce484222325), header, HEADER_LENGTH);

    snprintf(footer, FOOTER_LENGTH + 1, "end %016" PRIx64 "\n", hash_more(hash, lines, length));
}

static bool split_line(char *line, struct gc_stored *stored)
{
    stored->node = strsep(&line, " ");
    stored->value = strsep(&line, " ");
    stored->drains = strsep(&line, " ");
    stored->numbering = line;
    return stored->value && (!stored->drains || stored->numbering);
}

int gc_store_parse(char *text, size_t length, gc_store_visit *visit, void *arg,
                   struct gc_error *err)
{
    char footer[FOOTER_LENGTH + 1], *end;

    if (length < HEADER_LENGTH + FOOTER_LENGTH || memcmp(text, MAGIC, strlen(MAGIC)) != 0)
        return gc_fail(err, "it is cut short or is not our state file");
    if (memcmp(text, HEADER, HEADER_LENGTH) != 0 && memcmp(text, HEADER_1, HEADER_LENGTH) != 0)
        return gc_fail(err, "its format is from a later release of slurm-gpu-chunk");
    end = text + length - FOOTER_LENGTH;
    text += HEADER_LENGTH;
    make_footer(footer, text - HEADER_LENGTH, text, (size_t)(end - text));
    if (memcmp(end, footer, FOOTER_LENGTH) != 0)
        return gc_fail(err, "its checksum does not match");

    while (text < end) {
        char *newline = memchr(text, '\n', (size_t)(end - text));
        struct gc_stored stored;

        if (newline)
            *newline = '\0';
        if (!newline || !split_line(text, &stored))
            return gc_fail(err, "a line is not a node and its layout");
        if (visit(&stored, arg, err))
            return gc_fail_in(err, "node %s", stored.node);
        text = newline + 1;
    }
    return 0;
}

int gc_store_load(const char *path, gc_store_visit *visit, void *arg, struct gc_error *err)
{
    FILE *file = fopen(path, "re");
    struct stat info;
    char *text = NULL;
    int rc;

    if (!file)
        return errno == ENOENT ? 0 : gc_fail(err, "cannot open it: %m");
    if (fstat(fileno(file), &info) || info.st_size > GC_STORE_MAX_BYTES)
        rc = gc_fail(err, "it is larger than %d MiB", GC_STORE_MAX_BYTES >> 20);
    else if (!(text = malloc((size_t)info.st_size + 1)) ||
             fread(text, 1, (size_t)info.st_size, file) != (size_t)info.st_size)
        rc = gc_fail(err, "cannot read it: %m");
    else
        rc = gc_store_parse(text, (size_t)info.st_size, visit, arg, err);
    free(text);
    fclose(file);
    return rc;
}

static int note_chunks(const struct gc_stored *stored, void *found, struct gc_error *err)
{
    (void)err;
    *(bool *)found |= stored->drains || (strcmp(stored->value, GC_STORE_PLAIN) != 0 &&
                                         strcmp(stored->value, GC_STORE_HELD) != 0);
    return 0;
}

bool gc_store_has_chunks(const char *path)
{
    struct gc_error ignored;
    bool found = false;

    gc_store_load(path, note_chunks, &found, &ignored);
    return found;
}

void gc_store_print_node(FILE *lines, const struct gc_stored *stored)
{
    fprintf(lines, "%s %s", stored->node, stored->value);
    if (stored->drains)
        fprintf(lines, " %s %s", stored->drains, stored->numbering);
    fputc('\n', lines);
}

void gc_store_print(FILE *out, const char *lines, size_t length)
{
    char footer[FOOTER_LENGTH + 1];

    make_footer(footer, HEADER, lines, length);
    fputs(HEADER, out);
    fwrite(lines, 1, length, out);
    fputs(footer, out);
}

static int write_file(const char *path, const char *lines, size_t length)
{
    FILE *file = fopen(path, "we");
    bool failed;

    if (!file)
        return -1;
    gc_store_print(file, lines, length);
    failed = fflush(file) || ferror(file) || fsync(fileno(file));
    return fclose(file) || failed ? -1 : 0;
}

int gc_store_save(const char *path, const char *lines, size_t length, struct gc_error *err)
{
    char next[PATH_MAX];
    int dir;

    if (snprintf(next, sizeof(next), "%s.new", path) >= (int)sizeof(next))
        return gc_fail(err, "the path %s is too long", path);
    if (write_file(next, lines, length) || rename(next, path)) {
        gc_fail(err, "cannot write %s: %m", next);
        unlink(next);
        return -1;
    }
    /* Makes the rename outlast a power cut, where the file system can. */
    dir = open(dirname(next), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (dir >= 0) {
        fsync(dir);
        close(dir);
    }
    return 0;
}
