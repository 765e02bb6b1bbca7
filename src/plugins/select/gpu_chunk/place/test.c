/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/place/test.h"

#include "plugins/select/gpu_chunk/quirks/features.h"
#include "slurm/hardware.h"
#include "slurm/jobspec.h"

bool gc_job_takes_whole_nodes(const job_record_t *job)
{
    return gc_compat_whole_nodes(job) || !job->part_ptr->max_share ||
           (job->details->core_spec != NO_VAL16 && gc_compat_may_specialize_cores());
}

static bool may_share_cores(const job_record_t *job)
{
    uint16_t most = job->part_ptr->max_share;

    return (slurm_conf.preempt_mode & PREEMPT_MODE_GANG) || (most & SHARED_FORCE) ||
           (most > 1 && job->details->share_res == 1);
}

static uint32_t time_limit(const job_record_t *job)
{
    if (job->time_limit != NO_VAL)
        return job->time_limit;
    return job->part_ptr->default_time != NO_VAL ? job->part_ptr->default_time
                                                 : job->part_ptr->max_time;
}

static struct gc_jobspec spec_of(const struct gc_call *call)
{
    const job_record_t *job = call->job;
    const multi_core_data_t *layout = job->details->mc_ptr;
    bitstr_t *required = job->details->req_node_bitmap;
    struct gc_jobspec spec = {
        .gres = job->gres_list_req,
        .min_nodes = MAX(call->min_nodes, required ? (uint32_t)bit_set_count(required) : 0),
        .max_nodes = call->max_nodes,
        .names_max_nodes = !gc_compat_implies_max_nodes(job),
        .tasks = job->details->num_tasks,
        .cpus = job->details->min_cpus,
        .minutes = time_limit(job),
        .tasks_per_node = job->details->ntasks_per_node,
        .tasks_per_core = layout ? layout->ntasks_per_core : 0,
        .sockets_per_node = layout ? layout->sockets_per_node : 0,
        .threads_per_core = layout ? layout->threads_per_core : 0,
        .cpus_per_task = job->details->cpus_per_task,
        .cpus_per_node = (uint16_t)MIN(job->details->pn_min_cpus, NO_VAL16),
        .memory = job->details->pn_min_memory,
        .names_memory = job->bit_flags & JOB_MEM_SET,
        .overcommit = job->details->overcommit,
        .binds = job->bit_flags & GRES_ENFORCE_BIND,
        .defaults = gc_job_defaults_read(job->part_ptr->job_defaults_list, job->part_ptr->cr_type),
    };

    /* DefCpuPerGPU gives way to --cpus-per-task. */
    if (job->details->orig_cpus_per_task != NO_VAL16)
        spec.defaults.cpus_per_gpu = 0;
    return spec;
}

static bool read_request(struct gc_job_test *test)
{
    const struct gc_call *call = test->call;
    unsigned whole_job = gc_features_whole_job_nodes(call);
    struct gc_jobspec spec = spec_of(call);

    if (!gc_jobspec_read(&spec, &test->request, test->wants))
        return false;
    if (!whole_job)
        return true;
    test->part_nodes = MAX(spec.min_nodes, 1);
    spec.min_nodes = whole_job;
    spec.max_nodes = call->job->details->max_nodes;
    if (spec.tasks_per_node)
        spec.tasks = 0;
    return gc_jobspec_read(&spec, &test->request, test->wants);
}

int gc_job_test_first_of_kind(const struct gc_job_test *test, unsigned kind)
{
    return gc_bits_next_common(test->cluster->kinds[kind].nodes, test->call->nodes, 0);
}

static bool has_chunked_node(const struct gc_job_test *test)
{
    for (unsigned k = 0; k < test->cluster->kind_count; k++) {
        const struct gc_kind *kind = &test->cluster->kinds[k];

        if (kind->layout && bit_overlap_any(kind->nodes, test->call->nodes) &&
            gc_request_meets_chunks(&test->request, kind->layout))
            return true;
    }
    return false;
}

/* Such a node may turn out to have chunks. */
static bool has_unknown_node(const struct gc_job_test *test)
{
    GC_EACH_COMMON_BIT (i, test->cluster->unconfirmed, test->call->nodes)
        if (!gc_cluster_trusts(test->cluster, node_record_table_ptr[i]))
            return true;
    return false;
}

static bool meets_mode(const struct gc_job_test *test, unsigned kind, bool prefers)
{
    return test->supplies[kind].count &&
           gc_request_meets_mode(&test->request, test->supplies[kind].node->layout, prefers);
}

bool gc_job_test_meets_preferring(const struct gc_job_test *test)
{
    for (unsigned k = 0; k < test->supply_count; k++)
        if (meets_mode(test, k, true))
            return true;
    return false;
}

bool gc_job_test_avoid_enforcing(const struct gc_job_test *test)
{
    const struct gc_call *call = test->call;

    for (unsigned k = 0; k < test->supply_count; k++)
        if (meets_mode(test, k, false))
            bit_and_not(call->nodes, test->cluster->kinds[k].nodes);
    if (call->heeds_drains && gc_table_has_drains(call->table, call->nodes))
        bit_and_not(call->nodes, call->table->drained_nodes);
    return !has_unknown_node(test);
}

