/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/stranded.h"

#include <search.h>

#include "cli/asked.h"
#include "cli/eligible.h"
#include "cli/kinds.h"

struct demand {
    const struct gc_snapshot *snapshot;
    struct gc_node_kinds kinds;
    unsigned most_domains;
    uint16_t *least; /* for each domain of each node, the fewest GPUs that a job waits for; or 0 */
};

static void add_query(struct demand *demand, const struct gc_query *query, size_t node)
{
    const struct gc_layout *layout = &demand->snapshot->nodes[node].shape->layout;

    for (unsigned d = 0; d < layout->count; d++) {
        uint16_t *least = &demand->least[node * demand->most_domains + d];

        for (unsigned w = 0; w < query->request->want_count; w++) {
            unsigned granted = gc_tree_grant(layout->domains[d].tree, query->shares[w]);

            if (granted && gc_want_accepts(&query->request->wants[w], &layout->domains[d]) &&
                (!*least || granted < *least))
                *least = (uint16_t)granted;
        }
    }
}

static void add_request(struct demand *demand, const struct gc_request *request, bitstr_t *eligible)
{
    struct gc_split split = {0};
    struct gc_stock stock = {0};

    gc_node_kinds_stock(&stock, &demand->kinds, eligible, request);
    if (!gc_request_has_total(request) || gc_chunks_serve(&stock, request, &split)) {
        struct gc_query query = gc_query_make(request, split, 0);

        for (size_t i = 0; i < demand->snapshot->count; i++)
            if (demand->snapshot->nodes[i].shown && bit_test(eligible, (bitoff_t)i))
                add_query(demand, &query, i);
    }
    xfree(stock.supplies);
}

static void add_job(struct demand *demand, const slurm_job_info_t *job)
{
    const partition_info_t *partition = NULL;
    struct gc_asked asked;
    bool wants_gpus = gc_asked_read(&asked, job) && asked.request.want_count;

    while (wants_gpus && gc_next_partition(&partition, demand->snapshot->partitions, job)) {
        struct gc_eligible eligible = gc_eligible_find(job, partition, demand->snapshot->loaded);

        if (!eligible.whole_nodes)
            add_request(demand, &asked.request, eligible.nodes);
        FREE_NULL_BITMAP(eligible.nodes);
    }
    gc_asked_clear(&asked);
}

/* Equal for jobs that wait for the same chunks. A long queue has few that differ. */
static char *key_of(const slurm_job_info_t *job)
{
    return xstrdup_printf("%s %s %s %s %s %s %s %s %s %u %u %u %u", job->partition,
                          job->tres_req_str, job->tres_per_job, job->tres_per_node,
                          job->tres_per_socket, job->tres_per_task, job->features, job->req_nodes,
                          job->exc_nodes, job->num_tasks, job->max_nodes, job->sockets_per_node,
                          job->shared);
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void add_jobs(struct demand *demand, const job_info_msg_t *jobs)
{
    void *keys = NULL;

    for (uint32_t i = 0; i < jobs->record_count; i++) {
        const slurm_job_info_t *job = &jobs->job_array[i];
        char *key, **found;

        /* No reserved GPU counts as free, so a job in a reservation strands none. */
        if (!gc_job_waits_for_nodes(job) || job->resv_name)
            continue;
        key = key_of(job);
        found = tsearch(key, &keys, compare_keys);
        if (found && *found == key)
            add_job(demand, job);
        else
            xfree(key);
    }
    tdestroy(keys, xfree_ptr);
}

/* The free GPUs that remain when jobs for `count` have taken all that they can. */
static unsigned left_over(const struct gc_snapshot_node *node, const struct gc_node *idle,
                          const struct gc_domain *domain, unsigned count)
{
    const struct gc_chunk_need need = {.gpus = count};
    struct gc_node_copy copy;
    struct gc_node *state = gc_node_copy(&copy, idle);
    struct gc_choice choice;
    unsigned left = 0;

    for (const uint16_t *gpu = domain->devices; gpu < domain->devices + domain->tree->gpus; gpu++) {
        state->gpus[*gpu].withheld = gc_snapshot_gpu_state(node, *gpu) != GC_GPU_FREE;
        left += !state->gpus[*gpu].withheld;
    }
    for (; left && gc_choose_chunk(state, domain, &need, &choice); left -= choice.count)
        for (unsigned i = 0; i < choice.count; i++)
            state->gpus[choice.gpus[i]].withheld = true;
    return left;
}

uint64_t *gc_stranded_count(const struct gc_snapshot *snapshot, const struct gc_tallies *tallies)
{
    uint64_t *stranded = xcalloc(tallies->count + 1, sizeof(*stranded));
    struct demand demand = {.snapshot = snapshot};

    for (size_t i = 0; i < snapshot->shape_count; i++)
        demand.most_domains = MAX(demand.most_domains, snapshot->shapes[i]->layout.count);
    demand.least = xcalloc(snapshot->count * demand.most_domains + 1, sizeof(*demand.least));
    gc_node_kinds_as_shown(&demand.kinds, snapshot);
    add_jobs(&demand, snapshot->jobs);
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct gc_snapshot_node *node = &snapshot->nodes[i];
        const struct gc_node *idle =
            node->shown ? demand.kinds.kind[demand.kinds.of_node[i]]->node : NULL;

        for (unsigned d = 0; idle && d < node->shape->layout.count; d++) {
            const struct gc_domain *domain = &node->shape->layout.domains[d];
            unsigned least = demand.least[i * demand.most_domains + d];

            if (least && !domain->tree->prefers)
                stranded[gc_tallies_find(tallies, domain->type)] +=
                    left_over(node, idle, domain, least);
        }
    }
    gc_node_kinds_clear(&demand.kinds);
    xfree(demand.least);
    return stranded;
}
