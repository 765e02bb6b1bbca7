/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/forecast.h"

#include "common/place/later.h"

/* An obstacle is found by asking again without it. */
enum {
    WITHOUT_DRAINS = 1 << 0,
    WITHOUT_RESERVATIONS = 1 << 1,
    WITHOUT_DOWN_NODES = 1 << 2,
    WITHOUT_CPUS = 1 << 3,
    WITHOUT_MEMORY = 1 << 4,
    WITHOUT_CHUNKS = 1 << 5,
    WITHOUT_JOBS = 1 << 6,
};

struct question {
    const struct gc_usable *usable;
    const struct gc_request *request;
    enum gc_cpu_rule cpu_rule;
    uint32_t now;
};

/* The ways to place the request, of which there is one unless it gives only a total. */
struct ways {
    struct gc_splits splits;
    struct gc_query query;
    unsigned given;
};

static struct ways ways_of(const struct question *question)
{
    const struct gc_stock *stock = &question->usable->stock;

    for (unsigned i = 0; i < stock->count; i++)
        stock->supplies[i].settled = 0;
    return (struct ways){
        .splits = {question->request, stock->supplies, stock->count, question->cpu_rule},
        .query.request = question->request,
    };
}

static bool next_way(struct ways *ways, const struct question *question)
{
    const struct gc_request *request = question->request;
    struct gc_split split = {0};

    if (gc_request_has_total(request)) {
        if (ways->given)
            gc_splits_settle(&ways->splits, ways->query.split, true);
        if (!gc_splits_next(&ways->splits, &split))
            return false;
    } else if (ways->given) {
        return false;
    }
    ways->given++;
    ways->query = gc_query_make(request, split, question->now);
    ways->query.cpu_rule = question->cpu_rule;
    return true;
}

/* Keeps to the Types that the request accepts, and leaves them no chunks. */
static void drop_chunks(struct gc_node *state, const struct gc_request *request)
{
    for (unsigned d = 0; state->layout && d < state->layout->count; d++) {
        struct gc_domain *domain = &state->layout->domains[d];
        bool accepted = gc_request_meets_chunks(request, &(struct gc_layout){1, domain});

        for (unsigned i = 0; !accepted && i < domain->tree->gpus; i++)
            state->gpus[domain->devices[i]].withheld = true;
    }
    state->layout = NULL;
}

/* NULL if the job cannot go there in this way. */
static struct gc_node *state_of(struct gc_node_copy *copy, const struct gc_usable_node *usable,
                                const struct ways *ways, unsigned without)
{
    const struct gc_drains *drains = &usable->node->drains;
    struct gc_node *state;

    if ((!usable->node->available && !(without & WITHOUT_DOWN_NODES)) ||
        (usable->reserved && !(without & WITHOUT_RESERVATIONS)) ||
        (ways->query.split.nodes &&
         !gc_splits_admit(&ways->splits, usable->supply, ways->query.split)))
        return NULL;
    state = gc_node_copy(copy, &usable->state);
    for (unsigned i = 0; !(without & WITHOUT_DRAINS) && i < drains->count; i++)
        if (drains->gpu[i].index < state->gpu_count)
            state->gpus[drains->gpu[i].index].withheld = true;
    if (without & WITHOUT_RESERVATIONS) {
        state->sockets->idle += usable->supply->node->sockets->cores - state->sockets->cores;
        state->sockets->cores = usable->supply->node->sockets->cores;
    }
    if (without & WITHOUT_CPUS)
        state->sockets->idle = state->sockets->cores;
    if (without & WITHOUT_MEMORY)
        state->idle_memory = state->memory;
    if (without & WITHOUT_CHUNKS)
        drop_chunks(state, ways->query.request);
    gc_node_count_gpus(state);
    if (without & WITHOUT_JOBS)
        gc_node_release_all(state);
    return state;
}

static bool serves(const struct gc_usable_node *node, const struct ways *ways, unsigned without)
{
    struct gc_node_copy copy;
    const struct gc_node *state = state_of(&copy, node, ways, without);

    return state && gc_node_serves(&ways->query, state);
}

static bool fits(const struct question *question, unsigned without)
{
    const struct gc_usable *usable = question->usable;

    for (struct ways ways = ways_of(question); next_way(&ways, question);) {
        unsigned serving = 0;
        size_t i;

        for (i = 0; i < usable->count; i++) {
            if (serves(&usable->nodes[i], &ways, without))
                serving++;
            else if (usable->nodes[i].required)
                break;
        }
        if (i == usable->count && serving >= gc_query_nodes(&ways.query))
            return true;
    }
    return false;
}

