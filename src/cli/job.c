/* SPDX-License-Identifier: GPL-2.0-or-later */
/* gpu-chunk job */
#include "cli/job.h"

#include <ctype.h>
#include <getopt.h>

#include "cli/describe.h"
#include "cli/pending.h"
#include "slurm/indexes.h"

#define ROW "%-14s %5s  %-14s %-14s "

/* A job as squeue names it: 89, 89_1, 89_[2-5%2] or 92+1. */
struct job_id {
    uint32_t number, part;
    char form; /* the character before the part, [ for the tasks that wait, or 0 */
};

struct showing {
    json_object *nodes; /* NULL for text */
    struct gc_error *err;
    int rc;
};

static bool read_number(const char **text, uint32_t *number)
{
    char *end;
    unsigned long long value = strtoull(*text, &end, 10);
    bool is_valid = isdigit((unsigned char)**text) && value < NO_VAL;

    *number = (uint32_t)value;
    *text = end;
    return is_valid;
}

static bool parse_id(struct job_id *id, const char *text)
{
    *id = (struct job_id){0};
    if (!read_number(&text, &id->number))
        return false;
    /* squeue cuts a long list of tasks short, so it is not read. */
    if (!strncmp(text, "_[", 2)) {
        id->form = '[';
        return !text[2 + strspn(text + 2, "0123456789,-:%.]")];
    }
    if (*text == '_' || *text == '+') {
        id->form = *text++;
        if (!read_number(&text, &id->part))
            return false;
    }
    return !*text;
}

static bool is_meant(const struct job_id *id, const slurm_job_info_t *job)
{
    bitstr_t *tasks = job->array_task_str ? job->array_bitmap : NULL;

    switch (id->form) {
    case '[':
        return job->array_job_id == id->number && job->array_task_str;
    case '_':
        return job->array_job_id == id->number &&
               (job->array_task_id == id->part ||
                (tasks && id->part < bit_size(tasks) && bit_test(tasks, id->part)));
    case '+':
        return job->het_job_id == id->number && job->het_job_offset == id->part;
    default:
        /* The id of an array's last task is also that of the whole array. */
        return gc_compat_job_id(job) == id->number || job->het_job_id == id->number;
    }
}

static void print_chunks(const struct gc_layout *layout, const struct gc_set *gpus)
{
    const char *gap = "";

    for (unsigned d = 0; layout && d < layout->count; d++) {
        const struct gc_domain *domain = &layout->domains[d];
        struct gc_holding_place place = gc_client_place(domain, gpus);

        if (!place.gpus)
            continue;
        printf("%s%s%s", gap, domain->type ? domain->type : "", domain->type ? ": " : "");
        if (place.is_aligned)
            printf("%schunk %u of %u, size %u", place.gpus < place.size ? "in " : "", place.number,
                   place.chunks, place.size);
        else
            fputs("not a chunk", stdout);
        gap = "; ";
    }
    puts(*gap ? "" : "-");
}

static void fill_chunks(json_object *list, const struct gc_layout *layout,
                        const struct gc_set *gpus)
{
    for (unsigned d = 0; layout && d < layout->count; d++) {
        struct gc_holding_place place = gc_client_place(&layout->domains[d], gpus);
        json_object *entry;

        if (!place.gpus)
            continue;
        entry = gc_emit_entry(list);
        gc_emit_text(entry, "type", layout->domains[d].type);
        gc_emit_flag(entry, "aligned", place.is_aligned);
        gc_emit_number(entry, "number", place.is_aligned ? (int64_t)place.number : -1);
        gc_emit_number(entry, "size", place.is_aligned ? (int64_t)place.size : -1);
    }
}

/* `node` is NULL if it is not known, and `list` for text. */
static void show_node(json_object *list, const struct gc_allocation *allocation, const char *name,
                      const struct gc_snapshot_node *node)
{
    const struct gc_layout *layout = node && node->shape ? &node->shape->layout : NULL;
    const struct gc_set *held = &allocation->held.whole;
    bitstr_t *bits = copy_job_resources_node(allocation->job->job_resrcs, allocation->offset);
    char *cores = bits ? bit_fmt_full(bits) : NULL, *gpus = gc_indexes_format(held), cpus[16];

    if (list) {
        json_object *entry = gc_emit_entry(list), *drained;

        gc_emit_text(entry, "name", name);
        gc_emit_number(entry, "cpus", allocation->cpus);
        gc_emit_text(entry, "cores", cores);
        gc_emit_set(entry, "gpus", held);
        fill_chunks(gc_emit_list(entry, "chunks"), layout, held);
        drained = gc_emit_list(entry, "drained");
        if (node)
            gc_describe_drains_json(drained, node, held);
    } else {
        snprintf(cpus, sizeof(cpus), "%u", allocation->cpus);
        printf(ROW, name, cpus, cores ? cores : "-", gpus && *gpus ? gpus : "-");
        print_chunks(layout, held);
        if (node)
            gc_describe_drains(node, held);
    }
    FREE_NULL_BITMAP(bits);
    xfree(cores);
    xfree(gpus);
}

