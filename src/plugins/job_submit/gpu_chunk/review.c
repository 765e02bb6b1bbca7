/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/job_submit/gpu_chunk/review.h"

#include "slurm/jobspec.h"
#include "slurm/limits.h"

#include "src/common/assoc_mgr.h"

struct review {
    const job_desc_msg_t *job;
    struct gc_submit_nodes nodes;
    struct gc_request request;
    bool has_other_gres;
};

static bool is_given(uint16_t value)
{
    return value && value < NO_VAL16;
}

static uint64_t default_memory(const part_record_t *partition)
{
    return partition->def_mem_per_cpu ? partition->def_mem_per_cpu : slurm_conf.def_mem_per_cpu;
}

static struct gc_jobspec spec_of(const struct review *review, const struct gc_submitted *read)
{
    const job_desc_msg_t *job = review->job;
    const part_record_t *partition = review->nodes.partition;
    bool names_max_nodes = read->max_nodes && read->max_nodes != NO_VAL;
    struct gc_jobspec spec = {
        .gres = read->gres,
        .min_nodes = MAX(read->min_nodes == NO_VAL ? 1 : read->min_nodes,
                         review->nodes.named ? (uint32_t)bit_set_count(review->nodes.named) : 0),
        .max_nodes = names_max_nodes ? read->max_nodes : 0,
        .names_max_nodes = names_max_nodes,
        .tasks = read->tasks,
        .cpus = read->min_cpus,
        .tasks_per_node = read->tasks_per_node,
        .tasks_per_core = job->ntasks_per_core,
        .sockets_per_node = read->sockets_per_node,
        .threads_per_core = job->threads_per_core,
        .cpus_per_task = read->cpus_per_task,
        .cpus_per_node = job->pn_min_cpus,
        .names_memory = job->pn_min_memory != NO_VAL64,
        .memory = job->pn_min_memory != NO_VAL64 ? job->pn_min_memory : default_memory(partition),
        .overcommit = job->overcommit == 1,
        .binds = job->bitflags & GRES_ENFORCE_BIND,
        .defaults = gc_job_defaults_read(partition->job_defaults_list, partition->cr_type),
    };

    if (!review->nodes.has_partitions && !names_max_nodes)
        spec.max_nodes = partition->max_nodes;
    /* Counts of features give a job nodes even where it has no tasks for them. */
    if (job->features && strchr(job->features, '*') && spec.tasks != NO_VAL && !names_max_nodes)
        spec.tasks = 0;
    if (job->bitflags & JOB_CPUS_SET)
        spec.defaults.cpus_per_gpu = 0;
    return spec;
}

static bool has_implied_limit(const struct review *review)
{
    return (gc_compat_takes_tasks_as_max_nodes() || (review->job->bitflags & SPREAD_JOB)) &&
           review->nodes.partition->max_nodes != INFINITE &&
           (!review->job->max_nodes || review->job->max_nodes == NO_VAL);
}

/* Whether Slurm counts memory for more CPUs, or by another rule, than the job has named. */
static bool hides_memory(const struct review *review)
{
    uint64_t memory = review->job->pn_min_memory;
    const part_record_t *partition = review->nodes.partition;

    if (memory == NO_VAL64)
        return false;
    if (partition->max_mem_per_cpu || slurm_conf.max_mem_per_cpu ||
        gc_job_defaults_read(partition->job_defaults_list, partition->cr_type).memory_per_gpu)
        return true;
    return (memory & MEM_PER_CPU) &&
           (slurm_conf.select_type_param & (SELECT_SOCKET | SELECT_ONE_TASK_PER_CORE));
}

/* Slurm may find no way to put such tasks on as few nodes as would hold them. */
static bool has_awkward_tasks(const struct gc_request *request)
{
    const struct gc_want *want = &request->wants[0];

    return gc_want_has_tasks(want) &&
           (request->overcommit || (want->tasks_per_gpu && request->cpus_per_task > 1));
}

/* Nodes that the job names may lie in blocks that no job can span, whatever its count. */
static bool names_nodes_in_blocks(const struct review *review)
{
    return review->nodes.named && bit_set_count(review->nodes.named) > 1 &&
           gc_compat_topology() >= GC_TOPOLOGY_BLOCKS;
}

/* Whether something that a gc_request leaves out could turn down a count that seems to run. */
static bool has_other_limits(const struct review *review)
{
    const job_desc_msg_t *job = review->job;
    const part_record_t *partition = review->nodes.partition;

    return review->has_other_gres || review->request.want_count > 1 ||
           has_awkward_tasks(&review->request) ||
           (has_implied_limit(review) && gc_want_has_tasks(&review->request.wants[0])) ||
           (job->reservation && *job->reservation) || job->contiguous == 1 ||
           gc_compat_has_segments(job) || is_given(job->sockets_per_node) ||
           is_given(job->cores_per_socket) || is_given(job->threads_per_core) ||
           is_given(job->ntasks_per_socket) || is_given(job->ntasks_per_core) ||
           partition->max_cpus_per_node != INFINITE || hides_memory(review) ||
           (gc_compat_takes_tasks_as_max_nodes() && is_given(job->ntasks_per_node)) ||
           (is_given(job->pn_min_cpus) &&
            job->pn_min_cpus > MAX(review->request.cpus_per_task, 1) &&
            gc_want_has_tasks(&review->request.wants[0]));
}

