/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/prices.h"

#include "plugins/select/gpu_chunk/tenants.h"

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
    *candidate = (struct gc_candidate){job, job->job_id, {listing->level, prices->candidate_count}};
    return 0;
}

static int compare_jobs(const void *a, const void *b)
{
    uint32_t x = (*(struct gc_candidate *const *)a)->job_id;
    uint32_t y = (*(struct gc_candidate *const *)b)->job_id;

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

const struct gc_candidate *gc_prices_candidate(const struct gc_prices *prices, uint32_t leader_id)
{
    struct gc_candidate key = {.job_id = leader_id}, *wanted = &key, **found;

    if (!prices->candidate_count)
        return NULL;
    found = bsearch(&wanted, prices->by_job, prices->candidate_count, sizeof(wanted), compare_jobs);
    return found ? *found : NULL;
}

/* Whether preempting the job frees its GPUs. A suspended job keeps them. */
static bool yields_gpus(job_record_t *job)
{
    uint16_t mode = slurm_job_preempt_mode(job);

    return mode == PREEMPT_MODE_CANCEL || mode == PREEMPT_MODE_REQUEUE;
}

static struct gc_price price_of(const struct gc_tenant *tenant, const struct gc_prices *prices,
                                const struct gc_search *search, enum gc_stage stage)
{
    const struct gc_candidate *candidate = gc_prices_candidate(prices, tenant->leader_id);
    bool yields = candidate && yields_gpus(candidate->job);
    time_t last = gc_compat_window_end(&search->call->tail);

    if (stage == GC_STAGE_PREEMPT)
        return yields ? candidate->price : (struct gc_price){GC_PRICE_NEVER, 0};
    if (yields || tenant->end < gc_compat_window_start(&search->call->tail))
        return (struct gc_price){0};
    if (last && tenant->end > last)
        return (struct gc_price){GC_PRICE_NEVER, 0};
    return (struct gc_price){(uint32_t)MIN(MAX(tenant->end - search->now, 1), GC_PRICE_NEVER - 1),
                             0};
}

/* Where a node's prices are. */
struct row {
    struct gc_price *prices;
    unsigned count;
};

static void price_holdings(const struct row *rows, const struct gc_prices *prices,
                           const struct gc_search *search, enum gc_stage stage)
{
    const struct gc_tenants *tenants = gc_tenants_get();
    const struct gc_holding *held = tenants->holdings;

    for (unsigned t = 0; t < tenants->count; t++) {
        struct gc_price price = price_of(&tenants->jobs[t], prices, search, stage);

        for (unsigned left = tenants->jobs[t].holdings; left; left--, held++)
            if (held->node < node_record_count && held->gpu < rows[held->node].count &&
                price.level > rows[held->node].prices[held->gpu].level)
                rows[held->node].prices[held->gpu] = price;
    }
}

void gc_prices_open(struct gc_prices *prices, struct gc_search *search, enum gc_stage stage)
{
    struct row *rows = xcalloc((size_t)node_record_count, sizeof(*rows));
    size_t count = 0;

    *prices = (struct gc_prices){0};
    if (search->call->candidates)
        list_candidates(prices, search->call->candidates);
    for (unsigned i = 0; i < search->site_count; i++)
        count += gc_nodegpus_count(search->sites[i].gpus);
    prices->table = xcalloc(count + 1, sizeof(*prices->table));
    count = 0;
    for (struct gc_site *site = search->sites; site < search->sites + search->site_count; site++) {
        site->prices = prices->table + count;
        count += gc_nodegpus_count(site->gpus);
        if (!site->gpus->no_consume)
            rows[site->node->index] = (struct row){site->prices, gc_nodegpus_count(site->gpus)};
    }
    price_holdings(rows, prices, search, stage);
    xfree(rows);
}

void gc_prices_close(struct gc_prices *prices)
{
    xfree(prices->table);
    xfree(prices->candidates);
    xfree(prices->by_job);
}
