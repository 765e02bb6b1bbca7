/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/place/commit.h"

#include "plugins/select/gpu_chunk/quirks/features.h"
#include "plugins/select/gpu_chunk/quirks/mask.h"
#include "slurm/hardware.h"

static uint64_t selected_count(const gres_job_state_t *want, unsigned index)
{
    return want->gres_cnt_node_select && index < want->total_node_cnt
               ? want->gres_cnt_node_select[index]
               : 0;
}

static bitstr_t *selected_gpus(const gres_job_state_t *want, unsigned index)
{
    return want->gres_bit_select && selected_count(want, index) ? want->gres_bit_select[index]
                                                                : NULL;
}

bool gc_commit_lacks_total(const struct gc_attempt *attempt)
{
    const struct gc_job_test *test = attempt->test;

    for (unsigned w = 0; !test->part_nodes && w < test->request.want_count; w++) {
        uint64_t total = 0;

        GC_EACH_BIT (i, attempt->nodes)
            total += selected_count(test->wants[w], (unsigned)i);
        if (total < test->request.wants[w].total)
            return true;
    }
    return false;
}

bool gc_commit_lacks_gpus(const struct gc_attempt *attempt)
{
    const struct gc_job_test *test = attempt->test;

    for (unsigned w = 0; w < test->request.want_count; w++) {
        uint64_t share = attempt->query->shares[w], total = 0;

        for (const struct gc_shown_node *shown = attempt->shown;
             shown < attempt->shown + attempt->count; shown++) {
            uint64_t count = selected_count(test->wants[w], shown->index);

            if (gc_attempt_chose(attempt, shown) && count < share &&
                (shown->offer.domain[w] != GC_UNCHUNKED || test->request.wants[w].per_node))
                return true;
            total += gc_attempt_chose(attempt, shown) ? count : 0;
        }
        if (attempt->query->split.nodes &&
            total < share * gc_job_test_least_nodes(test, attempt->query))
            return true;
    }
    return false;
}

/* The cores that the job has on the `count` sockets from `first`, of its node at `offset`. */
static unsigned cores_on(const job_record_t *job, const node_record_t *node, uint32_t offset,
                         int32_t first, int32_t count)
{
    int32_t size = (int32_t)gc_hardware_socket_cores(node);
    int32_t start = get_job_resources_offset(job->job_resrcs, offset, 0, 0);

    return start < 0
               ? 0
               : (unsigned)bit_set_count_range(job->job_resrcs->core_bitmap, start + first * size,
                                               start + (first + count) * size);
}

/* cons_tres can count CPUs that it gives no cores for, or threads that the tasks may not use. */
static bool lacks_cores(const struct gc_attempt *attempt)
{
    const job_record_t *job = attempt->test->call->job;
    const struct gc_query *query = attempt->query;
    unsigned offset = 0;

    GC_EACH_BIT (i, job->job_resrcs->node_bitmap) {
        const node_record_t *node = node_record_table_ptr[i];
        int32_t sockets = node->tot_cores / (int32_t)gc_hardware_socket_cores(node);
        unsigned cores = cores_on(job, node, offset++, 0, sockets);
        unsigned threads = attempt->test->cluster->nodes[i].node.threads;

        if (cores * threads < query->need.due_cpus ||
            cores * gc_query_threads(query, threads) < query->need.task_cpus)
            return true;
    }
    return false;
}

bool gc_commit_lacks_cpus(const struct gc_attempt *attempt)
{
    const struct gc_request *request = &attempt->test->request;
    const job_resources_t *resources = attempt->test->call->job->job_resrcs;
    uint64_t total = 0;

    for (uint32_t i = 0; i < resources->nhosts; i++) {
        if (resources->cpus[i] < attempt->query->need.due_cpus)
            return true;
        total += resources->cpus[i];
    }
    return (total < request->cpus && !attempt->test->part_nodes) ||
           (resources->core_bitmap && lacks_cores(attempt));
}

/* Whether cons_tres had the job as plain Slurm gives it, so that what it makes of that stands. */
static bool is_as_slurm(const struct gc_attempt *attempt)
{
    return attempt->wording == GC_WORDING_AS_SLURM && !attempt->was_unbound;
}

