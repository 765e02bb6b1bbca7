/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/later.h"

/* When the last of the first `count` offers is free. */
static time_t free_from(const struct gc_attempt *attempt, unsigned count, bool only_chosen)
{
    uint32_t level = 0;

    for (unsigned i = 0; i < MIN(count, attempt->count); i++)
        if (!only_chosen || gc_attempt_chose(attempt, &attempt->offers[i]))
            level = MAX(level, gc_cost_level(attempt->offers[i].cost));
    return attempt->round->search->now + level;
}

int gc_later(struct gc_queue *queue, struct gc_attempt *attempt)
{
    const struct gc_search *search = queue->round->search;
    time_t earliest = gc_compat_window_start(&search->call->tail);
    unsigned counted = gc_round_nodes(queue->round);
    int rc = SLURM_ERROR;

    attempt->candidates = search->call->candidates;
    gc_queue_start(queue);
    do {
        attempt->offers = queue->offers;
        attempt->count = queue->count;
        attempt->horizon = MAX(free_from(attempt, counted, false), earliest);
        /* The stages before this one have tried the present. */
        if (attempt->horizon > search->now)
            rc = gc_attempt_run(attempt);
        counted = UINT_MAX;
    } while (rc != SLURM_SUCCESS && gc_queue_widen(queue));
    if (rc != SLURM_SUCCESS) {
        attempt->horizon = 0;
        rc = gc_attempt_run(attempt);
    }
    /* cons_tres does not wait for shares, or for the GPUs that rounding adds. */
    if (rc == SLURM_SUCCESS)
        search->call->job->start_time =
            MAX(search->call->job->start_time, free_from(attempt, UINT_MAX, true));
    return rc;
}
