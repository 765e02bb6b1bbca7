/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/preview/impact.h"

#include "cli/client.h"
#include "common/replay/demand.h"

/* These two keep the models of the largest history to a few seconds. */
enum {
    MOST_REPLAYED = 100 * 1000,
    BACKFILL_EFFORT = 25 * 1000 * 1000,
};

/* What becomes of the jobs that ask for one thing. */
struct verdict {
    struct gc_replay_job asked; /* with no times */
    uint32_t cpus, memory;      /* what is kept of those */
    uint32_t on_node;           /* its GPUs with plain Slurm; 0 if it fits no nodes */
    bool refused, refused_if_rounding;
    uint32_t rounding_gpus, next_size_gpus; /* how many each would add */
};

enum {
    VERDICTS = 4093
};

/* Idle clusters, on which jobs are judged. Most jobs ask for what an earlier one did. */
struct judges {
    struct gc_replay_cluster plain, enforcing, rounding;
    struct verdict verdicts[VERDICTS];
};

/* A history may have CPUs and memory that slurm.conf lacks today, or that Slurm does not count. */
static struct gc_demand make_fit(const struct gc_replay_cluster *plain, struct gc_replay_job *job)
{
    if (!gc_demand_of(plain, job).nodes)
        job->memory = 0;
    if (!gc_demand_of(plain, job).nodes)
        job->cpus = 0;
    return gc_demand_of(plain, job);
}

static uint32_t added_gpus(const struct gc_replay_job *job, uint64_t granted)
{
    return (uint32_t)(granted - MIN(granted, job->gpus));
}

static struct verdict find_verdict(const struct judges *judges, struct gc_replay_job job)
{
    struct verdict verdict = {.asked = job};
    struct gc_demand plain = make_fit(&judges->plain, &job), enforced, rounded;
    uint64_t granted;

    if (!plain.nodes)
        return verdict;
    enforced = gc_demand_of(&judges->enforcing, &job);
    rounded = gc_demand_of(&judges->rounding, &job);
    granted = gc_demand_granted(&judges->rounding, &rounded);
    verdict.cpus = job.cpus;
    verdict.memory = job.memory;
    verdict.on_node = plain.gpus;
    verdict.refused = enforced.refused;
    verdict.refused_if_rounding = rounded.refused;
    if (enforced.refused)
        verdict.next_size_gpus = added_gpus(&job, (uint64_t)enforced.nodes * enforced.gpus);
    if (!rounded.refused && granted > (uint64_t)rounded.nodes * rounded.gpus)
        verdict.rounding_gpus = added_gpus(&job, granted);
    return verdict;
}

static const struct verdict *verdict_of(struct judges *judges, const struct gc_replay_job *job)
{
    const struct gc_replay_job asked = {0,         0,         0,           job->nodes,
                                        job->gpus, job->cpus, job->memory, job->target};
    uint32_t hash = (((job->memory * 31 + job->cpus) * 31 + job->gpus) * 31 + job->nodes) * 31;
    struct verdict *verdict = &judges->verdicts[(hash + job->target) % VERDICTS];

    if (memcmp(&verdict->asked, &asked, sizeof(asked)) != 0)
        *verdict = find_verdict(judges, asked);
    return verdict;
}

static void judge(struct gc_impact *impact, struct judges *judges, struct gc_past_job *past)
{
    const struct verdict *verdict = verdict_of(judges, &past->job);
    double hours = past->job.duration / 3600.0;

    impact->jobs += past->tasks;
    if (!verdict->on_node) {
        impact->unfit += past->tasks;
        past->started = false;
        return;
    }
    past->job.cpus = verdict->cpus;
    past->job.memory = verdict->memory;
    impact->gpu_hours += hours * past->job.gpus;
    impact->rounding_gpu_hours += hours * verdict->rounding_gpus;
    impact->next_size_gpu_hours += hours * verdict->next_size_gpus;
    if (verdict->refused_if_rounding)
        impact->refused_if_rounding += past->tasks;
    if (verdict->refused) {
        impact->refused += past->tasks;
        impact->by_user[past->user].jobs += past->tasks;
        impact->by_gpus[verdict->on_node].jobs += past->tasks;
    }
}

static int compare_refusals(const void *first, const void *second)
{
    const struct gc_refusals *a = first, *b = second;

    if (a->jobs != b->jobs)
        return a->jobs > b->jobs ? -1 : 1;
    return a->user ? strcmp(a->user, b->user) : (int)a->gpus - (int)b->gpus;
}

