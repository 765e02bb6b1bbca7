/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/quirks/features.h"

struct counts {
    unsigned sum, most;
    bool are_apart; /* no node serves two of them, as in "[a*1&b*2]" */
};

static int add_count(void *item, void *arg)
{
    const job_feature_t *feature = item;
    struct counts *counts = arg;

    counts->sum += feature->count;
    counts->most = MAX(counts->most, feature->count);
    counts->are_apart |= feature->op_code == FEATURE_OP_XAND;
    return 0;
}

bool gc_features_have_counts(const job_record_t *job)
{
    return xstrchr(job->details->features, '*') || xstrchr(job->details->prefer, '*');
}

unsigned gc_features_whole_job_nodes(const struct gc_call *call)
{
    const job_record_t *job = call->job;
    struct counts counts = {0};
    unsigned nodes;

    if (job->details->feature_list)
        list_for_each_ro(job->details->feature_list, add_count, &counts);
    if (!counts.sum && job->details->prefer_list)
        list_for_each_ro(job->details->prefer_list, add_count, &counts);
    if (!counts.sum)
        return 0;
    /* The count of nodes in the job's details is that of the part. This one is as submitted. */
    nodes = (unsigned)MAX(counts.are_apart ? counts.sum : counts.most,
                          job->tres_req_cnt ? job->tres_req_cnt[TRES_ARRAY_NODE] : 0);
    if (nodes > call->min_nodes)
        return nodes;
    /* The scheduler's last test, of the whole job, requires the nodes of the parts. */
    return call->mode != SELECT_MODE_WILL_RUN && !job->details->req_node_bitmap ? call->min_nodes
                                                                                : 0;
}