/* The sockets of the GPUs that the job has on the node; 0 for any. */
static uint64_t sockets_of_gpus(const struct gc_attempt *attempt, const struct gc_shown_node *shown)
{
    const struct gc_job_test *test = attempt->test;
    const struct gc_node *node = &test->cluster->nodes[shown->index].node;
    uint64_t sockets = 0;

    if (shown->offer.sockets || is_as_slurm(attempt))
        return shown->offer.sockets;
    for (unsigned w = 0; w < test->request.want_count; w++) {
        bitstr_t *bits = selected_gpus(test->wants[w], shown->index);

        GC_EACH_BIT (i, bits) {
            if (i >= node->gpu_count || !node->gpus[i].sockets)
                return 0;
            sockets |= node->gpus[i].sockets;
        }
    }
    return sockets;
}

static bool has_far_cores(const struct gc_attempt *attempt, const struct gc_shown_node *shown)
{
    const node_record_t *node = node_record_table_ptr[shown->index];
    uint64_t near = sockets_of_gpus(attempt, shown);
    int32_t sockets = node->tot_cores / (int32_t)gc_hardware_socket_cores(node);
    int32_t offset =
        shown->index ? bit_set_count_range(attempt->nodes, 0, (int32_t)shown->index) : 0;

    for (int32_t s = 0; near && s < sockets; s++)
        if (!(near >> s & 1) && cores_on(attempt->test->call->job, node, (uint32_t)offset, s, 1))
            return true;
    return false;
}

/* cons_tres took as many GPUs as were asked for, from among those granted. */
static void raise_count(gres_job_state_t *want, const struct gc_shown_node *shown,
                        const struct gc_domain *domain, bitstr_t *bits)
{
    for (unsigned i = 0; domain->tree->round_up && i < domain->tree->gpus; i++) {
        unsigned index = domain->devices[i];

        if (!gc_set_has(&shown->offer.granted, index) || index >= bit_size(bits) ||
            bit_test(bits, index))
            continue;
        bit_set(bits, index);
        want->gres_cnt_node_select[shown->index]++;
        want->total_gres++;
        gc_compat_limit_by_total(want);
    }
}

/* Whether the job's cores were chosen in a way that ties it to the sockets of its GPUs. */
static bool keeps_to_sockets(const struct gc_attempt *attempt, unsigned w, unsigned index)
{
    const struct gc_request *request = &attempt->test->request;

    return request->binds || request->sockets_per_node || request->wants[w].per_socket ||
           gc_compat_restricts_cores(node_record_table_ptr[index]);
}

/* cons_tres has picked GPUs of a domain that prefers chunks. As many may lie closer together. */
static void align(const struct gc_attempt *attempt, const struct gc_shown_node *shown,
                  bitstr_t *bits)
{
    struct gc_node_copy copy;
    struct gc_node *node = gc_node_copy(&copy, &attempt->test->cluster->nodes[shown->index].node);
    struct gc_set held = {0};

    gc_set_add_bits(&held, bits);
    for (unsigned i = 0; i < node->gpu_count; i++)
        node->gpus[i].withheld |= !gc_set_has(&shown->offer.shown, i);
    gc_choose_closer(node, &held);
    bit_clear_all(bits);
    GC_SET_EACH (index, &held)
        bit_set(bits, index);
}

/* Judges by the layout and by Slurm's own records, not by what was offered. */
static bool is_sound(const struct gc_attempt *attempt, unsigned w, unsigned index, bitstr_t *bits)
{
    const struct gc_cluster_node *kept = &attempt->test->cluster->nodes[index];
    struct gc_set held = {0}, positions, busy;
    unsigned count;

    gc_set_add_bits(&held, bits);
    count = gc_set_count(&held);
    if (count != selected_count(attempt->test->wants[w], index))
        return false;
    for (unsigned d = 0; d < kept->chunks->layout.count; d++) {
        const struct gc_domain *domain = &kept->chunks->layout.domains[d];

        gc_domain_positions(domain, &held, &positions);
        if (gc_set_count(&positions) && !domain->tree->prefers &&
            (gc_set_count(&positions) != count || !gc_tree_allows(domain->tree, &positions) ||
             count != gc_tree_grant(domain->tree, attempt->query->shares[w])))
            return false;
    }
    if (attempt->test->call->mode != SELECT_MODE_RUN_NOW)
        return true;
    gc_gpustate_busy(kept->gpus, &busy);
    gc_set_keep(&busy, &held);
    return !gc_set_count(&busy);
}

