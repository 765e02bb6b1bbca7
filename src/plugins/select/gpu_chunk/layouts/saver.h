/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the state file in step with the table of layouts, without making Slurm's locks wait for the
 * disk. */
#ifndef GC_SELECT_SAVER_H
#define GC_SELECT_SAVER_H

#include <sys/stat.h>

#include "plugins/select/gpu_chunk/layouts/table.h"

/* It starts as GC_SAVER_INITIALIZER, and its members are its own. */
struct gc_saver {
    struct gc_table *table;
    pthread_mutex_t lock;
    pthread_cond_t wake, tried;
    pthread_t thread;
    bool running, wanted, finishing;
    bool behind; /* from a request until it has been written */
    uint64_t requests, requests_tried;
    bool failing;
    struct gc_error failure;
    char *path;
    bool seen;
    struct stat last;
};

#define GC_SAVER_INITIALIZER(of)                                                            \
    {                                                                                       \
        .table = (of), .lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER, \
        .tried = PTHREAD_COND_INITIALIZER                                                   \
    }

/* Has the table of layouts written to `path` soon. Requests that come during a write share the next
 * one. */
void gc_saver_request(struct gc_saver *saver, const char *path);

/* Fails unless what has been requested so far reaches the disk in time. Hold no lock of Slurm's. */
int gc_saver_wait(struct gc_saver *saver, unsigned seconds, struct gc_error *err);

/* Waits for a write in progress, and gives up on one that keeps failing. */
void gc_saver_finish(struct gc_saver *saver);

/*
 * Whether the file is other than this process last wrote or saw it; it then counts as seen. Never
 * while we have something to save, which is newer.
 */
bool gc_saver_is_news(struct gc_saver *saver, const char *path);

#endif
