/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells a user, in the job's SystemComment, that it waits only for a whole chunk. */
#ifndef GC_SELECT_NOTICE_H
#define GC_SELECT_NOTICE_H

#include "plugins/select/gpu_chunk/place/test.h"

/* For a job that cannot start now, and its first split. */
void gc_notice_update(struct gc_job_test *test, struct gc_split split);

void gc_notice_clear(job_record_t *job);

#endif
