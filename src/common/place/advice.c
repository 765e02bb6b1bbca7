/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/place/advice.h"

#include <inttypes.h>
#include <sys/param.h>

/* No job is given a count further than this many domains from the one that it asked for. */
enum {
    REACH = 4
};

/* The GPUs of the want's Type that no chunk is enforced on, on one node of the supply. */
static unsigned unchunked_gpus(const struct gc_supply *supply, const struct gc_want *want)
{
    const struct gc_layout *layout = supply->node->layout;
    unsigned count = 0;

    for (unsigned i = 0; i < supply->node->gpu_count; i++)
        count += !supply->node->gpus[i].chunked && !supply->node->gpus[i].withheld;
    for (unsigned d = 0; layout && d < layout->count; d++)
        if (layout->domains[d].tree->prefers && gc_want_accepts(want, &layout->domains[d]))
            count += layout->domains[d].tree->gpus;
    return count;
}

static bool always(unsigned nodes, void *arg)
{
    (void)arg;
    return nodes > 0;
}

static bool first_split(const struct gc_stock *stock, const struct gc_request *request,
                        enum gc_cpu_rule cpu_rule, bool may_be_thin, struct gc_split *split)
{
    struct gc_splits splits = {request, stock->supplies, stock->count, cpu_rule,
                               .needs_nodes = may_be_thin ? always : NULL};
    struct gc_query query;

    for (unsigned i = 0; i < stock->count; i++)
        stock->supplies[i].settled = 0;
    if (gc_request_has_total(request))
        return gc_splits_next(&splits, split);
    *split = (struct gc_split){.is_plain = true};
    query = gc_query_make(request, *split, 0);
    query.cpu_rule = cpu_rule;
    return gc_supplies_serving(stock->supplies, stock->count, &query) >= request->min_nodes;
}

/* The request with one CPU for each task and no memory. */
static struct gc_request gpus_alone(const struct gc_request *request)
{
    struct gc_request bare = *request;

    bare.cpus = bare.cpus_per_node = 0;
    bare.memory_per_node = bare.memory_per_cpu = 0;
    bare.overcommit = true;
    bare.cpus_per_task = 1;
    bare.binds = false;
    for (unsigned w = 0; w < bare.want_count; w++) {
        bare.wants[w].cpus_per_gpu = bare.wants[w].default_cpus_per_gpu = 0;
        bare.wants[w].memory_per_gpu = 0;
    }
    return bare;
}

bool gc_chunks_refuse(const struct gc_stock *stock, const struct gc_request *request)
{
    struct gc_request bare = gpus_alone(request);
    bool has_total = gc_request_has_total(request), meets_chunks = false, names_chunked = false;
    uint64_t unchunked = 0, nodes = 0;
    struct gc_split split;

    for (unsigned i = 0; i < stock->count; i++) {
        const struct gc_supply *supply = &stock->supplies[i];

        meets_chunks |= gc_request_meets_mode(request, supply->node->layout, false);
        unchunked += (uint64_t)unchunked_gpus(supply, request->wants) * supply->count;
        names_chunked |= supply->required && !unchunked_gpus(supply, request->wants);
        nodes += supply->count;
    }
    if (!meets_chunks || nodes < request->min_nodes ||
        (has_total && !names_chunked && unchunked >= request->wants[0].total))
        return false;
    return !first_split(stock, &bare, GC_CPUS_LEAST,
                        has_total &&
                            (stock->has_other_limits ||
                             gc_supplies_may_need_nodes(stock->supplies, stock->count, request)),
                        &split);
}

bool gc_chunks_serve(const struct gc_stock *stock, const struct gc_request *request,
                     struct gc_split *split)
{
    return first_split(stock, request, GC_CPUS_LIKELY, false, split);
}

uint64_t gc_request_count(const struct gc_request *request)
{
    const struct gc_want *want = &request->wants[0];

    return want->per_node ? want->per_node : want->total;
}

