/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What tests on an idle cluster have lately found. Slurm tests a waiting job again and again, and
 * most of what we try for an awkward one fails each time.
 */
#ifndef GC_SELECT_VERDICTS_H
#define GC_SELECT_VERDICTS_H

#include "plugins/select/gpu_chunk/place/test.h"
#include "plugins/select/gpu_chunk/quirks/wording.h"

enum gc_verdict {
    GC_UNTESTED,
    GC_RUNS,
    GC_FAILS,
};

/* A job test's view of them. */
struct gc_verdicts {
    uint64_t *slots; /* NULL if none are kept for this job */
    uint64_t key;    /* of all that bears on them, but for the plan */
};

struct gc_verdicts gc_verdicts_of(const struct gc_job_test *test);

enum gc_verdict gc_verdicts_find(struct gc_verdicts verdicts, struct gc_split split,
                                 enum gc_wording wording);
void gc_verdicts_keep(struct gc_verdicts verdicts, struct gc_split split, enum gc_wording wording,
                      enum gc_verdict verdict);

#endif