static int commit_node(const struct gc_attempt *attempt, const struct gc_shown_node *shown)
{
    const struct gc_job_test *test = attempt->test;
    const struct gc_chunks *chunks = test->cluster->nodes[shown->index].chunks;

    for (unsigned w = 0; w < test->request.want_count; w++) {
        bitstr_t *bits = selected_gpus(test->wants[w], shown->index);
        int domain = shown->offer.domain[w];
        char text[128] = "none";

        if (attempt->question == GC_ASK_IDLE || (!bits && domain == GC_UNCHUNKED))
            continue;
        if (bits && domain != GC_UNCHUNKED)
            raise_count(test->wants[w], shown, &chunks->layout.domains[domain], bits);
        else if (bits && attempt->query->split.is_plain && !attempt->candidates &&
                 test->call->mode == SELECT_MODE_RUN_NOW && test->request.want_count == 1 &&
                 !keeps_to_sockets(attempt, w, shown->index))
            align(attempt, shown, bits);
        if (bits && is_sound(attempt, w, shown->index, bits))
            continue;
        if (bits)
            bit_fmt(text, sizeof(text), bits);
        error("gpu_chunk: JobId=%u is not started: cons_tres selected GPUs %s on node %s, which "
              "are not a free chunk of the count asked for (%s)",
              test->call->job->job_id, text, node_record_table_ptr[shown->index]->name,
              chunks->brief);
        return SLURM_ERROR;
    }
    return SLURM_SUCCESS;
}

/* With counts of features, cons_tres can deal a node more GPUs than it has memory for. */
static bool overfills_memory(const struct gc_attempt *attempt)
{
    const job_record_t *job = attempt->test->call->job;
    const job_resources_t *resources = job->job_resrcs;
    unsigned at = 0;

    if (!gc_features_have_counts(job) || !resources->memory_allocated ||
        !(slurm_conf.select_type_param & SELECT_MEMORY))
        return false;
    GC_EACH_BIT (i, resources->node_bitmap)
        if (resources->memory_allocated[at++] > node_record_table_ptr[i]->real_memory)
            return true;
    return false;
}

/*
 * cons_tres takes the nodes of a total's parts as they are, even with --contiguous. It can also
 * leave a gap in a job that it would not have started with enforce-binding.
 */
static bool leaves_gap(const struct gc_attempt *attempt)
{
    const struct gc_job_test *test = attempt->test;

    return test->call->job->details->contiguous && !test->part_nodes &&
           (attempt->was_unbound ||
            (attempt->query->split.nodes && gc_features_have_counts(test->call->job))) &&
           test->cluster->switches.topology != GC_TOPOLOGY_BLOCKS &&
           bit_fls(attempt->nodes) - bit_ffs(attempt->nodes) >= bit_set_count(attempt->nodes);
}

int gc_commit(const struct gc_attempt *attempt)
{
    const struct gc_shown_node *end = attempt->shown + attempt->count;

    if (gc_commit_lacks_gpus(attempt) || gc_commit_lacks_total(attempt) || leaves_gap(attempt) ||
        (attempt->query->split.is_plain && overfills_memory(attempt)) ||
        (!is_as_slurm(attempt) && gc_commit_lacks_cpus(attempt)))
        return SLURM_ERROR;
    for (const struct gc_shown_node *shown = attempt->shown; shown < end; shown++)
        if (attempt->test->request.binds && gc_attempt_chose(attempt, shown) &&
            has_far_cores(attempt, shown))
            return SLURM_ERROR;
    for (const struct gc_shown_node *shown = attempt->shown; shown < end; shown++)
        if (gc_attempt_chose(attempt, shown) && gc_attempt_masks(attempt, shown) &&
            commit_node(attempt, shown) != SLURM_SUCCESS)
            return SLURM_ERROR;
    return SLURM_SUCCESS;
}
