/* SPDX-License-Identifier: GPL-2.0-or-later */
/* gpu-chunk status */
#include "cli/status.h"

#include <getopt.h>
#include <unistd.h>

#include "cli/describe.h"
#include "cli/draw.h"
#include "cli/metrics.h"
#include "cli/tally.h"

struct wishes {
    struct gc_selection selection;
    bool json, prometheus, no_jobs;
};

static void add_numbers(json_object *object, const char *key, const uint16_t *values,
                        unsigned count)
{
    json_object *list = gc_emit_list(object, key);

    for (unsigned i = 0; i < count; i++)
        json_object_array_add(list, values[i] == GC_NO_GPU ? NULL : json_object_new_int(values[i]));
}

static json_object *holder_to_json(const struct gc_snapshot_node *node, unsigned index)
{
    const slurm_job_info_t *job = gc_snapshot_holder(node, index);

    if (job)
        return json_object_new_int64(gc_compat_job_id(job));
    if (gc_set_has(&node->used.whole, index))
        return json_object_new_string("hidden");
    return gc_set_has(&node->used.shared, index) ? json_object_new_string("shared") : NULL;
}

static json_object *state_to_json(const struct gc_snapshot_node *node, unsigned index)
{
    return json_object_new_string(gc_gpu_state_name(gc_snapshot_gpu_state(node, index)));
}

static void fill_domain(json_object *object, const struct gc_snapshot_node *node,
                        const struct gc_domain *domain)
{
    uint16_t sizes[GC_MAX_SIZES];
    json_object *jobs, *states;

    gc_emit_text(object, "type", domain->type);
    add_numbers(object, "sizes", sizes, gc_tree_sizes(domain->tree, sizes));
    gc_emit_flag(object, "round_up", domain->tree->round_up);
    gc_emit_flag(object, "prefer", domain->tree->prefers);
    gc_emit_number(object, "largest_free_chunk", gc_largest_free_chunk(node, domain));
    add_numbers(object, "gpus", domain->at, domain->tree->positions);
    jobs = gc_emit_list(object, "jobs");
    states = gc_emit_list(object, "states");
    for (const uint16_t *at = domain->at; at < domain->at + domain->tree->positions; at++) {
        json_object_array_add(jobs, *at == GC_NO_GPU ? NULL : holder_to_json(node, *at));
        json_object_array_add(states, *at == GC_NO_GPU ? NULL : state_to_json(node, *at));
    }
}

static void fill_node(json_object *object, const struct gc_snapshot_node *node)
{
    const struct gc_layout *layout = &node->shape->layout;
    json_object *domains, *jobs;

    gc_emit_text(object, "name", node->info->name);
    gc_emit_text(object, "state", node_state_string(node->info->node_state));
    gc_emit_flag(object, "available", node->available);
    domains = gc_emit_list(object, "domains");
    for (unsigned d = 0; d < layout->count; d++)
        fill_domain(gc_emit_entry(domains), node, &layout->domains[d]);
    jobs = gc_emit_list(object, "jobs");
    for (unsigned a = 0; a < node->allocation_count; a++)
        if (gc_set_count(&node->allocations[a].held.whole))
            gc_describe_job_json(gc_emit_entry(jobs), node->allocations[a].job);
    gc_describe_drains_json(gc_emit_list(object, "drained"), node, NULL);
}

static void fill_tally(json_object *object, const struct gc_tally *tally)
{
    json_object *chunks = json_object_new_object();
    char key[32];

    gc_emit_text(object, "type", tally->type);
    gc_emit_number(object, "gpus", (int64_t)tally->gpus);
    for (enum gc_gpu_state state = 0; state < GC_GPU_STATES; state++) {
        snprintf(key, sizeof(key), "%s_gpus", gc_gpu_state_name(state));
        gc_emit_number(object, key, (int64_t)tally->in_state[state]);
    }
    json_object_object_add(object, "free_chunks", chunks);
    GC_SET_EACH (less_one, &tally->sizes) {
        snprintf(key, sizeof(key), "%u", less_one + 1);
        gc_emit_number(chunks, key, (int64_t)tally->chunks[less_one + 1]);
    }
}

