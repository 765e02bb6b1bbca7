/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Checks that a thread holds the locks that we rely on. A release build of Slurm cannot tell, so
 * the test clusters preload a library that can. Without it these do nothing.
 */
#ifndef GC_SELECT_LOCKS_H
#define GC_SELECT_LOCKS_H

#include "slurm/compat_ctld.h"

__attribute__((weak)) bool gpu_chunk_thread_holds(lock_datatype_t lock, lock_level_t level);

#define GC_HOLDS(lock, level) (!gpu_chunk_thread_holds || gpu_chunk_thread_holds(lock, level))

#define GC_ASSERT_LOCKS(condition)                                                \
    do {                                                                          \
        if (!(condition))                                                         \
            fatal_abort("gpu_chunk: %s is called without " #condition, __func__); \
    } while (0)

#endif
