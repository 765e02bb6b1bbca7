/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/layouts/saver.h"

#include <signal.h>

#include "common/chunk/store.h"

enum {
    RETRY_SECONDS = 5
};

/* Needs the lock. */
static bool note_file(struct gc_saver *saver, const struct stat *now)
{
    bool news = !saver->seen || now->st_ino != saver->last.st_ino ||
                now->st_mtim.tv_sec != saver->last.st_mtim.tv_sec ||
                now->st_mtim.tv_nsec != saver->last.st_mtim.tv_nsec;

    saver->seen = true;
    saver->last = *now;
    return news;
}

static int save(struct gc_table *table, const char *path, struct gc_error *err)
{
    char *lines = NULL;
    size_t length;
    FILE *out = open_memstream(&lines, &length);
    int rc = out ? gc_table_print(table, out) : -1;

    if (!out || fclose(out) || rc)
        rc = gc_fail(err, "out of memory");
    else
        rc = gc_store_save(path, lines, length, err);
    free(lines);
    return rc;
}

/* Called, and returns, with the lock held. */
static void save_once(struct gc_saver *saver)
{
    uint64_t requests = saver->requests;
    char *path = xstrdup(saver->path);
    struct stat written = {0};
    struct gc_error err;
    int rc;

    saver->wanted = false;
    pthread_mutex_unlock(&saver->lock);
    rc = save(saver->table, path, &err);
    if (!rc)
        stat(path, &written);
    xfree(path);
    pthread_mutex_lock(&saver->lock);
    if (rc && !saver->failing)
        error("gpu_chunk: cannot save the nodes' layouts: %s; the last good file stays, and we "
              "try again every %d seconds",
              err.text, RETRY_SECONDS);
    if (rc)
        saver->failure = err;
    saver->failing = rc != 0;
    note_file(saver, &written);
    saver->behind = saver->failing || saver->wanted;
    saver->requests_tried = requests;
    pthread_cond_broadcast(&saver->tried);
}

static void *run(void *arg)
{
    struct gc_saver *saver = arg;

    pthread_mutex_lock(&saver->lock);
    while (saver->wanted || !saver->finishing) {
        struct timespec retry = {.tv_sec = time(NULL) + RETRY_SECONDS};

        if (saver->wanted) {
            save_once(saver);
        } else if (saver->failing) {
            pthread_cond_timedwait(&saver->wake, &saver->lock, &retry);
            saver->wanted = true;
        } else {
            pthread_cond_wait(&saver->wake, &saver->lock);
        }
    }
    pthread_mutex_unlock(&saver->lock);
    return NULL;
}

/* Slurm takes signals in threads of its own. */
static int start_deaf_thread(struct gc_saver *saver)
{
    sigset_t all, before;
    int rc;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    rc = pthread_create(&saver->thread, NULL, run, saver);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return rc;
}

void gc_saver_request(struct gc_saver *saver, const char *path)
{
    pthread_mutex_lock(&saver->lock);
    xfree(saver->path);
    saver->path = xstrdup(path);
    saver->wanted = saver->behind = true;
    saver->requests++;
    if (!saver->running) {
        errno = start_deaf_thread(saver);
        saver->running = !errno;
        if (!saver->running)
            error("gpu_chunk: cannot start the thread that saves the nodes' layouts: %m");
    }
    pthread_cond_signal(&saver->wake);
    pthread_mutex_unlock(&saver->lock);
}

int gc_saver_wait(struct gc_saver *saver, unsigned seconds, struct gc_error *err)
{
    const struct timespec deadline = {.tv_sec = time(NULL) + seconds + 1};
    uint64_t requests;
    int rc = 0;

    pthread_mutex_lock(&saver->lock);
    requests = saver->requests;
    while (!rc && saver->requests_tried < requests)
        if (pthread_cond_timedwait(&saver->tried, &saver->lock, &deadline))
            rc = gc_fail(err, "the write has taken over %u seconds", seconds);
    if (!rc && saver->failing)
        rc = gc_fail(err, "%s", saver->failure.text);
    pthread_mutex_unlock(&saver->lock);
    return rc;
}

void gc_saver_finish(struct gc_saver *saver)
{
    if (!saver->running)
        return;
    pthread_mutex_lock(&saver->lock);
    saver->finishing = true;
    pthread_cond_signal(&saver->wake);
    pthread_mutex_unlock(&saver->lock);
    pthread_join(saver->thread, NULL);
    saver->running = saver->finishing = saver->behind = saver->failing = saver->seen = false;
    xfree(saver->path);
}

bool gc_saver_is_news(struct gc_saver *saver, const char *path)
{
    struct stat now = {0};
    bool news = false;

    pthread_mutex_lock(&saver->lock);
    if (!saver->behind) {
        stat(path, &now);
        news = note_file(saver, &now);
    }
    pthread_mutex_unlock(&saver->lock);
    return news;
}
