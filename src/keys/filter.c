/* SPDX-License-Identifier: GPL-2.0-or-later */
/* fopen() for slurmd and slurmctld, which hands them gres.conf with our keys blanked. */
#include "keys/keys.h"

#include <errno.h>
#include <sys/stat.h>

#include "common/chunk/blank.h"
#include "slurm/gresconf.h"

struct filtered {
    size_t length, offset;
    char text[];
};

static __thread bool showing;

/* Slurm opens an included file while the one that includes it is still open. */
static __thread unsigned open_count;

void gpu_chunk_keys_show(bool show)
{
    showing = show;
}

static ssize_t filtered_read(void *cookie, char *buffer, size_t size)
{
    struct filtered *file = cookie;

    size = MIN(size, file->length - file->offset);
    memcpy(buffer, file->text + file->offset, size);
    file->offset += size;
    return (ssize_t)size;
}

static int filtered_close(void *cookie)
{
    open_count--;
    free(cookie);
    return 0;
}

/* Takes over `real`. */
static FILE *filter(FILE *real)
{
    static const cookie_io_functions_t io = {.read = filtered_read, .close = filtered_close};
    struct filtered *file;
    FILE *stream = NULL;
    struct stat info;

    /* Files of /proc have no size. Libraries may read them while gres.conf is being parsed. */
    if (fstat(fileno(real), &info) || !S_ISREG(info.st_mode) || !info.st_size)
        return real;
    file = calloc(1, sizeof(*file) + (size_t)info.st_size);
    if (file) {
        file->length = fread(file->text, 1, (size_t)info.st_size, real);
        gc_blank_keys(file->text, file->length, gc_keys_turns_off);
        stream = ferror(real) ? NULL : fopencookie(file, "r", io);
    }
    if (stream)
        open_count++;
    else
        free(file);
    fclose(real);
    return stream;
}

static bool is_gres_conf(const char *path)
{
    const char *slash = strrchr(path, '/');

    return !strcmp(slash ? slash + 1 : path, "gres.conf");
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
FILE *fopen(const char *path, const char *mode)
{
    FILE *(*next)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
    FILE *real = next(path, mode);

    if (real && !showing && !strcmp(mode, "r") && (open_count || is_gres_conf(path)) &&
        gc_keys_guarding())
        return filter(real);
    return real;
}
