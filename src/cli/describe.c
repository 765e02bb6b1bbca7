/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/describe.h"

const char *gc_describe_time(char text[static GC_TIME_TEXT], time_t time)
{
    slurm_make_time_str(&time, text, GC_TIME_TEXT);
    return text;
}

/* Slurm gives a job with no limit one of a year, and a suspended one an end that moves. */
static time_t end_of(const slurm_job_info_t *job)
{
    return IS_JOB_RUNNING(job) && job->time_limit < YEAR_MINUTES ? job->end_time : 0;
}

struct gc_job_words gc_describe_job(const slurm_job_info_t *job)
{
    struct gc_job_words words = {.user = uid_to_string_cached(job->user_id),
                                 .has_end = end_of(job)};

    if (job->array_task_str)
        snprintf(words.id, sizeof(words.id), "%u_[%.100s]", job->array_job_id, job->array_task_str);
    else if (job->array_task_id != NO_VAL)
        snprintf(words.id, sizeof(words.id), "%u_%u", job->array_job_id, job->array_task_id);
    else if (job->het_job_id)
        snprintf(words.id, sizeof(words.id), "%u+%u", job->het_job_id, job->het_job_offset);
    else
        snprintf(words.id, sizeof(words.id), "%u", gc_compat_job_id(job));
    if (words.has_end)
        gc_describe_time(words.end, end_of(job));
    else
        snprintf(words.end, sizeof(words.end), IS_JOB_SUSPENDED(job) ? "suspended" : "no limit");
    return words;
}

void gc_describe_job_json(json_object *object, const slurm_job_info_t *job)
{
    struct gc_job_words words = gc_describe_job(job);

    gc_emit_number(object, "id", gc_compat_job_id(job));
    gc_emit_text(object, "label", words.id);
    gc_emit_text(object, "user", words.user);
    gc_emit_time(object, "end", end_of(job));
}

void gc_describe_drains(const struct gc_snapshot_node *node, const struct gc_set *among)
{
    for (unsigned i = 0; i < node->drains.count; i++) {
        struct gc_drain drain = node->drains.gpu[i];
        char since[GC_TIME_TEXT], *line;

        if (among && !gc_set_has(among, drain.index))
            continue;
        line =
            xstrdup_printf("  GPU %u of %s is drained since %s: %s", drain.index, node->info->name,
                           gc_describe_time(since, drain.since), gc_emit_clean(drain.reason));
        gc_describe_paragraph(line);
        xfree(line);
    }
}

void gc_describe_drains_json(json_object *list, const struct gc_snapshot_node *node,
                             const struct gc_set *among)
{
    for (unsigned i = 0; i < node->drains.count; i++) {
        const struct gc_drain *drain = &node->drains.gpu[i];
        json_object *entry;

        if (among && !gc_set_has(among, drain->index))
            continue;
        entry = gc_emit_entry(list);
        gc_emit_text(entry, "node", node->info->name);
        gc_emit_number(entry, "gpu", drain->index);
        gc_emit_text(entry, "reason", drain->reason);
        gc_emit_time(entry, "since", drain->since);
    }
}

void gc_describe_paragraph(const char *text)
{
    int indent = (int)strspn(text, " ");

    for (text += indent; *text; text += strspn(text, " ")) {
        size_t length = strlen(text), room = GC_TEXT_WIDTH - (size_t)indent;
        const char *blank = length > room ? memrchr(text, ' ', room + 1) : NULL;

        if (length > room)
            length = blank ? (size_t)(blank - text) : strcspn(text, " ");
        printf("%*s%.*s\n", indent, "", (int)length, text);
        text += length;
    }
}