/* A node of the kind, with only those unchunked GPUs that are of the job's Types. */
static const struct gc_node *sample_of(struct gc_job_test *test, unsigned kind)
{
    const struct gc_cluster_node *kept =
        &test->cluster->nodes[bit_ffs(test->cluster->kinds[kind].nodes)];

    if (!test->request.wants[0].type ||
        (kept->chunks && kept->chunks->devices == kept->node.gpu_count))
        return &kept->node;
    if (!test->samples)
        test->samples = xcalloc_nz(test->supply_count, sizeof(*test->samples));
    gc_hardware_keep_types(gc_node_copy(&test->samples[kind], &kept->node), kept->gpus,
                           &test->request);
    return &test->samples[kind].node;
}

static void read_supplies(struct gc_job_test *test)
{
    test->supply_count = test->cluster->kind_count;
    test->supplies = xcalloc(test->supply_count + 1, sizeof(*test->supplies));
    for (unsigned k = 0; k < test->supply_count; k++) {
        struct gc_supply *supply = &test->supplies[k];

        supply->count = (unsigned)bit_overlap(test->cluster->kinds[k].nodes, test->call->nodes);
        if (supply->count)
            supply->node = sample_of(test, k);
    }
}

static void read_required(struct gc_job_test *test)
{
    bitstr_t *nodes = test->call->job->details->req_node_bitmap;

    if (!nodes)
        return;
    test->required = xcalloc((size_t)bit_set_count(nodes) + 1, sizeof(*test->required));
    GC_EACH_BIT (i, nodes)
        test->required[test->required_count++] = (unsigned)i;
    for (unsigned k = 0; k < test->supply_count; k++)
        test->supplies[k].required = (unsigned)bit_overlap(test->cluster->kinds[k].nodes, nodes);
}

bool gc_job_test_open(struct gc_job_test *test, const struct gc_call *call,
                      struct gc_cluster *cluster)
{
    const job_record_t *job = call->job;
    bool is_backfill = call->mode == SELECT_MODE_WILL_RUN && (job->bit_flags & BACKFILL_TEST);

    gc_cluster_skip(cluster, is_backfill);
    if (!job->gres_list_req || !job->details || !job->part_ptr || gc_job_takes_whole_nodes(job))
        return false;
    *test = (struct gc_job_test){.call = call, .cluster = cluster};
    if (!read_request(test))
        return false;
    gc_cluster_update(cluster, is_backfill);
    if (!has_chunked_node(test) &&
        !(call->heeds_drains && gc_table_has_drains(call->table, call->nodes)) &&
        (call->mode == SELECT_MODE_TEST_ONLY || !has_unknown_node(test)))
        return false;

    test->shares_cores = may_share_cores(job);
    read_supplies(test);
    read_required(test);
    gc_reserved_open(&test->reserved, call, cluster);
    return true;
}

void gc_job_test_close(struct gc_job_test *test)
{
    gc_candidates_close(&test->candidates);
    gc_reserved_close(&test->reserved);
    xfree(test->required);
    xfree(test->supplies);
    xfree(test->samples);
}

struct gc_query gc_job_test_query(const struct gc_job_test *test, struct gc_split split)
{
    struct gc_query query = gc_query_make(&test->request, split, test->cluster->now);

    query.cpu_rule = test->shares_cores ? GC_CPUS_SHARED : GC_CPUS_LEAST;
    query.heeds_drains = test->idle_heeds_drains;
    query.exact = gc_call_is_reservation(test->call);
    return query;
}

unsigned gc_job_test_least_nodes(const struct gc_job_test *test, const struct gc_query *query)
{
    return test->part_nodes ? test->part_nodes : gc_query_nodes(query);
}

unsigned gc_job_test_best_nodes(const struct gc_job_test *test, const struct gc_query *query)
{
    unsigned least = gc_job_test_least_nodes(test, query);

    if (query->split.nodes || test->part_nodes || gc_request_has_total(&test->request))
        return least;
    return MAX(least, MIN(MIN(test->call->req_nodes, test->request.max_nodes),
                          (unsigned)node_record_count));
}

unsigned gc_job_test_most_nodes(const struct gc_job_test *test, const struct gc_query *query)
{
    const struct gc_request *request = query->request;
    unsigned least = gc_job_test_least_nodes(test, query);
    uint64_t most = MAX(MAX(request->tasks, request->cpus), request->wants[0].total);

    return query->split.nodes ? least : (unsigned)MIN(MAX(most, least), request->max_nodes);
}

void gc_job_test_explain(const struct gc_job_test *test, const struct gc_query *query,
                         unsigned index, enum gc_offer_result verdict)
{
    char rule[256] = "";
    FILE *out = fmemopen(rule, sizeof(rule) - 1, "w");

    if (!out)
        return;
    gc_offer_result_print(out, verdict, query, &test->cluster->nodes[index].node);
    fclose(out);
    info("SELECT_TYPE: gpu_chunk: JobId=%u cannot use node %s: %s", test->call->job->job_id,
         node_record_table_ptr[index]->name, rule);
}
