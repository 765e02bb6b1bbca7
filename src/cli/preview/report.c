/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/preview/report.h"

#include "cli/emit.h"

enum {
    MOST_USERS_SHOWN = 20
};

static const char *const model_keys[GC_MODELS] = {"plain", "prefer", "enforce"};

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

static double aligned_percent(const struct gc_replay_result *model)
{
    return 100 - percent(model->unaligned, model->judged);
}

static bool skipped_backfill(const struct gc_impact *impact)
{
    bool skipped = false;

    for (int m = 0; m < GC_MODELS; m++)
        skipped |= impact->models[m].skipped_backfill;
    return skipped;
}

static void print_users(const struct gc_refusals *users)
{
    unsigned count = 0;

    printf("\n  %-16s %8s\n", "USER", "REFUSED");
    for (; users[count].jobs; count++) {
        char *name = xstrdup(users[count].user);

        if (count < MOST_USERS_SHOWN)
            printf("  %-16s %8" PRIu64 "\n", gc_emit_clean(name), users[count].jobs);
        xfree(name);
    }
    if (count > MOST_USERS_SHOWN)
        printf("  and %u more; --json lists them all\n", count - MOST_USERS_SHOWN);
}

static void print_refusals(const struct gc_impact *impact)
{
    printf("\nChunkMode=enforce would refuse %" PRIu64 " of them (%.1f%%).\n", impact->refused,
           percent((double)impact->refused, (double)impact->jobs));
    if (impact->refused) {
        printf("\n  %-16s %8s\n", "GPUS ON A NODE", "REFUSED");
        for (const struct gc_refusals *row = impact->by_gpus; row->jobs; row++)
            printf("  %-16u %8" PRIu64 "\n", row->gpus, row->jobs);
        print_users(impact->by_user);
        printf("\nIf they asked for the next size, that would add %.1f GPU-hours (%.1f%%).\n",
               impact->next_size_gpu_hours,
               percent(impact->next_size_gpu_hours, impact->gpu_hours));
    }
    if (impact->refused || impact->rounding_gpu_hours > 0)
        printf("With ChunkRound=up, %" PRIu64
               " would be refused, and rounding would add %.1f GPU-hours (%.1f%%).\n",
               impact->refused_if_rounding, impact->rounding_gpu_hours,
               percent(impact->rounding_gpu_hours, impact->gpu_hours));
}

static void print_models(const struct gc_impact *impact)
{
    printf("\nA model's figures for the latest %u jobs that ran, first come, first served with "
           "backfill:\n\n  %-8s %8s %14s %14s %22s\n",
           impact->replayed, "MODE", "ALIGNED", "MEAN WAIT", "95% WITHIN", "IDLE WHILE JOBS WAIT");
    for (int m = 0; m < GC_MODELS; m++) {
        const struct gc_replay_result *model = &impact->models[m];

        printf("  %-8s %7.1f%% %10.1f min %10.1f min %12.1f GPU-hours\n", model_keys[m],
               aligned_percent(model), model->mean_wait / 60, model->wait_95 / 60.0,
               model->idle_gpu_seconds / 3600);
    }
    puts("\nALIGNED is of the jobs with several chunked GPUs on a node.");
    if (impact->refused)
        puts("Under enforce, refused jobs run with the next size.");
    if (skipped_backfill(impact))
        puts("The queue was so long that the model ran backfill less often than Slurm would.");
}

void gc_impact_print(const struct gc_impact *impact, const struct gc_proposed_nodes *nodes)
{
    printf("GPU nodes: %u, of which %u would have chunks.\n", nodes->count, nodes->chunked);
    printf("GPU jobs read: %" PRIu64 ", which used %.1f GPU-hours.\n", impact->jobs,
           impact->gpu_hours);
    if (impact->unfit)
        printf("Left out: %" PRIu64 ", whose GPUs no nodes of their partition have today.\n",
               impact->unfit);
    if (impact->jobs)
        print_refusals(impact);
    if (impact->replayed)
        print_models(impact);
    if (impact->is_live)
        printf("\nRunning now: %u unaligned, of %u jobs with several chunked GPUs on a node.\n",
               impact->running_unaligned, impact->running);
    else
        puts("\nslurmctld does not answer, so running jobs were not counted.");
}

static void emit_amount(json_object *object, const char *key, double amount)
{
    char text[64];

    snprintf(text, sizeof(text), "%.2f", amount);
    json_object_object_add(object, key, json_object_new_double_s(amount, text));
}

static json_object *emit_object(json_object *object, const char *key)
{
    json_object *member = json_object_new_object();

    json_object_object_add(object, key, member);
    return member;
}

static void emit_refusals(json_object *list, const struct gc_refusals *row)
{
    for (; row->jobs; row++) {
        json_object *entry = gc_emit_entry(list);

        if (row->user)
            gc_emit_text(entry, "user", row->user);
        else
            gc_emit_number(entry, "gpus", row->gpus);
        gc_emit_number(entry, "jobs", (int64_t)row->jobs);
    }
}

static void emit_models(json_object *all, const struct gc_impact *impact)
{
    gc_emit_number(all, "jobs", impact->replayed);
    gc_emit_flag(all, "skipped_backfill", skipped_backfill(impact));
    for (int m = 0; m < GC_MODELS; m++) {
        const struct gc_replay_result *model = &impact->models[m];
        json_object *entry = emit_object(all, model_keys[m]);

        emit_amount(entry, "aligned_percent", aligned_percent(model));
        emit_amount(entry, "mean_wait_seconds", model->mean_wait);
        gc_emit_number(entry, "p95_wait_seconds", model->wait_95);
        emit_amount(entry, "idle_gpu_hours", model->idle_gpu_seconds / 3600);
    }
}

void gc_impact_print_json(const struct gc_impact *impact, const struct gc_proposed_nodes *nodes)
{
    json_object *all = json_object_new_object();

    gc_emit_number(all, "nodes", nodes->count);
    gc_emit_number(all, "chunked_nodes", nodes->chunked);
    gc_emit_number(all, "jobs", (int64_t)impact->jobs);
    gc_emit_number(all, "left_out", (int64_t)impact->unfit);
    gc_emit_number(all, "refused", (int64_t)impact->refused);
    emit_refusals(gc_emit_list(all, "refused_by_gpus"), impact->by_gpus);
    emit_refusals(gc_emit_list(all, "refused_by_user"), impact->by_user);
    gc_emit_number(all, "refused_with_rounding", (int64_t)impact->refused_if_rounding);
    emit_amount(all, "gpu_hours", impact->gpu_hours);
    emit_amount(all, "rounding_gpu_hours", impact->rounding_gpu_hours);
    emit_amount(all, "next_size_gpu_hours", impact->next_size_gpu_hours);
    emit_models(emit_object(all, "model"), impact);
    gc_emit_number(all, "running", impact->is_live ? (int64_t)impact->running : -1);
    gc_emit_number(all, "running_unaligned",
                   impact->is_live ? (int64_t)impact->running_unaligned : -1);
    gc_emit_print(all);
}
