/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to tell the user of a job that chunks will refuse. */
#ifndef GC_SUBMIT_REVIEW_H
#define GC_SUBMIT_REVIEW_H

#include "plugins/job_submit/gpu_chunk/supply.h"

/* Adds to `*message`, which is to xfree(), only if the job is sure to be refused. */
void gc_review_job(const job_desc_msg_t *job, gc_layout_source *layout_of, char **message);

#endif
