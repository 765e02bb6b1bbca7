/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/pending.h"

#include "cli/asked.h"
#include "cli/describe.h"
#include "cli/forecast.h"
#include "slurm/indexes.h"

#define WAY_ROW "    %-16s %-12s %-14s "

struct cause {
    const char *name; /* in JSON */
    const char *text;
};

static const struct cause obstacles[GC_OBSTACLES] = {
    [GC_OBSTACLE_NONE] = {"other", "GPUs that it could use are free. If it does not start soon, "
                                   "something else holds it back, such as the network's topology "
                                   "or the cores beside those GPUs."},
    [GC_OBSTACLE_CPUS] = {"cpus", "GPUs that it could use are free, but their node has too few "
                                  "idle CPUs."},
    [GC_OBSTACLE_MEMORY] = {"memory", "GPUs that it could use are free, but their node has too "
                                      "little free memory."},
    [GC_OBSTACLE_SCATTERED] = {"fragmented", "Enough GPUs are free, but not side by side: it needs "
                                             "a whole chunk."},
    [GC_OBSTACLE_BUSY] = {"busy", "Running jobs hold the GPUs that it needs."},
    [GC_OBSTACLE_DRAINED_GPU] = {"drained", "A chunk or node that it could use has a drained GPU."},
    [GC_OBSTACLE_RESERVED] = {"reserved", "Nodes that it needs are reserved for others, now or "
                                          "before its time limit would be over."},
    [GC_OBSTACLE_NODES_DOWN] = {"nodes_down", "Nodes that it needs are down or drained."},
    [GC_OBSTACLE_UNKNOWN] = {"other", "No chunk was found that it waits for; see Slurm's reason."},
    [GC_OBSTACLE_LAYOUT] = {"layout", "The chunks of its nodes have changed since it was "
                                      "submitted, and none can serve it now. Cancel it, and submit "
                                      "it with another count."},
};

struct answer {
    struct cause cause;
    bool has_forecast, counts_per_node;
    struct gc_forecast forecast;
    struct gc_snapshot snapshot; /* which the forecast points into */
};

static const char *reason_of(const slurm_job_info_t *job)
{
    return job->state_desc ? job->state_desc : gc_compat_reason_string(job->state_reason);
}

/* For a job that Slurm is not trying to place. */
static struct cause cause_in_slurm(const slurm_job_info_t *job)
{
    const char *reason = gc_compat_reason_string(job->state_reason);

    switch (job->state_reason) {
    case FAIL_BAD_CONSTRAINTS:
        return (struct cause){"bad_constraints",
                              "It was held when no node could serve it, as after a change of "
                              "chunks or nodes. The present chunks do not refuse it, so try "
                              "'scontrol release'."};
    case WAIT_HELD:
    case WAIT_HELD_USER:
        return (struct cause){"held", "It is held until 'scontrol release' is run for it."};
    case WAIT_DEPENDENCY:
        return (struct cause){"dependency", "It waits for the jobs that it depends on."};
    case WAIT_TIME:
        return (struct cause){"begin_time", "Its begin time has not come."};
    default:
        if (strstr(reason, "Limit") || strstr(reason, "Max") || strstr(reason, "Grp"))
            return (struct cause){"limit", "A limit holds it back, not a lack of chunks."};
        return (struct cause){"other", "Slurm's reason tells why it waits; chunks are not the "
                                       "cause."};
    }
}

static bool is_better(const struct gc_forecast *a, const struct gc_forecast *b)
{
    if (a->obstacle != b->obstacle)
        return a->obstacle < b->obstacle;
    return a->ready_at && (!b->ready_at || a->ready_at < b->ready_at);
}

static void keep_better(struct answer *answer, struct gc_forecast forecast)
{
    uint64_t largest = MAX(forecast.largest_now, answer->forecast.largest_now);

    if (answer->has_forecast && !is_better(&forecast, &answer->forecast)) {
        gc_forecast_clear(&forecast);
    } else {
        gc_forecast_clear(&answer->forecast);
        answer->forecast = forecast;
    }
    answer->has_forecast = true;
    answer->forecast.largest_now = largest;
}

/* Where chunks are only preferred, Slurm may spread a total in ways that we cannot foresee. */
static bool chunks_have_say(const struct gc_stock *stock, const struct gc_request *request)
{
    for (unsigned i = 0; i < stock->count; i++) {
        const struct gc_layout *layout = stock->supplies[i].node->layout;

        if (gc_request_has_total(request) ? gc_request_meets_mode(request, layout, false)
                                          : gc_request_meets_chunks(request, layout))
            return true;
    }
    return false;
}