static enum gc_obstacle find_obstacle(const struct question *question)
{
    static const struct {
        unsigned without;
        enum gc_obstacle obstacle;
    } trials[] = {
        {0, GC_OBSTACLE_NONE},
        {WITHOUT_CPUS, GC_OBSTACLE_CPUS},
        {WITHOUT_CPUS | WITHOUT_MEMORY, GC_OBSTACLE_MEMORY},
        {WITHOUT_DRAINS, GC_OBSTACLE_DRAINED_GPU},
        {WITHOUT_CHUNKS, GC_OBSTACLE_SCATTERED},
        {WITHOUT_JOBS, GC_OBSTACLE_BUSY},
        {WITHOUT_JOBS | WITHOUT_DRAINS, GC_OBSTACLE_DRAINED_GPU},
        {WITHOUT_JOBS | WITHOUT_DRAINS | WITHOUT_RESERVATIONS, GC_OBSTACLE_RESERVED},
        {WITHOUT_JOBS | WITHOUT_DRAINS | WITHOUT_RESERVATIONS | WITHOUT_DOWN_NODES,
         GC_OBSTACLE_NODES_DOWN},
    };
    /* If no job's end would help, it is no use to say that GPUs are scattered. */
    bool ever_fits = fits(question, WITHOUT_JOBS);

    for (size_t i = 0; i < ARRAY_SIZE(trials); i++)
        if ((ever_fits || trials[i].without & WITHOUT_JOBS) && fits(question, trials[i].without))
            return trials[i].obstacle;
    return GC_OBSTACLE_UNKNOWN;
}

/* A node's first offer. */
struct opening {
    const struct gc_usable_node *node;
    uint32_t start;
    struct gc_fit fit;
};

/* Backfill's plan comes before our own, since it knows what jobs of higher priority will take. */
static int compare_openings(const void *first, const void *second)
{
    const struct opening *a = first, *b = second;
    uint32_t weight_a = a->node->node->info->weight, weight_b = b->node->node->info->weight;
    int fit = gc_fit_compare(&a->fit, &b->fit);

    if (a->node->required != b->node->required)
        return b->node->required - a->node->required;
    if (a->node->planned != b->node->planned)
        return b->node->planned - a->node->planned;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (weight_a != weight_b)
        return weight_a < weight_b ? -1 : 1;
    return fit ? fit : (a->node > b->node) - (a->node < b->node);
}

static bool find_opening(struct opening *opening, const struct gc_node *state,
                         const struct gc_query *query, struct gc_offer *offer)
{
    const struct gc_window always = {.until = UINT32_MAX};
    struct gc_merit merit;

    if (!state || !gc_offer_later(query, state, &always, &opening->start, &merit, offer))
        return false;
    opening->fit = merit.fit;
    return true;
}

static void release_job(struct gc_node *state, uint32_t job)
{
    for (unsigned h = 0; h < state->holding_count; h++)
        if (state->holdings[h].job == job)
            gc_node_release(state, &state->holdings[h]);
}

static void wait_for(struct gc_awaited *awaited, struct gc_node *state, uint32_t job)
{
    const struct gc_allocation **next = awaited->in_the_way;

    if (job == GC_HIDDEN_JOB) {
        if (!awaited->hidden)
            release_job(state, job);
        awaited->hidden = true;
        return;
    }
    for (; *next; next++)
        if (*next == &awaited->node->allocations[job])
            return;
    *next = &awaited->node->allocations[job];
    release_job(state, job);
}

/* The chunk's holders are in the way, and then as many jobs as must give up CPUs or memory. */
static struct gc_awaited await(const struct gc_usable_node *node, const struct ways *ways)
{
    struct gc_awaited awaited = {
        .node = node->node,
        .in_the_way = xcalloc(node->node->allocation_count + 1, sizeof(void *)),
    };
    struct gc_node_copy copy;
    struct gc_node *state = state_of(&copy, node, ways, 0);
    const struct gc_holding *holding, *end = node->state.holdings + node->state.holding_count;
    struct opening opening;
    struct gc_offer offer;

    if (!find_opening(&opening, state, &ways->query, &offer))
        return awaited;
    for (holding = state->holdings; holding < end; holding++)
        if (holding->resource == GC_HOLDS_GPU && gc_set_has(&offer.granted, holding->index))
            wait_for(&awaited, state, holding->job);
    for (holding = state->holdings; holding < end && !gc_node_serves(&ways->query, state);
         holding++)
        wait_for(&awaited, state, holding->job);
    /* Hidden jobs all seem to end at once, so any chunk of theirs may be the first. */
    if (!awaited.hidden)
        awaited.gpus = offer.granted;
    return awaited;
}

static void clear_awaited(struct gc_forecast *forecast)
{
    while (forecast->awaited_count)
        xfree(forecast->awaited[--forecast->awaited_count].in_the_way);
    xfree(forecast->awaited);
}

