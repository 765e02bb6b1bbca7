/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/place/drained.h"

#include "plugins/select/gpu_chunk/place/notice.h"
#include "plugins/select/gpu_chunk/place/test.h"
#include "plugins/select/gpu_chunk/quirks/mask.h"
#include "plugins/select/gpu_chunk/quirks/shares.h"

#define NOTICE "Waiting for a drained GPU to be resumed; see gpu-chunk status"

bool gc_drained_are_heeded(const struct gc_last_call *last, const struct gc_call *call)
{
    return call->mode != SELECT_MODE_TEST_ONLY ||
           (!call->victims && last->failed_to_start == call->job);
}

static int is_gpu_or_share(void *item, void *unused)
{
    const gres_state_t *gres = item;

    (void)unused;
    return gres->plugin_id == gc_gpu_plugin_id() || gres_id_shared(gres->config_flags);
}

static bool meets_drains(const struct gc_call *call)
{
    job_record_t *job = call->job;

    return gc_table_has_drains(call->table, call->nodes) && job->details && job->part_ptr &&
           job->gres_list_req && list_find_first_ro(job->gres_list_req, is_gpu_or_share, job);
}

/* Whether the job asks for GPUs, and the call's nodes have drained ones to keep from it. */
static bool is_at_risk(const struct gc_call *call)
{
    return call->heeds_drains && meets_drains(call);
}

/* Slurm's own reason says that the nodes may be reserved. */
static void set_notice(job_record_t *job, bool is_held_back)
{
    if (is_held_back == !xstrcmp(job->system_comment, NOTICE))
        return;
    gc_notice_clear(job);
    if (!is_held_back)
        xfree(job->system_comment);
    else if (!job->system_comment)
        job->system_comment = xstrdup(NOTICE);
    else
        return;
    last_job_update = time(NULL);
}

void gc_drained_follow_call(struct gc_last_call *last, const struct gc_call *call, int rc)
{
    bool starts = call->mode == SELECT_MODE_RUN_NOW, tests = call->mode == SELECT_MODE_TEST_ONLY;
    bool passed = rc == SLURM_SUCCESS;

    if (tests && !call->victims && last->failed_in_service == call->job)
        set_notice(call->job, passed && meets_drains(call));
    else if (passed && (starts || (tests && call->heeds_drains)))
        set_notice(call->job, false);
    last->failed_to_start = !passed && starts ? call->job : NULL;
    last->failed_in_service = !passed && tests && call->heeds_drains ? call->job : NULL;
}

int gc_drained_call_cons_tres(const struct gc_call *call)
{
    struct gc_hidden_shares hidden = {0};
    int rc;

    if (!is_at_risk(call))
        return gc_call_cons_tres(call);
    if (gc_job_takes_whole_nodes(call->job))
        bit_and_not(call->nodes, call->table->drained_nodes);
    else
        gc_shares_hide_drained(call, &hidden);
    rc = gc_call_has_nodes(call) ? gc_call_cons_tres(call) : SLURM_ERROR;
    gc_shares_reveal(&hidden);
    return rc;
}

struct drained_node {
    unsigned index;
    const struct gc_drains *drains;
};

static int selects_drained(void *item, void *arg)
{
    const gres_job_state_t *wanted = ((gres_state_t *)item)->gres_data;
    const struct drained_node *node = arg;
    struct gc_set selected = {0};

    if (!is_gpu_or_share(item, NULL) || !wanted->gres_bit_select ||
        node->index >= wanted->total_node_cnt)
        return false;
    gc_set_add_bits(&selected, wanted->gres_bit_select[node->index]);
    for (unsigned i = 0; i < node->drains->count; i++)
        if (gc_set_has(&selected, node->drains->gpu[i].index))
            return true;
    return false;
}

int gc_drained_check(const struct gc_call *call)
{
    if (call->mode != SELECT_MODE_RUN_NOW || !call->job->job_resrcs || !is_at_risk(call))
        return SLURM_SUCCESS;
    GC_EACH_COMMON_BIT (i, call->nodes, call->table->drained_nodes) {
        struct drained_node node = {(unsigned)i, &call->table->entries[i].drains};

        if (!list_find_first_ro(call->job->gres_list_req, selects_drained, &node))
            continue;
        error("gpu_chunk: JobId=%u is not started: cons_tres selected a drained GPU of node %s",
              call->job->job_id, node_record_table_ptr[i]->name);
        free_job_resources(&call->job->job_resrcs);
        return SLURM_ERROR;
    }
    return SLURM_SUCCESS;
}
