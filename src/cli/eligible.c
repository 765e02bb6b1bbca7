/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/eligible.h"

#include "common/wordlist.h"

void gc_nodes_add(bitstr_t *nodes, const int32_t *pairs)
{
    for (; pairs && pairs[0] >= 0; pairs += 2)
        for (int32_t i = pairs[0]; i <= pairs[1] && i < bit_size(nodes); i++)
            bit_set(nodes, i);
}

static bitstr_t *bitmap_of(const int32_t *pairs, uint32_t node_count)
{
    bitstr_t *nodes = bit_alloc(node_count);

    gc_nodes_add(nodes, pairs);
    return nodes;
}

/* For a constraint of features with & and | between them, which Slurm reads from left to right. */
static bool has_features(const char *constraint, const node_info_t *node)
{
    bool result = true;
    char join = '&';

    while (*constraint) {
        size_t length = strcspn(constraint, "&,|");
        bool has = gc_list_has_word(node->features, constraint, length);

        result = join == '|' ? result || has : result && has;
        join = constraint[length];
        constraint += length + (join != '\0');
    }
    return result;
}

static void follow_node_lists(bitstr_t *eligible, const slurm_job_info_t *job, uint32_t node_count)
{
    bitstr_t *excluded = bitmap_of(job->exc_node_inx, node_count);
    bitstr_t *named = bitmap_of(job->req_node_inx, node_count);
    uint32_t count = (uint32_t)bit_set_count(named);

    bit_and_not(eligible, excluded);
    /* --nodelist bounds the nodes only if it names as many as the job may take. */
    if (count && count >= (job->max_nodes ? job->max_nodes : job->num_nodes))
        bit_and(eligible, named);
    FREE_NULL_BITMAP(excluded);
    FREE_NULL_BITMAP(named);
}

struct gc_eligible gc_eligible_find(const slurm_job_info_t *job, const partition_info_t *partition,
                                    const node_info_msg_t *nodes)
{
    const char *constraint = job->features ? job->features : "";
    bool is_simple = !strpbrk(constraint, "*[(");
    struct gc_eligible eligible = {
        .nodes = bitmap_of(partition->node_inx, nodes->record_count),
        .whole_nodes = job->shared == JOB_SHARED_NONE || !partition->max_share,
        .is_too_wide = !is_simple || job->resv_name,
    };

    follow_node_lists(eligible.nodes, job, nodes->record_count);
    for (uint32_t i = 0; is_simple && *constraint && i < nodes->record_count; i++)
        if (!has_features(constraint, &nodes->node_array[i]))
            bit_clear(eligible.nodes, i);
    return eligible;
}

bool gc_next_partition(const partition_info_t **partition, const partition_info_msg_t *all,
                       const slurm_job_info_t *job)
{
    const partition_info_t *next = *partition ? *partition + 1 : all->partition_array;

    for (; next && next < all->partition_array + all->record_count; next++) {
        *partition = next;
        if (gc_list_has_word(job->partition, next->name, strlen(next->name)))
            return true;
    }
    return false;
}

bool gc_job_waits_for_nodes(const slurm_job_info_t *job)
{
    uint32_t reason = job->state_reason;

    return (job->job_state & JOB_STATE_BASE) == JOB_PENDING &&
           (reason == WAIT_NO_REASON || reason == WAIT_RESOURCES || reason == WAIT_PRIORITY ||
            reason == WAIT_NODE_NOT_AVAIL);
}