/* Takes this way of placing the request if it has the nodes sooner than those before it. */
static void await_sooner(struct gc_forecast *forecast, const struct gc_usable *usable,
                         const struct ways *ways)
{
    struct opening *openings = xcalloc(usable->count + 1, sizeof(*openings));
    unsigned count = 0, required = 0, wanted;
    uint32_t ready_at = 0;

    for (size_t i = 0; i < usable->count; i++) {
        struct gc_node_copy copy;

        openings[count].node = &usable->nodes[i];
        required += usable->nodes[i].required;
        count += find_opening(&openings[count], state_of(&copy, &usable->nodes[i], ways, 0),
                              &ways->query, NULL);
    }
    qsort(openings, count, sizeof(*openings), compare_openings);
    wanted = MAX(gc_query_nodes(&ways->query), required);
    for (unsigned i = 0; i < MIN(wanted, count); i++)
        ready_at = MAX(ready_at, openings[i].start);
    if (count >= wanted && (!required || openings[required - 1].node->required) &&
        (!forecast->awaited || ready_at < forecast->ready_at)) {
        clear_awaited(forecast);
        forecast->ready_at = ready_at;
        forecast->share = ways->query.gpus;
        forecast->awaited = xcalloc(wanted, sizeof(*forecast->awaited));
        for (; forecast->awaited_count < wanted; forecast->awaited_count++)
            forecast->awaited[forecast->awaited_count] =
                await(openings[forecast->awaited_count].node, ways);
    }
    xfree(openings);
}

static void list_drained(struct gc_forecast *forecast, const struct question *question)
{
    unsigned jobs = fits(question, WITHOUT_DRAINS) ? 0 : WITHOUT_JOBS, count = 0;

    for (size_t i = 0; i < question->usable->count; i++) {
        const struct gc_usable_node *node = &question->usable->nodes[i];
        bool keeps_off = false;

        if (!node->node->drains.count)
            continue;
        for (struct ways ways = ways_of(question); !keeps_off && next_way(&ways, question);)
            keeps_off = serves(node, &ways, jobs | WITHOUT_DRAINS) && !serves(node, &ways, jobs);
        if (keeps_off)
            forecast->drained[count++] = node->node;
    }
}

static uint64_t largest_now(const struct question *asked)
{
    const struct gc_want *want = &asked->request->wants[0];
    struct question question = *asked;
    uint64_t count = gc_request_count(asked->request), most = 0;

    for (size_t i = 0; i < asked->usable->count; i++) {
        uint64_t free_gpus = asked->usable->nodes[i].state.free_gpus;

        most = want->per_node ? MAX(most, free_gpus) : most + free_gpus;
    }
    for (count = MIN(count - 1, most); count; count--) {
        struct gc_request smaller = *asked->request;

        question.request = &smaller;
        if (count % MAX(want->per_socket, 1) == 0 && gc_request_recount(&smaller, count) &&
            fits(&question, 0))
            break;
    }
    return count;
}

struct gc_forecast gc_forecast_make(const struct gc_usable *usable,
                                    const struct gc_request *request, bool shares_cores,
                                    uint32_t now)
{
    struct question question = {usable, request, GC_CPUS_SHARED, now};
    struct gc_forecast forecast = {.drained = xcalloc(usable->count + 1, sizeof(void *))};
    struct gc_split split;

    /* Where no node has the CPUs of an even part, Slurm spreads the job as it sees fit. */
    if (!shares_cores)
        question.cpu_rule =
            gc_chunks_serve(&usable->stock, request, &split) ? GC_CPUS_LIKELY : GC_CPUS_LEAST;
    if (gc_chunks_refuse(&usable->stock, request)) {
        forecast.obstacle = GC_OBSTACLE_LAYOUT;
        forecast.advice = gc_stock_advice(&usable->stock, request);
    } else {
        forecast.obstacle = find_obstacle(&question);
    }
    if (forecast.obstacle == GC_OBSTACLE_NONE) {
        forecast.largest_now = gc_request_count(request);
        return forecast;
    }
    for (struct ways ways = ways_of(&question); next_way(&ways, &question);)
        await_sooner(&forecast, usable, &ways);
    if (forecast.ready_at == GC_HIDDEN_END)
        forecast.ready_at = 0;
    if (forecast.obstacle == GC_OBSTACLE_DRAINED_GPU)
        list_drained(&forecast, &question);
    forecast.largest_now = largest_now(&question);
    return forecast;
}

bool gc_forecast_whole_nodes(struct gc_forecast *forecast, const struct gc_usable *usable)
{
    const struct gc_snapshot_node **drained = xcalloc(usable->count + 1, sizeof(void *));
    unsigned count = 0;

    for (size_t i = 0; i < usable->count; i++) {
        const struct gc_snapshot_node *node = usable->nodes[i].node;

        if (node->drains.count && node->available && !node->used_cpus && !usable->nodes[i].reserved)
            drained[count++] = node;
    }
    if (count)
        *forecast = (struct gc_forecast){.obstacle = GC_OBSTACLE_DRAINED_GPU, .drained = drained};
    else
        xfree(drained);
    return count;
}

void gc_forecast_clear(struct gc_forecast *forecast)
{
    clear_awaited(forecast);
    xfree(forecast->drained);
    xfree(forecast->advice);
}