/* Partitions in which chunks have no say give no forecast. */
static void forecast_partitions(struct answer *answer, const struct gc_snapshot *snapshot,
                                const slurm_job_info_t *job, const struct gc_request *request)
{
    const partition_info_t *partition = NULL;
    struct gc_node_kinds kinds;

    gc_node_kinds_as_shown(&kinds, snapshot);
    while (gc_next_partition(&partition, snapshot->partitions, job)) {
        struct gc_eligible eligible = gc_eligible_find(job, partition, snapshot->loaded);
        bool shares_cores = (partition->max_share & ~SHARED_FORCE) > 1 &&
                            (partition->max_share & SHARED_FORCE || job->shared == JOB_SHARED_OK);
        struct gc_forecast forecast;
        struct gc_usable usable;

        gc_usable_find(&usable, snapshot, &kinds, job, request, &eligible);
        if (eligible.whole_nodes && gc_forecast_whole_nodes(&forecast, &usable))
            keep_better(answer, forecast);
        else if (!eligible.whole_nodes && chunks_have_say(&usable.stock, request))
            keep_better(answer,
                        gc_forecast_make(&usable, request, shares_cores, (uint32_t)snapshot->now));
        gc_usable_clear(&usable);
        FREE_NULL_BITMAP(eligible.nodes);
    }
    gc_node_kinds_clear(&kinds);
}

static struct cause cause_of(const struct answer *answer, const slurm_job_info_t *job)
{
    enum gc_obstacle obstacle = answer->forecast.obstacle;

    if (obstacle == GC_OBSTACLE_LAYOUT)
        return obstacles[obstacle];
    if (!gc_job_waits_for_nodes(job))
        return cause_in_slurm(job);
    if (!answer->has_forecast)
        return (struct cause){"no_chunks",
                              "It waits as in plain Slurm: it takes whole nodes, or no "
                              "GPU on which chunks are enforced."};
    if (obstacle == GC_OBSTACLE_NONE && job->state_reason == WAIT_PRIORITY)
        return (struct cause){"priority", "GPUs that it could use are free, but jobs of higher "
                                          "priority go first."};
    return obstacles[obstacle];
}

static int find_answer(struct answer *answer, const slurm_job_info_t *job, struct gc_error *err)
{
    struct gc_snapshot *snapshot = &answer->snapshot;
    struct gc_asked asked;
    bool failed = false, is_private;

    if (gc_asked_read(&asked, job) && asked.request.want_count &&
        (gc_job_waits_for_nodes(job) || job->state_reason == FAIL_BAD_CONSTRAINTS)) {
        failed = gc_snapshot_take(snapshot, (struct gc_selection){0}, err) ||
                 gc_snapshot_add_partitions(snapshot, err) || gc_snapshot_add_jobs(snapshot, err);
        if (!failed)
            forecast_partitions(answer, snapshot, job, &asked.request);
    }
    is_private = failed && errno == ESLURM_ACCESS_DENIED;
    answer->counts_per_node = asked.request.wants[0].per_node;
    answer->cause = cause_of(answer, job);
    if (is_private)
        answer->cause = (struct cause){"private", "PrivateData hides the nodes or partitions from "
                                                  "you, so only Slurm's reason can be given."};
    /* Free chunks mean nothing to a job that Slurm would not start on them. */
    answer->has_forecast &=
        gc_job_waits_for_nodes(job) || answer->forecast.obstacle == GC_OBSTACLE_LAYOUT;
    gc_asked_clear(&asked);
    return failed && !is_private ? -1 : 0;
}

static struct gc_set gpus_of(const struct gc_allocation *allocation)
{
    struct gc_set gpus = allocation->held.whole;

    gc_set_merge(&gpus, &allocation->held.shared);
    return gpus;
}

static void print_awaited(const struct gc_awaited *awaited)
{
    char *chunk = gc_indexes_format(&awaited->gpus);

    printf("  %s", awaited->node->info->name);
    if (gc_set_count(&awaited->gpus))
        printf(", GPUs %s", chunk);
    puts(awaited->hidden || *awaited->in_the_way ? ", behind:" : ": free now");
    if (*awaited->in_the_way)
        printf(WAY_ROW "ENDS BY\n", "JOB", "USER", "GPUS");
    for (const struct gc_allocation **next = awaited->in_the_way; *next; next++) {
        struct gc_job_words words = gc_describe_job((*next)->job);
        struct gc_set held = gpus_of(*next);
        char *gpus = gc_indexes_format(&held);

        printf(WAY_ROW "%s\n", words.id, words.user, gc_set_count(&held) ? gpus : "-", words.end);
        xfree(gpus);
    }
    if (awaited->hidden)
        puts("    jobs that you may not see");
    xfree(chunk);
}

