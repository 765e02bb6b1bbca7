/* SPDX-License-Identifier: GPL-2.0-or-later */
/* gpu-chunk job */
#include "cli/job.h"

#include <getopt.h>

#include "cli/client.h"
#include "common/detect/text.h"

#define ROW "%-14s %5s  %-14s %-14s "

static unsigned cpus_at(const job_resources_t *resources, unsigned offset)
{
    for (uint32_t i = 0; i < resources->cpu_array_cnt; i++) {
        if (offset < resources->cpu_array_reps[i])
            return resources->cpu_array_value[i];
        offset -= resources->cpu_array_reps[i];
    }
    return 0;
}

static void print_chunks(const struct gc_layout *layout, const struct gc_set *gpus)
{
    const char *gap = "";

    for (const struct gc_domain *domain = layout->domains; domain < layout->domains + layout->count;
         domain++) {
        struct gc_set positions;
        unsigned count, span;

        gc_domain_positions(domain, gpus, &positions);
        count = gc_set_count(&positions);
        if (!count)
            continue;
        span = gc_tree_span(domain->tree, count);
        printf("%s%s%s", gap, domain->type ? domain->type : "", domain->type ? ": " : "");
        if (gc_tree_allows(domain->tree, &positions))
            printf("%schunk %u of %u, size %u", count < MIN(span, domain->tree->gpus) ? "in " : "",
                   gc_set_next(&positions, 0) / span + 1, domain->tree->positions / span,
                   MIN(span, domain->tree->gpus));
        else
            fputs("not a chunk", stdout);
        gap = "; ";
    }
    puts(*gap ? "" : "-");
}

static void print_node(const slurm_job_info_t *job, const char *name, unsigned offset,
                       const struct gc_held *held, void *status)
{
    bitstr_t *bits = copy_job_resources_node(job->job_resrcs, offset);
    char *cores = bits ? bit_fmt_full(bits) : NULL, *gpus = gc_client_format_set(&held->whole);
    struct gc_layout layout = {0};
    node_info_msg_t *node = NULL;
    struct gc_error err;
    char cpus[16];

    if (gc_set_count(&held->whole) &&
        (slurm_load_node_single(&node, (char *)name, SHOW_ALL) || !node->record_count
             ? gc_client_fail(&err, "look up a node of the job")
             : gc_client_layout(&layout, node->node_array, &err)))
        *(int *)status = gc_cli_fail(&err);
    snprintf(cpus, sizeof(cpus), "%u", cpus_at(job->job_resrcs, offset));
    printf(ROW, name, cpus, cores ? cores : "-", gpus && *gpus ? gpus : "-");
    print_chunks(&layout, &held->whole);
    gc_layout_clear(&layout);
    slurm_free_node_info_msg(node);
    FREE_NULL_BITMAP(bits);
    xfree(cores);
    xfree(gpus);
}

static int print_job(const slurm_job_info_t *job)
{
    int status = GC_EXIT_OK;

    printf("Job %u is %s", gc_compat_job_id(job), job_state_string(job->job_state));
    if (!IS_JOB_RUNNING(job) && !IS_JOB_SUSPENDED(job)) {
        puts(" and holds nothing.");
        return status;
    }
    printf(".\n" ROW "CHUNK\n", "NODE", "CPUS", "CORES", "GPUS");
    gc_client_visit_nodes(job, print_node, &status);
    return status;
}

static int help(void)
{
    fputs("Usage: gpu-chunk job [JOBID]\n"
          "Show a job's nodes, CPUs and chunks. Inside a job, JOBID can be left out.\n"
          "\n"
          "  -h, --help  show this help\n",
          stdout);
    return GC_EXIT_OK;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int option = getopt_long(argc, argv, "h", options, NULL), status = GC_EXIT_OK;
    const char *given = optind < argc ? argv[optind] : getenv("SLURM_JOB_ID");
    job_info_msg_t *jobs;
    struct gc_error err;
    uint64_t id;

    if (option != -1)
        return option == 'h' ? help() : gc_cli_misuse(argv[0], NULL);
    if (!given || argc - optind > 1 || !gc_text_number(given, NO_VAL - 1, &id))
        return gc_cli_misuse(argv[0], "run it inside a job, or give one job's number");
    if (gc_client_open(&err) || (gc_compat_load_job(&jobs, (uint32_t)id, SHOW_ALL | SHOW_DETAIL) &&
                                 gc_client_fail(&err, "look up the job")))
        return gc_cli_fail(&err);
    /* The id of an array's last task is also that of the whole array. */
    for (uint32_t i = 0; i < jobs->record_count; i++)
        if (gc_compat_job_id(&jobs->job_array[i]) == id || jobs->job_array[i].het_job_id == id)
            status |= print_job(&jobs->job_array[i]);
    slurm_free_job_info_msg(jobs);
    return status;
}

const struct gc_command gc_command_job = {"job", "show a job's nodes, CPUs and chunks", run};
