/* SPDX-License-Identifier: GPL-2.0-or-later */
/* gpu-chunk status */
#include "cli/status.h"

#include <getopt.h>
#include <unistd.h>

#include "cli/draw.h"
#include "cli/emit.h"

static json_object *add_list(json_object *object, const char *key, size_t length)
{
    json_object *list = json_object_new_array_ext((int)MAX(length, 1));

    json_object_object_add(object, key, list);
    return list;
}

static json_object *append_object(json_object *list)
{
    json_object *object = json_object_new_object();

    json_object_array_add(list, object);
    return object;
}

static void add_numbers(json_object *object, const char *key, const uint16_t *values,
                        unsigned count)
{
    json_object *list = add_list(object, key, count);

    for (unsigned i = 0; i < count; i++)
        json_object_array_add(list, values[i] == GC_NO_GPU ? NULL : json_object_new_int(values[i]));
}

static json_object *holder_to_json(uint32_t holder)
{
    if (holder == GC_HOLDER_SHARES || holder == GC_HOLDER_HIDDEN)
        return json_object_new_string(holder == GC_HOLDER_SHARES ? "shared" : "hidden");
    return holder ? json_object_new_int64(holder) : NULL;
}

static void fill_domain(json_object *object, const struct gc_counted *node,
                        const struct gc_domain *domain)
{
    unsigned chunks[GC_MAX_SIZES], largest = gc_counted_free_chunks(node, domain, chunks);
    uint16_t sizes[GC_MAX_SIZES];
    json_object *jobs;

    gc_emit_text(object, "type", domain->type);
    add_numbers(object, "sizes", sizes, gc_tree_sizes(domain->tree, sizes));
    gc_emit_flag(object, "round_up", domain->tree->round_up);
    gc_emit_number(object, "largest_free_chunk", node->available ? largest : 0);
    add_numbers(object, "gpus", domain->at, domain->tree->positions);
    jobs = add_list(object, "jobs", domain->tree->positions);
    for (unsigned i = 0; i < domain->tree->positions; i++)
        json_object_array_add(
            jobs, domain->at[i] == GC_NO_GPU ? NULL : holder_to_json(node->holders[domain->at[i]]));
}

static void fill_node(json_object *object, const struct gc_counted *node)
{
    const struct gc_layout *layout = &node->kind->layout;
    json_object *domains;

    gc_emit_text(object, "name", node->info->name);
    gc_emit_text(object, "state", node_state_string(node->info->node_state));
    gc_emit_flag(object, "available", node->available);
    domains = add_list(object, "domains", layout->count);
    for (unsigned d = 0; d < layout->count; d++)
        fill_domain(append_object(domains), node, &layout->domains[d]);
}

static void fill_tally(json_object *object, const struct gc_tally *tally)
{
    json_object *chunks = json_object_new_object();
    char size[16];

    gc_emit_text(object, "type", tally->type);
    gc_emit_number(object, "gpus", (int64_t)tally->gpus);
    gc_emit_number(object, "free_gpus", (int64_t)tally->free_gpus);
    json_object_object_add(object, "free_chunks", chunks);
    GC_SET_EACH (less_one, &tally->sizes) {
        snprintf(size, sizeof(size), "%u", less_one + 1);
        gc_emit_number(chunks, size, (int64_t)tally->chunks[less_one + 1]);
    }
}

static void print_json(const struct gc_census *census)
{
    size_t count;
    struct gc_tally *tallies = gc_census_tally(census, &count);
    json_object *all = json_object_new_object(), *nodes = add_list(all, "nodes", census->count);
    json_object *summary = add_list(all, "summary", count);

    for (size_t i = 0; i < census->count; i++)
        fill_node(append_object(nodes), &census->nodes[i]);
    for (size_t i = 0; i < count; i++)
        fill_tally(append_object(summary), &tallies[i]);
    gc_emit_number(all, "unchunked_nodes", (int64_t)census->unchunked);
    puts(json_object_to_json_string_ext(all, JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(all);
    xfree(tallies);
}

static int help(void)
{
    fputs("Usage: gpu-chunk status [OPTION]... [NODES]\n"
          "Draw each node's chunks and the jobs that hold them, and count the free chunks.\n"
          "A letter is a job, . a free GPU, % one with shards or mps in use, and # one\n"
          "whose job you may not see. LARGEST is the size of the largest free chunk.\n"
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
    struct gc_census census;
    struct gc_error err;
    bool json = false;
    int option, rc;

    while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
        if (option != 'j')
            return option == 'h' ? help() : gc_cli_misuse(argv[0], NULL);
        json = true;
    }
    if (argc - optind > 1)
        return gc_cli_misuse(argv[0], "give the nodes as one list, such as n[1-4],n7");
    if (gc_client_open(&err))
        return gc_cli_fail(&err);
    rc = gc_census_take(&census, argv[optind], &err);
    if (!rc && json)
        print_json(&census);
    else if (!rc)
        gc_draw_census(&census, isatty(STDOUT_FILENO) && !getenv("NO_COLOR"));
    gc_census_clear(&census);
    return rc ? gc_cli_fail(&err) : GC_EXIT_OK;
}

const struct gc_command gc_command_status = {"status", "show who holds which chunk", run};
