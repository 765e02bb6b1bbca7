/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the harnesses for GPU detection share. */
#ifndef GC_FUZZ_DETECTION_H
#define GC_FUZZ_DETECTION_H

#include <assert.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/detect/backends.h"
#include "common/detect/detect.h"
#include "common/detect/text.h"
#include "common/wiring/suggest.h"

enum {
    FUZZ_MOST_SUGGESTED = 12 /* more devices would slow the fuzzer down */
};

/* Whatever was read must be safe to print, and give settings that gres.conf takes. */
static inline void fuzz_check_gpus(const struct gc_gpus *gpus)
{
    const struct gc_gpu *members[GC_MAX_DEVICES];
    struct gc_suggestion suggestion;
    struct gc_wiring *wiring;
    struct gc_error err;

    for (unsigned i = 0; i < gpus->count; i++) {
        const struct gc_gpu *gpu = members[i] = &gpus->gpu[i];
        const char *texts[] = {gpu->file, gpu->type, gpu->uuid, gpu->cpus};

        for (size_t text = 0; text < sizeof(texts) / sizeof(texts[0]); text++)
            assert(!texts[text] || gc_text_printable(texts[text]));
        for (unsigned other = 0; other < i; other++)
            assert(gpu->links[other] == gpus->gpu[other].links[i] &&
                   gpu->links[other] <= GC_MAX_LINKS);
    }
    if (!gpus->count || gpus->count > FUZZ_MOST_SUGGESTED)
        return;
    wiring = gc_wiring_create(gpus, members, gpus->count);
    if (wiring && !gc_suggest(&suggestion, wiring, &err))
        assert(!gc_settings_fit(
            &(struct gc_settings){.sizes = suggestion.sizes, .order = suggestion.order},
            gpus->count, &err));
    free(wiring);
}

/* Leaves `gpus` empty unless the text is good. */
static inline void fuzz_parse(int (*parse)(struct gc_gpus *, char *, struct gc_error *),
                              const uint8_t *data, size_t size, struct gc_gpus *gpus)
{
    char *text = strndup((const char *)data, size);
    struct gc_error err;

    if (text && parse(gpus, text, &err))
        gc_gpus_clear(gpus);
    gc_gpus_relate(gpus);
    fuzz_check_gpus(gpus);
    free(text);
}

static inline void fuzz_write(char *path, const uint8_t *data, size_t size)
{
    FILE *file;

    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    file = fopen(path, "w");
    assert(file);
    fwrite(data, 1, size, file);
    fclose(file);
}

static inline int fuzz_remove(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info;
    (void)kind;
    (void)walk;
    return remove(path);
}

/* Detects a machine whose files, named up to a NULL, hold the parts of `data` between its '%'s. */
static inline void fuzz_machine(const char *directory, const char *const *names,
                                const uint8_t *data, size_t size)
{
    char root[] = "/dev/shm/gpu-chunk-fuzz.XXXXXX", path[PATH_MAX];
    struct gc_error err;
    struct gc_gpus gpus;

    if (!mkdtemp(root))
        abort();
    for (size_t start = 0, length; *names && start < size; start += length + 1) {
        const uint8_t *end = memchr(data + start, '%', size - start);

        length = end ? (size_t)(end - data) - start : size - start;
        gc_text_path(path, "%s/%s/%s", root, directory, *names++);
        fuzz_write(path, data + start, length);
    }
    gc_detect_machine(&gpus, root, &err);
    nftw(root, fuzz_remove, 8, FTW_DEPTH | FTW_PHYS);
    fuzz_check_gpus(&gpus);
    gc_gpus_clear(&gpus);
}

#endif
