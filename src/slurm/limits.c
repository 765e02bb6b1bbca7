/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/limits.h"

#include "src/common/assoc_mgr.h"

static void set_count(uint64_t *counts, char *name, uint64_t count)
{
    slurmdb_tres_rec_t tres = {.type = "gres", .name = name};
    int position = assoc_mgr_find_tres_pos(&tres, false);

    if (position >= 0 && position < slurmctld_tres_cnt)
        counts[position] = count;
}

/* Asks Slurm about a job that has these GPUs and next to nothing else. */
static bool allows(const struct gc_job_owner *owner, const struct gc_query *query,
                   uint64_t per_node)
{
    const char *type = query->request->want_count == 1 ? query->request->wants[0].type : NULL;
    acct_policy_limit_set_t overridden = {.tres = xcalloc(slurmctld_tres_cnt, sizeof(uint16_t))};
    unsigned nodes = gc_query_nodes(query);
    job_desc_msg_t job;
    uint32_t reason;
    bool allowed;

    slurm_init_job_desc_msg(&job);
    job.user_id = owner->user;
    job.min_nodes = job.min_cpus = nodes;
    job.tres_req_cnt = xcalloc(slurmctld_tres_cnt, sizeof(uint64_t));
    job.tres_req_cnt[TRES_ARRAY_NODE] = job.tres_req_cnt[TRES_ARRAY_CPU] = nodes;
    set_count(job.tres_req_cnt, "gpu", per_node * nodes);
    if (type) {
        char *name = xstrdup_printf("gpu:%s", type);

        set_count(job.tres_req_cnt, name, per_node * nodes);
        xfree(name);
    }
    allowed = acct_policy_validate(&job, owner->partition, NULL, owner->association, owner->qos,
                                   &reason, &overridden, false);
    xfree(job.tres_req_cnt);
    xfree(overridden.tres);
    return allowed;
}

bool gc_limits_deny_rounding(const struct gc_job_owner *owner, const struct gc_query *query,
                             uint64_t raised)
{
    return raised > query->gpus && (accounting_enforce & ACCOUNTING_ENFORCE_LIMITS) &&
           owner->association && !allows(owner, query, raised) && allows(owner, query, query->gpus);
}
