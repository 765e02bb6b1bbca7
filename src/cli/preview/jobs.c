/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/preview/jobs.h"

#include <ctype.h>
#include <search.h>

#include "slurm/compat.h"

enum {
    MOST_ARRAY_TASKS = 4000001, /* the highest MaxArraySize */
};

struct name {
    const char *text;
    unsigned number;
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct name *)a)->text, ((const struct name *)b)->text);
}

/* Makes room for one more than `count`, by doubling. */
static void *grow(void *array, size_t count, size_t size)
{
    if (!(count & (count + 1)))
        xrecalloc(array, 2 * count + 2, size);
    return array;
}

static unsigned number_of(struct gc_names *names, const char *text)
{
    struct name **found = tfind(&(struct name){.text = text}, &names->tree, compare_names), *name;

    if (found)
        return (*found)->number;
    names->texts = (char **)grow((void *)names->texts, names->count, sizeof(char *));
    names->texts[names->count] = xstrdup(text);
    name = xmalloc(sizeof(*name));
    *name = (struct name){names->texts[names->count], names->count};
    tsearch(name, &names->tree, compare_names);
    return names->count++;
}

static void names_clear(struct gc_names *names)
{
    tdestroy(names->tree, xfree_ptr);
    while (names->count)
        xfree(names->texts[--names->count]);
    xfree(names->texts);
}

struct tres {
    uint32_t gpus, cpus, memory, nodes;
    uint32_t typed_gpus; /* of the Type that has the most */
    unsigned types;
    const char *type;
    int type_length;
};

/* A count such as "12" or "1.50G", in `unit`s if it has a suffix. It ends at a comma. */
static bool read_count(const char *text, double unit, uint32_t *count)
{
    static const char suffixes[] = "KMGTP";
    char *end;
    double value = strtod(text, &end);
    const char *suffix = *end ? strchr(suffixes, *end) : NULL;

    if (suffix) {
        value *= (double)(UINT64_C(1024) << 10 * (suffix - suffixes)) / unit;
        end++;
    }
    if (!isdigit((unsigned char)*text) || (*end && *end != ','))
        return false;
    *count = (uint32_t)MIN(value, UINT32_MAX);
    return true;
}

static bool starts(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

static bool read_typed(struct tres *tres, const char *type, const char *value)
{
    uint32_t count = 0;
    bool is_count = read_count(value, 1, &count);

    tres->types += count > 0;
    if (count > tres->typed_gpus) {
        tres->typed_gpus = count;
        tres->type = type;
        tres->type_length = (int)(value - 1 - type);
    }
    return is_count;
}

static int read_tres(struct tres *tres, const char *text, struct gc_error *err)
{
    *tres = (struct tres){.type = ""};
    for (const char *entry = text; entry && *entry; entry += *entry == ',') {
        const char *value = entry + strcspn(entry, "=,");
        bool is_read = true;

        if (*value++ != '=')
            is_read = false;
        else if (starts(entry, "cpu="))
            is_read = read_count(value, 1, &tres->cpus);
        else if (starts(entry, "mem="))
            is_read = read_count(value, 1024 * 1024, &tres->memory);
        else if (starts(entry, "node="))
            is_read = read_count(value, 1, &tres->nodes);
        else if (starts(entry, "gres/gpu="))
            is_read = read_count(value, 1, &tres->gpus);
        else if (starts(entry, "gres/gpu:"))
            is_read = read_typed(tres, entry + strlen("gres/gpu:"), value);
        if (!is_read)
            return gc_fail(err, "'%.200s' is not a list of TRES such as cpu=4,gres/gpu=2", text);
        entry += strcspn(entry, ",");
    }
    /* Each Type gets a chunk of its own, so their sum would say nothing. */
    if (!tres->gpus || tres->types > 1)
        tres->gpus = tres->typed_gpus;
    return 0;
}

static uint32_t count_tasks(const char *list)
{
    uint64_t count = 0;

    list += *list == '[';
    for (char *end; isdigit((unsigned char)*list); list = end + (*end == ',')) {
        uint64_t first = strtoul(list, &end, 10);
        uint64_t last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        uint64_t step = *end == ':' ? strtoul(end + 1, &end, 10) : 1;

        count += last > first ? MIN((last - first) / MAX(step, 1), MOST_ARRAY_TASKS) + 1 : 1;
    }
    return (uint32_t)MIN(MAX(count, 1), MOST_ARRAY_TASKS);
}

static uint32_t target_of(struct gc_past *past, const struct tres *tres, const char *partitions)
{
    char text[1024];

    snprintf(text, sizeof(text), "%.*s|%s", MIN(tres->type_length, GC_MAX_TYPE_LENGTH), tres->type,
             partitions ? partitions : "");
    return number_of(&past->targets, text);
}

static void set_times(struct gc_past_job *job, const struct gc_accounted *from)
{
    job->job.submit = from->start ? MIN(MAX(from->submit, from->eligible), from->start)
                                  : MAX(from->submit, from->eligible);
    job->job.limit = from->limit;
    if (from->elapsed)
        job->job.duration = from->elapsed;
    else if (from->start && from->end)
        job->job.duration = from->end - MIN(from->start, from->end);
    else
        job->running_since = from->start;
}

int gc_past_add(struct gc_past *past, const struct gc_accounted *job, struct gc_error *err)
{
    struct tres allocated, requested;
    const struct tres *tres = &allocated;
    struct gc_past_job *added;

    past->latest = MAX(MAX(past->latest, job->submit), MAX(job->start, job->end));
    if (read_tres(&allocated, job->allocated, err) || read_tres(&requested, job->requested, err))
        return -1;
    if (!allocated.gpus)
        tres = &requested;
    if (!tres->gpus)
        return 0;

    past->jobs = grow(past->jobs, past->count, sizeof(*past->jobs));
    added = &past->jobs[past->count++];
    *added = (struct gc_past_job){
        .job = {.gpus = tres->gpus, .cpus = tres->cpus, .memory = tres->memory},
        .user = number_of(&past->users, job->user && *job->user ? job->user : "unknown"),
        .tasks = job->array_tasks ? count_tasks(job->array_tasks) : 1,
    };
    /* An allocation names the Type even if the job did not. */
    added->job.target = target_of(past, requested.gpus ? &requested : tres, job->partitions);
    added->job.nodes = tres->nodes ? tres->nodes : job->nodes;
    /* Until it starts, a job that names no nodes is said to have one. */
    if (!allocated.gpus && added->job.nodes == 1)
        added->job.nodes = 0;
    set_times(added, job);
    added->started = added->job.duration || added->running_since;
    return 0;
}

static int compare_submits(const void *a, const void *b)
{
    uint32_t first = ((const struct gc_past_job *)a)->job.submit;
    uint32_t second = ((const struct gc_past_job *)b)->job.submit;

    return (first > second) - (first < second);
}

void gc_past_finish(struct gc_past *past)
{
    for (size_t i = 0; i < past->count; i++)
        if (past->jobs[i].running_since)
            past->jobs[i].job.duration = past->latest - past->jobs[i].running_since;
    if (past->count)
        qsort(past->jobs, past->count, sizeof(*past->jobs), compare_submits);
}

void gc_past_clear(struct gc_past *past)
{
    xfree(past->jobs);
    names_clear(&past->users);
    names_clear(&past->targets);
}