bool gc_request_recount(struct gc_request *request, uint64_t count)
{
    struct gc_want *want = &request->wants[0];

    /* Slurm may have put the CPUs of the old count in here. */
    if (want->cpus_per_gpu)
        request->cpus = request->overcommit ? 0 : request->tasks * request->cpus_per_task;
    if (want->per_node) {
        want->per_node = count;
        return !want->total && !gc_want_has_tasks(want);
    }
    want->total = count;
    if (!gc_want_has_tasks(want))
        return true;
    if (request->tasks_per_node || (want->per_task && count % want->per_task))
        return false;
    request->tasks =
        (unsigned)(want->per_task ? count / want->per_task : count * want->tasks_per_gpu);
    request->cpus = request->overcommit ? 0 : request->tasks * request->cpus_per_task;
    request->max_nodes = MIN(request->max_nodes, request->tasks);
    return true;
}

/* Whether it runs with tasks that deal out evenly, which leaves nothing to Slurm's own rules. */
static bool surely_runs(const struct gc_stock *stock, const struct gc_request *asked,
                        uint64_t count)
{
    struct gc_request request = *asked;
    struct gc_split split;

    return gc_request_recount(&request, count) && gc_chunks_serve(stock, &request, &split);
}

/* The first count that runs, from `from` in steps of one; or 0. */
static uint64_t nearest(const struct gc_stock *stock, const struct gc_request *request,
                        uint64_t from, int step, uint64_t reach)
{
    for (uint64_t count = from; count && reach; count += (uint64_t)step, reach--)
        if (surely_runs(stock, request, count))
            return count;
    return 0;
}

static void print_nearest(FILE *out, const struct gc_stock *stock, const struct gc_request *request)
{
    uint64_t count = gc_request_count(request), largest = 0, nodes = 0, most, reach, below,
             above = 0;

    for (unsigned i = 0; i < stock->count; i++) {
        largest = MAX(largest, stock->supplies[i].node->gpu_count);
        nodes += stock->supplies[i].count;
    }
    most = reach = largest;
    if (gc_request_has_total(request)) {
        most *= MIN(nodes, request->max_nodes);
        reach *= MAX(request->min_nodes, REACH);
    }
    below = nearest(stock, request, MIN(count - 1, most), -1, reach);
    if (count < most)
        above = nearest(stock, request, count + 1, 1, MIN(reach, most - count));
    if (below && above)
        fprintf(out, " The nearest counts that would run are %" PRIu64 " and %" PRIu64 ".", below,
                above);
    else if (below || above)
        fprintf(out, " The nearest count that would run is %" PRIu64 ".", below + above);
}

static void print_sizes(FILE *out, const struct gc_stock *stock, const struct gc_want *want)
{
    struct gc_set sizes = {0};
    unsigned left;

    for (unsigned i = 0; i < stock->count; i++) {
        const struct gc_layout *layout = stock->supplies[i].node->layout;

        for (unsigned d = 0; layout && d < layout->count; d++) {
            uint16_t own[GC_MAX_SIZES];
            unsigned count = gc_tree_sizes(layout->domains[d].tree, own);

            while (count-- && gc_want_accepts(want, &layout->domains[d]))
                gc_set_add(&sizes, own[count] - 1U);
        }
    }
    left = gc_set_count(&sizes);
    GC_SET_EACH (size, &sizes) {
        left--;
        fprintf(out, "%u%s", size + 1, left > 1 ? ", " : left ? " or " : "");
    }
}

void gc_advice_print(FILE *out, const struct gc_stock *stock, const struct gc_request *request)
{
    const struct gc_want *want = &request->wants[0];

    fputs("GPUs here come in chunks of ", out);
    print_sizes(out, stock, want);
    if (request->refusal) {
        fprintf(out, ", and no chunk can serve the job: %s.", request->refusal);
        return;
    }
    if (want->per_socket) {
        fprintf(out, ", and none has %" PRIu64 " on each of %" PRIu64 " sockets.", want->per_socket,
                want->per_node / want->per_socket);
        return;
    }
    if (want->per_node)
        fprintf(out, ", and %" PRIu64 " on a node is not one of them.", want->per_node);
    else if (request->max_nodes == 1)
        fprintf(out, ", and %" PRIu64 " on one node is not one of them.", want->total);
    else
        fprintf(out, ", and %" PRIu64 " is neither one chunk nor an even split into %schunks.",
                want->total, request->asked_nodes > 1 ? "" : "large ");
    if (!stock->has_other_limits)
        print_nearest(out, stock, request);
}
