/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/replay/replay.h"

#include <stdlib.h>
#include <sys/param.h>

#include "common/replay/select.h"

#define NONE UINT32_MAX

enum {
    MAIN_DEPTH = 100, /* default_queue_depth */
    MAX_MISSES = 32,
};

/* When a job leaves one of its nodes. */
struct departure {
    uint32_t time, job, node;
};

struct replay {
    const struct gc_history *history;
    const struct gc_replay_options *options;
    struct gc_replay_result *result;
    struct gc_selector *selector;
    struct gc_demand *demands;

    uint32_t *next; /* the queue, as a list from `first` */
    uint32_t first, *last;
    uint32_t submitted, started;
    uint64_t backfill_visits;
    uint32_t backfill_at; /* NONE if it would find what it found last time */

    struct departure *departures; /* a heap */
    unsigned departure_count;
};

static void push_departure(struct replay *replay, struct departure departure)
{
    struct departure *heap = replay->departures;
    unsigned at = replay->departure_count++;

    for (; at && heap[(at - 1) / 2].time > departure.time; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = departure;
}

static struct departure pop_departure(struct replay *replay)
{
    struct departure *heap = replay->departures, first = heap[0];
    unsigned count = --replay->departure_count, at = 0;

    for (unsigned child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1].time < heap[child].time;
        if (heap[child].time >= heap[count].time)
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return first;
}

void gc_replay_judge(const struct gc_layout *layout, const struct gc_set *gpus,
                     struct gc_replayed *job)
{
    unsigned all = gc_set_count(gpus);

    for (unsigned d = 0; all > 1 && layout && d < layout->count; d++) {
        const struct gc_tree *tree = layout->domains[d].tree;
        struct gc_set positions = {0};
        unsigned count, span;

        gc_domain_positions(&layout->domains[d], gpus, &positions);
        count = gc_set_count(&positions);
        if (count < 2)
            continue;
        span = gc_tree_span(tree, count);
        job->judged = true;
        job->unaligned |= gc_set_next(&positions, (gc_set_next(&positions, 0) / span + 1) * span) <
                          GC_MAX_DEVICES;
    }
}

/* Starts the job that `link` points to on the chosen nodes, and takes it out of the queue. */
static void start(struct replay *replay, uint32_t *link)
{
    const struct gc_history *history = replay->history;
    struct gc_selector *selector = replay->selector;
    uint32_t id = *link, now = selector->now;
    const struct gc_demand *demand = &replay->demands[id];
    struct gc_replayed *job = &replay->result->jobs[id];
    struct gc_share share = {id, gc_time_add(now, demand->seconds), .memory = demand->memory};

    *job = (struct gc_replayed){now - history->jobs[id].submit, selector->chosen[0], .ran = true,
                                .refused = demand->refused, .whole = true};
    for (unsigned i = 0; i < demand->nodes; i++) {
        unsigned number = selector->chosen[i];
        const struct gc_node *idle = history->kinds[history->nodes[number].kind].node;
        bool remote;

        gc_select_share(selector, number, &share);
        selector->failed |= gc_replay_cluster_take(&selector->cluster, number, &share, &remote) < 0;
        job->remote |= remote;
        job->whole &= demand->gpus == idle->gpu_count;
        gc_replay_judge(idle->layout, &share.gpus, job);
        push_departure(
            replay, (struct departure){gc_time_add(now, history->jobs[id].duration), id, number});
    }
    replay->started++;
    *link = replay->next[id];
    if (*link == NONE)
        replay->last = link;
}

static void run_main_scheduler(struct replay *replay)
{
    struct gc_selector *selector = replay->selector;
    uint32_t *link = &replay->first;

    for (unsigned passed = 0; *link != NONE && passed < MAIN_DEPTH;) {
        if (gc_select_now(selector, &replay->demands[*link])) {
            start(replay, link);
            continue;
        }
        gc_select_close_partition(selector, &replay->demands[*link]);
        if (!gc_select_has_room(selector))
            break;
        link = &replay->next[*link];
        passed++;
    }
    gc_select_reset(selector);
}

/* Jobs that could not start in this cycle of backfill, in which room only gets less. */
struct misses {
    const struct gc_demand *demands[MAX_MISSES];
    unsigned count;
};

static bool asks_no_less(const struct gc_demand *a, const struct gc_demand *b)
{
    return a->gpus == b->gpus && a->seconds >= b->seconds && a->target == b->target &&
           a->nodes >= b->nodes && a->cpus >= b->cpus && a->memory >= b->memory;
}

static bool can_start(struct replay *replay, struct misses *misses, uint32_t job)
{
    const struct gc_demand *demand = &replay->demands[job];

    for (unsigned i = 0; i < MIN(misses->count, MAX_MISSES); i++)
        if (asks_no_less(demand, misses->demands[i]))
            return false;
    if (gc_select_now(replay->selector, demand))
        return true;
    misses->demands[misses->count++ % MAX_MISSES] = demand;
    return false;
}

/* Promises take most of the time, so they are made only when a later job would otherwise start. */
static void run_backfill(struct replay *replay)
{
    struct gc_selector *selector = replay->selector;
    uint32_t *link = &replay->first, *unpromised = link;
    struct misses misses = {0};

    for (unsigned left = replay->options->backfill_depth;
         left && *link != NONE && selector->cluster.free_gpus; left--) {
        bool starts = can_start(replay, &misses, *link);

        while (starts && unpromised != link) {
            gc_select_promise(selector, &replay->demands[*unpromised]);
            unpromised = &replay->next[*unpromised];
            starts = can_start(replay, &misses, *link);
        }
        if (starts)
            start(replay, link);
        else
            link = &replay->next[*link];
    }
    gc_select_reset(selector);
}

/* A quarter of the effort is there from the start, and the rest comes as jobs start. */
static void backfill_within_effort(struct replay *replay)
{
    double effort = (double)replay->options->backfill_effort;
    double progress = (double)replay->started / replay->history->job_count;
    uint64_t before = replay->selector->visits;

    if (effort > 0 && (double)replay->backfill_visits > effort * (1 + 3 * progress) / 4) {
        replay->result->skipped_backfill = true;
        return;
    }
    run_backfill(replay);
    replay->backfill_visits += replay->selector->visits - before;
}

static void submit(struct replay *replay)
{
    uint32_t id = replay->submitted++;

    replay->demands[id] = gc_demand_of(&replay->selector->cluster, &replay->history->jobs[id]);
    if (!replay->demands[id].nodes)
        return;
    *replay->last = id;
    replay->last = &replay->next[id];
    *replay->last = NONE;
}

static uint32_t next_submit(const struct replay *replay)
{
    if (replay->submitted == replay->history->job_count)
        return NONE;
    return gc_time_add(replay->history->jobs[replay->submitted].submit, 0);
}

static uint32_t next_departure(const struct replay *replay)
{
    return replay->departure_count ? replay->departures[0].time : NONE;
}

/* Moves on to the next moment at which something happens, or returns false. */
static bool step(struct replay *replay)
{
    struct gc_selector *selector = replay->selector;
    uint32_t change = MIN(next_submit(replay), next_departure(replay));
    uint32_t now = MIN(change, replay->backfill_at), every = replay->options->backfill_every;

    if (now == NONE)
        return false;
    if (replay->first != NONE)
        replay->result->idle_gpu_seconds +=
            (double)selector->cluster.free_gpus * (now - selector->now);
    selector->now = now;
    if (now < change) {
        replay->backfill_at = NONE;
        backfill_within_effort(replay);
        return true;
    }
    while (next_departure(replay) == now) {
        struct departure gone = pop_departure(replay);

        selector->failed |= gc_replay_cluster_release(&selector->cluster, gone.node, gone.job) < 0;
    }
    while (next_submit(replay) == now)
        submit(replay);
    run_main_scheduler(replay);
    replay->backfill_at =
        replay->first == NONE ? NONE : gc_time_add(now, (every - now % every) % every);
    return true;
}

/* The least wait that `rank` of the jobs stay within, found bit by bit so as to need no memory. */
static uint32_t wait_of_rank(const struct gc_replayed *jobs, unsigned count, unsigned rank)
{
    uint32_t wait = 0, longest = 0;

    for (unsigned i = 0; i < count; i++)
        longest = MAX(longest, jobs[i].wait);
    for (uint32_t bit = UINT32_C(1) << 31; bit; bit >>= 1) {
        unsigned below = 0;

        if (bit > longest)
            continue;
        for (unsigned i = 0; i < count; i++)
            below += jobs[i].ran && jobs[i].wait < (wait | bit);
        if (below < rank)
            wait |= bit;
    }
    return wait;
}

static void sum_up(struct gc_replay_result *result, unsigned count)
{
    unsigned whole = 0;

    for (const struct gc_replayed *job = result->jobs; job < result->jobs + count; job++) {
        result->ran += job->ran;
        result->judged += job->judged;
        result->unaligned += job->unaligned;
        result->remote += job->remote;
        result->mean_wait += job->wait;
        whole += job->whole;
        if (job->whole)
            result->whole_node_wait += job->wait;
    }
    result->mean_wait /= MAX(result->ran, 1);
    result->whole_node_wait /= MAX(whole, 1);
    result->wait_95 = wait_of_rank(result->jobs, count, result->ran - result->ran / 20);
}

int gc_replay(const struct gc_history *history, const struct gc_replay_options *options,
              struct gc_replay_result *result)
{
    size_t jobs = (size_t)history->job_count + 1;
    struct replay replay = {history, options, result, .first = NONE, .backfill_at = NONE};
    int rc = -1;

    *result = (struct gc_replay_result){.jobs = calloc(jobs, sizeof(*result->jobs))};
    replay.last = &replay.first;
    replay.selector = gc_selector_create(history, options->plain);
    replay.demands = calloc(jobs, sizeof(*replay.demands));
    replay.next = calloc(jobs, sizeof(*replay.next));
    if (replay.selector)
        replay.departures =
            calloc(replay.selector->cluster.free_gpus + 1, sizeof(struct departure));
    if (result->jobs && replay.departures && replay.demands && replay.next) {
        while (!replay.selector->failed && step(&replay))
            continue;
        sum_up(result, history->job_count);
        rc = -replay.selector->failed;
    }
    gc_selector_destroy(replay.selector);
    free(replay.demands);
    free(replay.next);
    free(replay.departures);
    if (rc) {
        free(result->jobs);
        result->jobs = NULL;
    }
    return rc;
}
