/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/state/candidates.h"

enum {
    LEVEL_IN_GRACE = 1,
    LEVEL_FIRST_CLASS = 2,
};

struct listing {
    struct gc_candidates *candidates;
    bool in_grace, each_own_class;
    const job_record_t *previous;
    uint32_t level;
};

static bool same_class(const job_record_t *a, const job_record_t *b)
{
    return a->qos_id == b->qos_id && a->part_ptr && b->part_ptr &&
           a->part_ptr->priority_tier == b->part_ptr->priority_tier;
}

static int add_id(void *item, void *arg)
{
    struct gc_candidates *candidates = arg;

    if (!(candidates->id_count & (candidates->id_count - 1)))
        xrealloc_nz(candidates->ids, 2 * MAX(candidates->id_count, 1) * sizeof(*candidates->ids));
    candidates->ids[candidates->id_count++] =
        (struct gc_candidate_id){((job_record_t *)item)->job_id, candidates->count};
    return 0;
}

static int list_candidate(void *item, void *arg)
{
    struct listing *listing = arg;
    struct gc_candidates *candidates = listing->candidates;
    job_record_t *job = item;
    uint16_t mode;

    if ((job->preempt_time != 0) != listing->in_grace)
        return 0;
    mode = slurm_job_preempt_mode(job);
    if (mode == PREEMPT_MODE_OFF)
        return 0;
    if (!listing->in_grace && listing->previous &&
        (listing->each_own_class || !same_class(listing->previous, job)))
        listing->level++;
    listing->previous = job;
    if (job->het_job_list)
        list_for_each_ro(job->het_job_list, add_id, candidates);
    else
        add_id(job, candidates);
    candidates->jobs[candidates->count] = job;
    candidates->victims[candidates->count] = (struct gc_victim){
        .level = listing->level,
        .order = candidates->count + 1,
        .suspends = mode != PREEMPT_MODE_CANCEL && mode != PREEMPT_MODE_REQUEUE,
    };
    candidates->count++;
    return 0;
}

static int compare_ids(const void *a, const void *b)
{
    uint32_t x = ((const struct gc_candidate_id *)a)->job;
    uint32_t y = ((const struct gc_candidate_id *)b)->job;

    return (x > y) - (x < y);
}

void gc_candidates_open(struct gc_candidates *candidates, gc_list_t *list)
{
    struct listing in_grace = {candidates, .in_grace = true, .level = LEVEL_IN_GRACE};
    struct listing others = {candidates, .level = LEVEL_FIRST_CLASS};

    *candidates = (struct gc_candidates){0};
    if (!list || list_is_empty(list))
        return;
    others.each_own_class = gc_compat_youngest_first();
    candidates->jobs = xcalloc((size_t)list_count(list), sizeof(*candidates->jobs));
    candidates->victims = xcalloc((size_t)list_count(list), sizeof(*candidates->victims));
    list_for_each_ro(list, list_candidate, &in_grace);
    list_for_each_ro(list, list_candidate, &others);
    if (candidates->id_count)
        qsort(candidates->ids, candidates->id_count, sizeof(*candidates->ids), compare_ids);
}

void gc_candidates_close(struct gc_candidates *candidates)
{
    xfree(candidates->jobs);
    xfree(candidates->victims);
    xfree(candidates->ids);
}

struct gc_victim *gc_candidates_find(const struct gc_candidates *candidates, uint32_t job_id)
{
    const struct gc_candidate_id key = {.job = job_id}, *found;

    if (!candidates->id_count)
        return NULL;
    found = bsearch(&key, candidates->ids, candidates->id_count, sizeof(key), compare_ids);
    return found ? &candidates->victims[found->place] : NULL;
}
