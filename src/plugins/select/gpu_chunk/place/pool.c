/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/place/pool.h"

#include "slurm/gpustate.h"

static bool weigh(unsigned index, uint64_t *weight, void *arg)
{
    const struct gc_job_pool *pool = arg;
    const node_record_t *node = node_record_table_ptr[index];

    if (!gc_bits_have(pool->nodes, index) || !node)
        return false;
    /* The scheduler has just set this. cons_tres uses the low byte for its own ends. */
    if (pool->test->call->mode == SELECT_MODE_RUN_NOW)
        *weight = node->sched_weight >> 8;
    else
        *weight = (uint64_t)gc_node_is_asleep(node) << 32 | node->weight;
    return true;
}

/* The word of a bitmap that has the node, with a bit for each that is in or out of it alike. */
static uint64_t same_in(const bitstr_t *nodes, unsigned index)
{
    uint64_t word = gc_bits_word(nodes, index / 64);

    return word >> (index % 64) & 1 ? word : ~word;
}

static uint64_t weigh_alike(unsigned index, void *arg)
{
    const struct gc_job_pool *pool = arg;
    const node_record_t *node = node_record_table_ptr[index];

    if (!node || !gc_bits_have(pool->nodes, index))
        return ~gc_bits_word(pool->nodes, index / 64);
    return gc_bits_word(pool->nodes, index / 64) &
           gc_bits_word(node->config_ptr->node_bitmap, index / 64) &
           same_in(gc_compat_powered_down_nodes(), index) & same_in(booting_node_bitmap, index);
}

static bool limits_group_nodes(const slurmdb_qos_rec_t *qos)
{
    return qos && qos->grp_tres_ctld && qos->grp_tres_ctld[TRES_ARRAY_NODE] != INFINITE64;
}

/*
 * Whether Slurm weighs the job's nodes by their line of slurm.conf and their power state alone. It
 * also favours nodes that need no reboot, lie in a flexible reservation or count against GrpNodes.
 */
static bool weighs_by_config(const job_record_t *job)
{
    for (const slurmdb_assoc_rec_t *owner = job->assoc_ptr; owner && owner->usage;
         owner = owner->usage->parent_assoc_ptr)
        if (owner->grp_tres_ctld && owner->grp_tres_ctld[TRES_ARRAY_NODE] != INFINITE64)
            return false;
    return !slurm_conf.node_features_plugins && !job->resv_ptr &&
           !limits_group_nodes(job->qos_ptr) && !limits_group_nodes(job->part_ptr->qos_ptr);
}

/* The core knows the Types of chunked GPUs alone. */
static bool has_types(const struct gc_job_pool *pool, const gres_node_state_t *gpus)
{
    const struct gc_request *request = pool->query->request;

    for (unsigned w = 0; w < request->want_count; w++)
        if (request->wants[w].type &&
            gc_gpustate_configured(gpus, request->wants[w].type) < MAX(pool->query->shares[w], 1))
            return false;
    return true;
}

static const struct gc_node *read_node(unsigned index, bool ends, void *arg)
{
    const struct gc_job_pool *pool = arg;
    struct gc_job_test *test = pool->test;
    const struct gc_node *state = gc_cluster_node(test->cluster, index, ends);
    const struct gc_cluster_node *kept = &test->cluster->nodes[index];
    const node_record_t *node = node_record_table_ptr[index];

    if (!state || ((!kept->chunks || kept->chunks->devices < state->gpu_count) &&
                   !has_types(pool, kept->gpus)))
        return NULL;
    if (pool->when_idle && !gc_job_is_confined(test->call->job))
        return state;
    if (!pool->when_idle && !gc_cluster_trusts(test->cluster, node)) {
        log_flag(SELECT_TYPE,
                 "gpu_chunk: JobId=%u cannot use node %s: its layout is unknown until it registers",
                 test->call->job->job_id, node->name);
        return NULL;
    }
    return test->call->tail.reserved ? gc_reserved_leave(&test->reserved, state, node) : state;
}

static void explain(const struct gc_query *query, unsigned index, enum gc_offer_result verdict,
                    void *arg)
{
    gc_job_test_explain(((struct gc_job_pool *)arg)->test, query, index, verdict);
}

/* Whether the job, or slurm.conf, asks for an order of nodes that we do not know. */
static bool has_own_order(const job_record_t *job, const struct gc_query *query)
{
    return (job->details->contiguous && !gc_request_is_on_one_node(query->request, query->split)) ||
           gc_compat_has_size_list(job) || gc_compat_shapes_blocks(job) ||
           ((job->bit_flags & SPREAD_JOB) && !query->split.nodes) ||
           (job->details->min_cpus == 1 &&
            xstrcasestr(slurm_conf.sched_params, "pack_serial_at_end"));
}

static void own_nodes(struct gc_job_pool *pool)
{
    if (!pool->owns_nodes)
        pool->nodes = bit_copy(pool->nodes);
    pool->owns_nodes = true;
}

void gc_job_pool_open(struct gc_job_pool *pool, struct gc_job_test *test,
                      const struct gc_query *query, const struct gc_splits *splits, bool when_idle)
{
    static const struct gc_network no_switches;
    const job_record_t *job = test->call->job;

    *pool = (struct gc_job_pool){
        .pool = {&test->cluster->index, test->required, test->required_count, .weigh = weigh,
                 .node = read_node, .explain = gc_job_test_explains() ? explain : NULL, .arg = pool,
                 .alike = !when_idle && weighs_by_config(job) ? weigh_alike : NULL},
        .test = test,
        .query = query,
        .nodes = test->call->nodes,
        .when_idle = when_idle,
    };
    pool->pool.least_loaded =
        (slurm_conf.select_type_param & SELECT_LLN) || (job->part_ptr->flags & PART_FLAG_LLN);
    if (!has_own_order(job, query))
        pool->pool.network = gc_switches_network(&test->cluster->switches);
    /* In cons_tres too, LLN comes before a tree. */
    if (pool->pool.network && pool->pool.least_loaded && !pool->pool.network->has_blocks)
        pool->pool.network = &no_switches;

    for (unsigned k = 0; splits && k < test->supply_count; k++) {
        if (!gc_splits_admit(splits, &test->supplies[k], query->split)) {
            own_nodes(pool);
            bit_and_not(pool->nodes, test->cluster->kinds[k].nodes);
        }
    }
}

void gc_job_pool_close(struct gc_job_pool *pool)
{
    if (pool->owns_nodes)
        FREE_NULL_BITMAP(pool->nodes);
}

bool gc_job_pool_is_uniform(const struct gc_job_pool *pool)
{
    const struct gc_network *network = pool->pool.network;

    return network && !network->has_blocks && !gc_job_is_confined(pool->test->call->job) &&
           (!network->level_count || network->levels[network->level_count - 1].count == 1);
}

void gc_job_pool_keep_sample(struct gc_job_pool *pool, unsigned most)
{
    const struct gc_job_test *test = pool->test;
    bitstr_t *required = test->call->job->details->req_node_bitmap;
    unsigned *kept;

    own_nodes(pool);
    kept = xcalloc(test->cluster->kind_count + 1, sizeof(*kept));
    for (unsigned k = 0; k < test->supply_count; k++)
        kept[k] = test->supplies[k].required;
    GC_EACH_BIT (i, pool->nodes) {
        const struct gc_cluster_node *node = &test->cluster->nodes[i];

        if (!gc_bits_have(required, (unsigned)i) && (!node->gpus || kept[node->kind]++ >= most))
            bit_clear(pool->nodes, i);
    }
    xfree(kept);
}
