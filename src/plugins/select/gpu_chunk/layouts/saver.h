/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the state file in step with the table of layouts, without making Slurm's locks wait for the
 * disk. */
#ifndef GC_SELECT_SAVER_H
#define GC_SELECT_SAVER_H

#include <stdbool.h>

#include "common/error.h"

/* Has the table of layouts written to `path` soon. Requests that come during a write share the next
 * one. */
void gc_saver_request(const char *path);

/* Fails unless what has been requested so far reaches the disk in time. Hold no lock of Slurm's. */
int gc_saver_wait(unsigned seconds, struct gc_error *err);

/* Waits for a write in progress, and gives up on one that keeps failing. */
void gc_saver_finish(void);

/*
 * Whether the file is other than this process last wrote or saw it; it then counts as seen. Never
 * while we have something to save, which is newer.
 */
bool gc_saver_is_news(const char *path);

#endif