static int judge_all(struct gc_impact *impact, struct gc_past *past,
                     const struct gc_history histories[GC_PROPOSALS])
{
    struct judges *judges = xmalloc(sizeof(*judges));
    int rc = gc_replay_cluster_open(&judges->plain, &histories[GC_PROPOSE_ENFORCE], true);

    rc |= gc_replay_cluster_open(&judges->enforcing, &histories[GC_PROPOSE_ENFORCE], false);
    rc |= gc_replay_cluster_open(&judges->rounding, &histories[GC_PROPOSE_ROUNDING], false);
    impact->by_user = xcalloc(past->users.count + 1, sizeof(*impact->by_user));
    impact->by_gpus = xcalloc(GC_MAX_DEVICES + 1, sizeof(*impact->by_gpus));
    for (unsigned u = 0; u < past->users.count; u++)
        impact->by_user[u].user = past->users.texts[u];
    for (uint32_t gpus = 0; gpus <= GC_MAX_DEVICES; gpus++)
        impact->by_gpus[gpus].gpus = gpus;
    for (size_t i = 0; !rc && i < past->count; i++)
        judge(impact, judges, &past->jobs[i]);
    qsort(impact->by_user, past->users.count, sizeof(*impact->by_user), compare_refusals);
    qsort(impact->by_gpus, GC_MAX_DEVICES + 1, sizeof(*impact->by_gpus), compare_refusals);
    gc_replay_cluster_close(&judges->plain);
    gc_replay_cluster_close(&judges->enforcing);
    gc_replay_cluster_close(&judges->rounding);
    xfree(judges);
    return rc;
}

static int run_models(struct gc_impact *impact, const struct gc_past *past,
                      const struct gc_history histories[GC_PROPOSALS])
{
    struct gc_replay_job *room = xcalloc(MOST_REPLAYED, sizeof(*room));
    struct gc_replay_job *first = room + MOST_REPLAYED;
    int rc = 0;

    for (size_t i = past->count; i-- && first > room;)
        if (past->jobs[i].started)
            *--first = past->jobs[i].job;
    impact->replayed = (unsigned)(room + MOST_REPLAYED - first);
    for (int model = 0; !rc && model < GC_MODELS; model++) {
        struct gc_replay_options options = {model == GC_MODEL_PLAIN, GC_BACKFILL_EVERY,
                                            GC_BACKFILL_DEPTH, BACKFILL_EFFORT};
        struct gc_history history =
            histories[model == GC_MODEL_PREFER ? GC_PROPOSE_PREFER : GC_PROPOSE_ENFORCE];

        history.jobs = first;
        history.job_count = impact->replayed;
        rc = gc_replay(&history, &options, &impact->models[model]);
    }
    xfree(room);
    return rc;
}

int gc_impact_make(struct gc_impact *impact, struct gc_past *past,
                   const struct gc_proposed_nodes nodes[GC_PROPOSALS], struct gc_error *err)
{
    unsigned count = past->targets.count;
    struct gc_replay_target *targets = xcalloc(count + 1, sizeof(*targets));
    struct gc_history histories[GC_PROPOSALS];
    int rc;

    for (unsigned t = 0; t < count; t++) {
        const char *text = past->targets.texts[t];
        size_t length = strcspn(text, "|");

        targets[t].nodes = gc_proposed_nodes_in(nodes, text + length + 1);
        targets[t].type = length ? xstrndup(text, length) : NULL;
    }
    for (int p = 0; p < GC_PROPOSALS; p++)
        histories[p] = (struct gc_history){nodes[p].kinds,      nodes[p].nodes, targets, NULL,
                                           nodes[p].kind_count, nodes[p].count, count,   0};
    rc = judge_all(impact, past, histories) || run_models(impact, past, histories);
    for (unsigned t = 0; t < count; t++) {
        xfree_ptr((void *)targets[t].nodes);
        xfree_ptr((void *)targets[t].type);
    }
    xfree(targets);
    return rc ? gc_fail(err, "there is too little memory to replay the jobs") : 0;
}

struct running_job {
    const struct gc_proposed_nodes *nodes;
    struct gc_replayed verdict;
};

static void judge_node(const struct gc_allocation *allocation, const char *name, void *arg)
{
    struct running_job *running = arg;
    const struct gc_proposed_nodes *nodes = running->nodes;
    int number = gc_proposed_nodes_find(nodes, name);

    if (number >= 0)
        gc_replay_judge(nodes->kinds[nodes->nodes[number].kind].node->layout,
                        &allocation->held.whole, &running->verdict);
}

void gc_impact_add_running(struct gc_impact *impact, const struct gc_proposed_nodes *nodes)
{
    job_info_msg_t *jobs;

    if (!gc_client_controller_answers() ||
        slurm_load_jobs(0, &jobs, SHOW_ALL | SHOW_DETAIL | SHOW_LOCAL))
        return;
    impact->is_live = true;
    for (uint32_t i = 0; i < jobs->record_count; i++) {
        struct running_job running = {.nodes = nodes};

        gc_client_visit_nodes(&jobs->job_array[i], judge_node, &running);
        impact->running += running.verdict.judged;
        impact->running_unaligned += running.verdict.unaligned;
    }
    slurm_free_job_info_msg(jobs);
}

void gc_impact_clear(struct gc_impact *impact)
{
    for (int model = 0; model < GC_MODELS; model++)
        free(impact->models[model].jobs);
    xfree(impact->by_user);
    xfree(impact->by_gpus);
}
