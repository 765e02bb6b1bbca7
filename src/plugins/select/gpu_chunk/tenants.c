/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/tenants.h"

#include "plugins/select/gpu_chunk/nodegpus.h"

static struct gc_tenants tenants;
static unsigned job_room, holding_room;
static time_t read_at; /* 0 if it must be read again */

struct holding_walk {
    bitstr_t *nodes;
    gc_holding_visit *visit;
    void *arg;
};

static int walk_gres(void *item, void *arg)
{
    const gres_state_t *gres = item;
    const gres_job_state_t *state = gres->gres_data;
    const struct holding_walk *walk = arg;
    bitoff_t index, size = bit_size(walk->nodes);

    if (!state->gres_bit_alloc ||
        (gres->plugin_id != gc_gpu_plugin_id() && !gres_id_shared(gres->config_flags)))
        return 0;
    index = bit_ffs(walk->nodes);
    for (uint32_t offset = 0; offset < state->node_cnt && index >= 0 && index < size; index++) {
        if (!bit_test(walk->nodes, index))
            continue;
        if (state->gres_bit_alloc[offset])
            walk->visit((int)index, state->gres_bit_alloc[offset], walk->arg);
        offset++;
    }
    return 0;
}

void gc_job_visit_holdings(job_record_t *job, gc_holding_visit *visit, void *arg)
{
    struct holding_walk walk = {job->job_resrcs ? job->job_resrcs->node_bitmap : NULL, visit, arg};

    if (gc_job_is_tenant(job) && walk.nodes && job->gres_list_alloc)
        list_for_each_ro(job->gres_list_alloc, walk_gres, &walk);
}

static void add_holdings(int node_index, bitstr_t *gpus, void *tenant)
{
    struct gc_set held = {0};

    gc_set_add_bits(&held, gpus);
    GC_SET_EACH (index, &held) {
        if (tenants.holding_count == holding_room) {
            holding_room += holding_room / 4 + GC_MAX_DEVICES;
            xrealloc_nz(tenants.holdings, holding_room * sizeof(*tenants.holdings));
        }
        tenants.holdings[tenants.holding_count++] = (struct gc_holding){node_index, index};
        ((struct gc_tenant *)tenant)->holdings++;
    }
}

static int add_tenant(void *item, void *unused)
{
    job_record_t *job = item;
    struct gc_tenant *tenant;

    (void)unused;
    if (!gc_job_is_tenant(job))
        return 0;
    if (tenants.count == job_room) {
        job_room += job_room / 4 + 1;
        xrealloc_nz(tenants.jobs, job_room * sizeof(*tenants.jobs));
    }
    tenant = &tenants.jobs[tenants.count++];
    *tenant = (struct gc_tenant){job->end_time, job->job_id, gc_job_leader_id(job), .node = -1};
    if (!job->het_job_id && job->node_bitmap && job->job_resrcs && job->job_resrcs->nhosts == 1)
        tenant->node = (int)bit_ffs(job->node_bitmap);
    gc_job_visit_holdings(job, add_holdings, tenant);
    return 0;
}

/*
 * Every job starts through a test that is not backfill's, so none is ever missed. Jobs end or
 * change their limits only while backfill yields its locks; it then gives up the cycle, or under
 * bf_continue goes on with a plan that is as dated. No two cycles share a second.
 */
void gc_tenants_expire(const struct gc_call *call)
{
    static bool follows_backfill;
    bool is_backfill = call->mode == SELECT_MODE_WILL_RUN && (call->job->bit_flags & BACKFILL_TEST);

    if (!is_backfill || !follows_backfill || read_at != time(NULL))
        read_at = 0;
    follows_backfill = is_backfill;
}

const struct gc_tenants *gc_tenants_get(void)
{
    if (!read_at) {
        read_at = time(NULL);
        tenants.count = tenants.holding_count = 0;
        list_for_each_ro(job_list, add_tenant, NULL);
    }
    return &tenants;
}

void gc_tenants_clear(void)
{
    xfree(tenants.jobs);
    xfree(tenants.holdings);
    job_room = holding_room = 0;
    read_at = 0;
}
