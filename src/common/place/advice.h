/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether chunks can ever serve a request, judged with no help from Slurm, and what to tell a user
 * whose job they cannot.
 */
#ifndef GC_PLACE_ADVICE_H
#define GC_PLACE_ADVICE_H

#include "common/place/split.h"

/* The nodes that a job may use. Their `settled` is not read. */
struct gc_stock {
    struct gc_supply *supplies;
    unsigned count;
    /* Something that a gc_request does not tell, such as a reservation, bears on the job. */
    bool has_other_limits;
};

/*
 * True only if the chunk rules are sure to refuse it. A job that lacks CPUs or memory is not their
 * doing, and one that may need a thin split for them gets the benefit of the doubt.
 */
bool gc_chunks_refuse(const struct gc_stock *stock, const struct gc_request *request);

/* Sets the split that the job would get on idle nodes, or returns false if it may not run at all.
 */
bool gc_chunks_serve(const struct gc_stock *stock, const struct gc_request *request,
                     struct gc_split *split);

/*
 * For a request that gc_chunks_refuse(): the cause, and the nearest counts that are sure to run. It
 * speaks of the first want.
 */
void gc_advice_print(FILE *out, const struct gc_stock *stock, const struct gc_request *request);

/* The count of the first want, as its user would name it. */
uint64_t gc_request_count(const struct gc_request *request);

/* Tasks that are tied to GPUs grow and shrink with them. False if they would not come out whole. */
bool gc_request_recount(struct gc_request *request, uint64_t count);

#endif
