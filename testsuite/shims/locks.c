/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Preloaded into slurmctld, this follows which of Slurm's locks each thread holds, so that our
 * plugin can assert them. See src/plugins/select/gpu_chunk/locks.h.
 */
#include "plugins/select/gpu_chunk/locks.h"

#pragma weak lock_slurmctld
#pragma weak unlock_slurmctld

enum {
    LOCK_COUNT = FED_LOCK + 1
};

static pthread_rwlock_t *locks[LOCK_COUNT];
static unsigned found;
static bool finding;
static __thread lock_level_t held[LOCK_COUNT];

/* Slurm keeps its locks to itself, but takes them in the order of lock_datatype_t. */
__attribute__((constructor)) static void find_locks(void)
{
    slurmctld_lock_t all = {.conf = READ_LOCK,
                            .job = READ_LOCK,
                            .node = READ_LOCK,
                            .part = READ_LOCK,
                            .fed = READ_LOCK};

    if (!lock_slurmctld)
        return;
    finding = true;
    lock_slurmctld(all);
    finding = false;
    unlock_slurmctld(all);
}

static int follow(pthread_rwlock_t *lock, lock_level_t level, int rc)
{
    if (finding && found < LOCK_COUNT)
        locks[found++] = lock;
    for (unsigned i = 0; !rc && i < found; i++)
        if (locks[i] == lock)
            held[i] = level;
    return rc;
}

#define FOLLOW(function, level)                     \
    int function(pthread_rwlock_t *rwlock)          \
    {                                               \
        static int (*next)(pthread_rwlock_t *);     \
                                                    \
        if (!next)                                  \
            next = dlsym(RTLD_NEXT, #function);     \
        return follow(rwlock, level, next(rwlock)); \
    }

FOLLOW(pthread_rwlock_rdlock, READ_LOCK)
FOLLOW(pthread_rwlock_wrlock, WRITE_LOCK)
FOLLOW(pthread_rwlock_unlock, NO_LOCK)

bool gpu_chunk_thread_holds(lock_datatype_t lock, lock_level_t level)
{
    return found == LOCK_COUNT && held[lock] >= level;
}