static void print_json(const struct gc_snapshot *snapshot)
{
    struct gc_tallies tallies = gc_tallies_count(snapshot, NULL);
    json_object *all = json_object_new_object(), *nodes = gc_emit_list(all, "nodes");
    json_object *summary = gc_emit_list(all, "summary");

    for (size_t i = 0; i < snapshot->count; i++)
        if (snapshot->nodes[i].shown)
            fill_node(gc_emit_entry(nodes), &snapshot->nodes[i]);
    for (size_t i = 0; i < tallies.count; i++)
        fill_tally(gc_emit_entry(summary), &tallies.of_type[i]);
    gc_emit_number(all, "unchunked_nodes", (int64_t)snapshot->unchunked);
    gc_emit_print(all);
    xfree(tallies.of_type);
}

static int show(const struct wishes *wishes, struct gc_error *err)
{
    struct gc_snapshot snapshot;
    int rc = gc_snapshot_take(&snapshot, wishes->selection, err);

    if (!rc && wishes->prometheus)
        rc = gc_snapshot_add_partitions(&snapshot, err);
    if (!rc && !wishes->no_jobs && (snapshot.shown || wishes->prometheus))
        rc = gc_snapshot_add_jobs(&snapshot, err);
    if (!rc && wishes->prometheus)
        gc_metrics_print(&snapshot, wishes->selection.partitions);
    else if (!rc && wishes->json)
        print_json(&snapshot);
    else if (!rc)
        gc_draw_snapshot(&snapshot, isatty(STDOUT_FILENO) && !getenv("NO_COLOR"));
    gc_snapshot_clear(&snapshot);
    return rc;
}

static int help(void)
{
    fputs("Usage: gpu-chunk status [OPTION]... [NODES]\n"
          "Draw each node's chunks and the jobs that hold them, and count the free chunks.\n"
          "A letter is a job, . an idle GPU, ! a drained one, % one with shards or mps in\n"
          "use, # one whose job is not shown, and - an empty position. LARGEST is the size\n"
          "of the largest free chunk: 0 if the node is down, reserved or has no idle CPU.\n"
          "\n"
          "  -p, --partition NAMES  show only the nodes of these partitions\n"
          "  -N, --nodes NODES      the same as giving NODES\n"
          "      --json             print JSON\n"
          "      --prometheus       print metrics for a textfile collector\n"
          "      --no-jobs          do not ask for the jobs, which is slow on a large cluster\n"
          "  -h, --help             show this help\n",
          stdout);
    return GC_EXIT_OK;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"partition", required_argument, NULL, 'p'},
        {"nodes", required_argument, NULL, 'N'},
        {"json", no_argument, NULL, 'j'},
        {"prometheus", no_argument, NULL, 'm'},
        {"no-jobs", no_argument, NULL, 'n'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct wishes wishes = {0};
    struct gc_error err;
    int option;

    while ((option = getopt_long(argc, argv, "p:N:h", options, NULL)) != -1) {
        if (option == 'p')
            wishes.selection.partitions = optarg;
        else if (option == 'N')
            wishes.selection.nodes = optarg;
        else if (option == 'j')
            wishes.json = true;
        else if (option == 'm')
            wishes.prometheus = true;
        else if (option == 'n')
            wishes.no_jobs = true;
        else
            return option == 'h' ? help() : gc_cli_misuse(argv[0], NULL);
    }
    if (argc - optind > !wishes.selection.nodes)
        return gc_cli_misuse(argv[0], "give the nodes as one list, such as n[1-4],n7");
    if (wishes.json && wishes.prometheus)
        return gc_cli_misuse(argv[0], "give --json or --prometheus, not both");
    if (optind < argc)
        wishes.selection.nodes = argv[optind];
    return gc_client_open(&err) || show(&wishes, &err) ? gc_cli_fail(&err) : GC_EXIT_OK;
}

const struct gc_command gc_command_status = {"status", "show who holds which chunk", run};
