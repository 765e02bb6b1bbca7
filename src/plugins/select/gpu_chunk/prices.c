/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/prices.h"

enum {
    LEVEL_IN_GRACE = 1,
    LEVEL_FIRST_CLASS = 2,
};

struct listing {
    struct gc_prices *prices;
    bool in_grace, each_own_class;
    const job_record_t *previous;
    uint32_t level;
};

static bool same_class(const job_record_t *a, const job_record_t *b)
{
    return a->qos_id == b->qos_id && a->part_ptr && b->part_ptr &&
           a->part_ptr->priority_tier == b->part_ptr->priority_tier;
}

static int list_candidate(void *item, void *arg)
{
    struct listing *listing = arg;
    struct gc_prices *prices = listing->prices;
    struct gc_candidate *candidate = &prices->candidates[prices->candidate_count];
    job_record_t *job = item;

    if ((job->preempt_time != 0) != listing->in_grace)
        return 0;
    if (!listing->in_grace && listing->previous &&
        (listing->each_own_class || !same_class(listing->previous, job)))
        listing->level++;
    listing->previous = job;
    prices->by_job[prices->candidate_count++] = candidate;
    *candidate = (struct gc_candidate){job, {listing->level, prices->candidate_count}};
    return 0;
}

static int compare_jobs(const void *a, const void *b)
{
    uintptr_t x = (uintptr_t)(*(struct gc_candidate *const *)a)->job;
    uintptr_t y = (uintptr_t)(*(struct gc_candidate *const *)b)->job;

    return (x > y) - (x < y);
}

static void list_candidates(struct gc_prices *prices, gc_list_t *candidates)
{
    struct listing in_grace = {prices, .in_grace = true, .level = LEVEL_IN_GRACE};
    struct listing others = {prices, .each_own_class = gc_compat_youngest_first(),
                             .level = LEVEL_FIRST_CLASS};
    size_t room = (size_t)list_count(candidates) + 1;

    prices->candidates = xcalloc(room, sizeof(*prices->candidates));
    prices->by_job = xcalloc(room, sizeof(*prices->by_job));
    list_for_each_ro(candidates, list_candidate, &in_grace);
    list_for_each_ro(candidates, list_candidate, &others);
    qsort(prices->by_job, prices->candidate_count, sizeof(*prices->by_job), compare_jobs);
}

const struct gc_candidate *gc_prices_candidate(const struct gc_prices *prices, job_record_t *job)
{
    struct gc_candidate key = {0}, *wanted = &key, **found;

    if (!prices->candidate_count)
        return NULL;
    key.job = job->het_job_id ? find_job_record(job->het_job_id) : job;
    found = bsearch(&wanted, prices->by_job, prices->candidate_count, sizeof(wanted), compare_jobs);
    return found ? *found : NULL;
}

/* Whether preempting the job frees its GPUs. A suspended job keeps them. */
static bool yields_gpus(job_record_t *job)
{
    uint16_t mode = slurm_job_preempt_mode(job);

    return mode == PREEMPT_MODE_CANCEL || mode == PREEMPT_MODE_REQUEUE;
}

struct holding_walk {
    bitstr_t *nodes;
    gc_holding_visit *visit;
    void *arg;
};

static int walk_gres(void *item, void *arg)
{
    const gres_state_t *gres = item;
    const gres_job_state_t *state = gres->gres_data;
    const struct holding_walk *walk = arg;
    bitoff_t index, size = bit_size(walk->nodes);

    if (!state->gres_bit_alloc ||
        (gres->plugin_id != gc_gpu_plugin_id() && !gres_id_shared(gres->config_flags)))
        return 0;
    index = bit_ffs(walk->nodes);
    for (uint32_t offset = 0; offset < state->node_cnt && index >= 0 && index < size; index++) {
        if (!bit_test(walk->nodes, index))
            continue;
        if (state->gres_bit_alloc[offset])
            walk->visit((int)index, state->gres_bit_alloc[offset], walk->arg);
        offset++;
    }
    return 0;
}

void gc_job_visit_holdings(job_record_t *job, gc_holding_visit *visit, void *arg)
{
    struct holding_walk walk = {job->job_resrcs ? job->job_resrcs->node_bitmap : NULL, visit, arg};

    if ((IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) && walk.nodes && job->gres_list_alloc)
        list_for_each_ro(job->gres_list_alloc, walk_gres, &walk);
}

struct pricing {
    const struct gc_search *search;
    const struct gc_prices *prices;
    enum gc_stage stage;
    struct gc_site **site_at; /* by node index */
    job_record_t *job;
};

static struct gc_price price_of(const struct pricing *pricing)
{
    const struct gc_candidate *candidate = gc_prices_candidate(pricing->prices, pricing->job);
    bool yields = candidate && yields_gpus(candidate->job);
    time_t end = pricing->job->end_time, wait = end - pricing->search->now;

    if (pricing->stage == GC_STAGE_PREEMPT)
        return yields ? candidate->price : (struct gc_price){GC_PRICE_NEVER, 0};
    if (yields || end < gc_compat_window_start(&pricing->search->call->tail))
        return (struct gc_price){0};
    return (struct gc_price){(uint32_t)MIN(MAX(wait, 1), GC_PRICE_NEVER - 1), 0};
}

static void price_holding(int node_index, bitstr_t *gpus, void *arg)
{
    const struct pricing *pricing = arg;
    const struct gc_site *site = pricing->site_at[node_index];
    struct gc_set held = {0};
    struct gc_price price;

    if (!site || site->gpus->no_consume)
        return;
    price = price_of(pricing);
    gc_set_add_bits(&held, gpus);
    GC_SET_EACH (index, &held)
        if (index < gc_nodegpus_count(site->gpus) && price.level > site->prices[index].level)
            site->prices[index] = price;
}

static int price_job(void *job, void *arg)
{
    ((struct pricing *)arg)->job = job;
    gc_job_visit_holdings(job, price_holding, arg);
    return 0;
}

void gc_prices_open(struct gc_prices *prices, struct gc_search *search, enum gc_stage stage)
{
    struct pricing pricing = {search, prices, stage, .site_at = NULL};
    size_t count = 0;

    *prices = (struct gc_prices){0};
    if (search->call->candidates)
        list_candidates(prices, search->call->candidates);
    for (unsigned i = 0; i < search->site_count; i++)
        count += gc_nodegpus_count(search->sites[i].gpus);
    prices->table = xcalloc(count + 1, sizeof(*prices->table));
    pricing.site_at = xcalloc((size_t)node_record_count, sizeof(*pricing.site_at));
    count = 0;
    for (struct gc_site *site = search->sites; site < search->sites + search->site_count; site++) {
        site->prices = prices->table + count;
        count += gc_nodegpus_count(site->gpus);
        pricing.site_at[site->node->index] = site;
    }
    list_for_each_ro(job_list, price_job, &pricing);
    xfree(pricing.site_at);
}

void gc_prices_close(struct gc_prices *prices)
{
    xfree(prices->table);
    xfree(prices->candidates);
    xfree(prices->by_job);
}