static void print_forecast(const struct answer *answer, const slurm_job_info_t *job)
{
    const struct gc_forecast *forecast = &answer->forecast;

    if (forecast->advice)
        gc_describe_paragraph(forecast->advice);
    for (const struct gc_snapshot_node **node = forecast->drained; *node; node++)
        gc_describe_drains(*node, NULL);
    if (forecast->awaited_count)
        printf("It waits for %" PRIu64 " GPU%s on %s:\n", forecast->share,
               forecast->share > 1 ? "s" : "",
               forecast->awaited_count > 1 ? "each of" : "this node");
    for (unsigned i = 0; i < forecast->awaited_count; i++)
        print_awaited(&forecast->awaited[i]);
    if (forecast->awaited_count && job->state_reason == WAIT_PRIORITY)
        puts("Jobs of higher priority go first, and may take those.");
    if (forecast->obstacle == GC_OBSTACLE_NONE)
        return;
    if (forecast->largest_now)
        printf("The largest count that would start now is %" PRIu64 "%s.\n", forecast->largest_now,
               answer->counts_per_node ? " on each node" : " in all");
    else
        puts("No smaller count would start now.");
}

static void print_answer(const struct answer *answer, const slurm_job_info_t *job)
{
    char *reason = gc_emit_clean(xstrdup(reason_of(job))), start[GC_TIME_TEXT];

    printf(" (%s).\n", reason);
    gc_describe_paragraph(answer->cause.text);
    if (answer->has_forecast)
        print_forecast(answer, job);
    if (job->start_time)
        printf("Slurm expects to start it at %s.\n", gc_describe_time(start, job->start_time));
    else if (gc_job_waits_for_nodes(job))
        puts("Slurm has no estimate of its start yet.");
    xfree(reason);
}

static void fill_awaited(json_object *object, const struct gc_awaited *awaited)
{
    json_object *jobs;

    gc_emit_text(object, "name", awaited->node->info->name);
    gc_emit_set(object, "gpus", &awaited->gpus);
    gc_emit_flag(object, "hidden_jobs", awaited->hidden);
    jobs = gc_emit_list(object, "in_the_way");
    for (const struct gc_allocation **next = awaited->in_the_way; *next; next++) {
        json_object *entry = gc_emit_entry(jobs);
        struct gc_set held = gpus_of(*next);

        gc_describe_job_json(entry, (*next)->job);
        gc_emit_set(entry, "gpus", &held);
    }
}

static void fill_answer(json_object *object, const struct answer *answer,
                        const slurm_job_info_t *job)
{
    const struct gc_forecast *forecast = answer->has_forecast ? &answer->forecast : NULL;
    json_object *nodes, *drained;

    gc_emit_text(object, "reason", reason_of(job));
    gc_emit_text(object, "cause", answer->cause.name);
    gc_emit_text(object, "explanation", answer->cause.text);
    gc_emit_text(object, "advice", forecast ? forecast->advice : NULL);
    gc_emit_time(object, "expected_start", job->start_time);
    gc_emit_time(object, "ready_by", forecast ? forecast->ready_at : 0);
    gc_emit_number(object, "largest_count_now", forecast ? (int64_t)forecast->largest_now : -1);
    nodes = gc_emit_list(object, "waits_for");
    drained = gc_emit_list(object, "drained");
    if (!forecast)
        return;
    for (unsigned i = 0; i < forecast->awaited_count; i++)
        fill_awaited(gc_emit_entry(nodes), &forecast->awaited[i]);
    for (const struct gc_snapshot_node **node = forecast->drained; *node; node++)
        gc_describe_drains_json(drained, *node, NULL);
}

int gc_pending_explain(json_object *json, const slurm_job_info_t *job, struct gc_error *err)
{
    struct answer answer = {0};
    int rc = find_answer(&answer, job, err);

    if (!rc && json)
        fill_answer(json, &answer, job);
    else if (!rc)
        print_answer(&answer, job);
    gc_forecast_clear(&answer.forecast);
    gc_snapshot_clear(&answer.snapshot);
    return rc;
}