/* Slurm refuses such a job itself, or takes it untested to wait for the partition to change. */
static bool is_over_partition(const struct review *review)
{
    const struct gc_request *request = &review->request;
    const part_record_t *partition = review->nodes.partition;
    uint64_t cpus = MAX((uint64_t)request->tasks * request->cpus_per_task, request->cpus);

    return (has_implied_limit(review) && request->tasks > partition->max_nodes) ||
           request->min_nodes > request->max_nodes || request->min_nodes > partition->total_nodes ||
           request->min_nodes < partition->min_nodes ||
           request->asked_nodes > partition->max_nodes ||
           (!request->overcommit && cpus > partition->total_cpus);
}

/* The same goes for a total that the partition's MaxNodes would keep back with no chunks too. */
static bool needs_too_many_nodes(const struct review *review, const struct gc_stock *stock,
                                 uint64_t total)
{
    const part_record_t *partition = review->nodes.partition;
    uint64_t largest = 0;

    for (unsigned i = 0; i < stock->count; i++)
        largest = MAX(largest, stock->supplies[i].node->gpu_count);
    return partition->max_nodes < partition->total_nodes && total > largest * partition->max_nodes;
}

static struct gc_job_owner find_owner(const struct review *review)
{
    const job_desc_msg_t *job = review->job;
    struct gc_job_owner owner = {.user = job->user_id, .partition = review->nodes.partition};
    slurmdb_assoc_rec_t association = {
        .acct = job->account,
        .partition = owner.partition->name,
        .uid = job->user_id,
    };
    slurmdb_qos_rec_t qos = {.name = job->qos};

    if (assoc_mgr_fill_in_assoc(acct_db_conn, &association, accounting_enforce, &owner.association,
                                false) == SLURM_SUCCESS &&
        owner.association) {
        assoc_mgr_get_default_qos_info(owner.association, &qos);
        assoc_mgr_fill_in_qos(acct_db_conn, &qos, accounting_enforce, &owner.qos, false);
    }
    return owner;
}

static void print_denied_rounding(FILE *out, const struct review *review,
                                  const struct gc_stock *stock, const struct gc_request *request)
{
    struct gc_job_owner owner;
    struct gc_split split;
    struct gc_query query;
    uint64_t raised;

    if (!(accounting_enforce & ACCOUNTING_ENFORCE_LIMITS) || review->nodes.has_partitions ||
        !gc_chunks_serve(stock, request, &split))
        return;
    query = gc_query_make(request, split, 0);
    raised = gc_supplies_least_grant(stock->supplies, stock->count, &query);
    if (raised <= query.gpus)
        return;
    owner = find_owner(review);
    if (gc_limits_deny_rounding(&owner, &query, raised))
        fprintf(out,
                "GPUs here are rounded up to whole chunks, which makes %" PRIu64
                " on a node %" PRIu64 ". That is over a limit of your QOS or account.",
                query.gpus, raised);
}

static void review_want(const struct review *review, unsigned w, gc_layout_source *layout_of,
                        char **message)
{
    struct gc_request request = review->request;
    struct gc_stock stock;
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);

    if (!out)
        return;
    request.wants[0] = request.wants[w];
    request.want_count = 1;
    gc_stock_open(&stock, &review->nodes, &request, layout_of);
    stock.has_other_limits |= has_other_limits(review);
    if (!gc_chunks_refuse(&stock, &request)) {
        print_denied_rounding(out, review, &stock, &request);
    } else if (!needs_too_many_nodes(review, &stock, request.wants[0].total)) {
        stock.has_other_limits |= names_nodes_in_blocks(review);
        gc_advice_print(out, &stock, &request);
    }
    gc_stock_close(&stock);
    if (!fclose(out) && length)
        xstrfmtcat(*message, "%s%s", *message ? "\n" : "", text);
    free(text);
}

void gc_review_job(const job_desc_msg_t *job, gc_layout_source *layout_of, char **message)
{
    struct gc_submitted read = {
        .tasks = job->num_tasks,
        .min_nodes = job->min_nodes,
        .max_nodes = job->max_nodes,
        .min_cpus = job->min_cpus,
        .tasks_per_node = job->ntasks_per_node,
        .tasks_per_socket = job->ntasks_per_socket,
        .sockets_per_node = job->sockets_per_node,
        .cpus_per_task = job->cpus_per_task,
        .tasks_per_gpu = job->ntasks_per_tres,
    };
    struct review review = {.job = job};

    if (gc_compat_read_gres(job, &read) == SLURM_SUCCESS && read.gres &&
        gc_submit_nodes_open(&review.nodes, job)) {
        struct gc_jobspec spec = spec_of(&review, &read);

        gc_jobspec_read(&spec, &review.request, NULL);
        review.has_other_gres = (unsigned)list_count(read.gres) > review.request.want_count;
        for (unsigned w = 0; w < review.request.want_count && !is_over_partition(&review); w++)
            review_want(&review, w, layout_of, message);
        gc_submit_nodes_close(&review.nodes);
    }
    FREE_NULL_LIST(read.gres);
}