static void visit_node(const struct gc_allocation *allocation, const char *name, void *arg)
{
    struct showing *showing = arg;
    struct gc_snapshot snapshot = {0};

    if (gc_set_count(&allocation->held.whole) &&
        gc_snapshot_take_node(&snapshot, name, showing->err) && errno != ESLURM_ACCESS_DENIED)
        showing->rc = -1;
    show_node(showing->nodes, allocation, name, snapshot.count ? snapshot.nodes : NULL);
    gc_snapshot_clear(&snapshot);
}

/* `list` is NULL for text. */
static int show_job(json_object *list, const slurm_job_info_t *job, struct gc_error *err)
{
    json_object *entry = list ? gc_emit_entry(list) : NULL;
    struct showing showing = {.err = err};
    bool holds = IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job);

    if (entry) {
        gc_describe_job_json(entry, job);
        gc_emit_text(entry, "state", job_state_string(job->job_state));
        showing.nodes = gc_emit_list(entry, "nodes");
    } else {
        printf("Job %s is %s", gc_describe_job(job).id, job_state_string(job->job_state));
    }
    if (IS_JOB_PENDING(job))
        return gc_pending_explain(entry, job, err);
    if (!entry && holds)
        printf(".\n" ROW "CHUNK\n", "NODE", "CPUS", "CORES", "GPUS");
    else if (!entry)
        puts(" and holds nothing.");
    gc_client_visit_nodes(job, visit_node, &showing);
    return showing.rc;
}

static int show_jobs(json_object *list, const job_info_msg_t *jobs, const struct job_id *id,
                     const char *given, struct gc_error *err)
{
    bool found = false;

    for (uint32_t i = 0; i < jobs->record_count; i++) {
        if (!is_meant(id, &jobs->job_array[i]))
            continue;
        found = true;
        if (show_job(list, &jobs->job_array[i], err))
            return -1;
    }
    return found ? 0 : gc_fail(err, "there is no job %s", given);
}

static int help(void)
{
    fputs("Usage: gpu-chunk job [OPTION]... [JOBID]\n"
          "Show a running job's nodes, CPUs and chunks, or why a job waits and for which\n"
          "chunk. JOBID is as squeue prints it: 89, 89_1 or 92+1. Inside a job it can be\n"
          "left out.\n"
          "\n"
          "      --json  print JSON\n"
          "  -h, --help  show this help\n",
          stdout);
    return GC_EXIT_OK;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    json_object *all;
    job_info_msg_t *jobs;
    struct gc_error err;
    const char *given;
    struct job_id id;
    bool json = false;
    int option, rc;

    while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
        if (option != 'j')
            return option == 'h' ? help() : gc_cli_misuse(argv[0], NULL);
        json = true;
    }
    given = optind < argc ? argv[optind] : getenv("SLURM_JOB_ID");
    if (!given || argc - optind > 1 || !parse_id(&id, given))
        return gc_cli_misuse(argv[0], "run it inside a job, or give one job's id, such as 89, "
                                      "89_1 or 92+1");
    if (gc_client_open(&err) || (gc_compat_load_job(&jobs, id.number, SHOW_ALL | SHOW_DETAIL) &&
                                 gc_client_fail(&err, "look up the job")))
        return gc_cli_fail(&err);
    all = json_object_new_object();
    rc = show_jobs(json ? gc_emit_list(all, "jobs") : NULL, jobs, &id, given, &err);
    if (json && !rc)
        gc_emit_print(all);
    else
        json_object_put(all);
    slurm_free_job_info_msg(jobs);
    return rc ? gc_cli_fail(&err) : GC_EXIT_OK;
}

const struct gc_command gc_command_job = {"job", "show a job's chunks, or why it waits", run};
