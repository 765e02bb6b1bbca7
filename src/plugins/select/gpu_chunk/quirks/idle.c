/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/quirks/idle.h"

#include "plugins/select/gpu_chunk/locks.h"

static void clear_job(struct gc_idle *idle, job_record_t *job)
{
    idle->job.licenses = job->license_list;
    idle->job.switches = job->req_switch;
    idle->job.total_cpus = job->total_cpus;
    idle->job.memory = job->details->pn_min_memory;
    idle->job.flags = job->bit_flags;
    job->license_list = NULL;
    job->req_switch = 0;
    /* Or cons_tres would pass over a node whose last job is completing. */
    job->bit_flags |= BACKFILL_TEST;
}

void gc_idle_enter(struct gc_idle *idle, struct gc_call *call, bool keeps_reservation,
                   gres_job_state_t *const *wants, unsigned want_count)
{
    unsigned saved = 0;

    GC_ASSERT_LOCKS(GC_HOLDS(NODE_LOCK, WRITE_LOCK) && GC_HOLDS(JOB_LOCK, WRITE_LOCK));
    *idle = (struct gc_idle){
        .rows = select_part_record,
        .no_rows = {.num_rows = 1, .part_ptr = call->job->part_ptr},
        .usage = xcalloc_nz((size_t)bit_set_count(call->nodes) + 1, sizeof(*idle->usage)),
        .nodes = bit_copy(call->nodes),
        .want_count = want_count,
    };
    select_part_record = &idle->no_rows;
    GC_EACH_BIT (i, idle->nodes) {
        idle->usage[saved++] = select_node_usage[i];
        select_node_usage[i] = (node_use_record_t){.gres_list = select_node_usage[i].gres_list};
    }
    for (unsigned w = 0; w < want_count; w++) {
        idle->wants[w].state = wants[w];
        idle->wants[w].total = wants[w]->total_gres;
        idle->wants[w].had_selection = wants[w]->gres_bit_select || wants[w]->gres_cnt_node_select;
    }
    clear_job(idle, call->job);
    call->mode = SELECT_MODE_RUN_NOW;
    call->candidates = NULL;
    call->tail = gc_compat_tail_now(&call->tail, keeps_reservation ? NULL : &idle->no_reservations);
}

/* Its arrays have a place for every node, which is too much to keep for each waiting job. */
static void drop_selection(gres_job_state_t *want, bitstr_t *nodes)
{
    GC_EACH_BIT (i, nodes)
        if (want->gres_bit_select && i < (int)want->total_node_cnt)
            FREE_NULL_BITMAP(want->gres_bit_select[i]);
    xfree(want->gres_bit_select);
    xfree(want->gres_cnt_node_select);
    want->total_node_cnt = 0;
}

void gc_idle_leave(struct gc_idle *idle, job_record_t *job)
{
    unsigned saved = 0;

    free_job_resources(&job->job_resrcs);
    job->license_list = idle->job.licenses;
    job->req_switch = idle->job.switches;
    job->total_cpus = idle->job.total_cpus;
    job->details->pn_min_memory = idle->job.memory;
    job->bit_flags = idle->job.flags;
    for (unsigned w = 0; w < idle->want_count; w++) {
        idle->wants[w].state->total_gres = idle->wants[w].total;
        if (!idle->wants[w].had_selection)
            drop_selection(idle->wants[w].state, idle->nodes);
    }
    GC_EACH_BIT (i, idle->nodes)
        select_node_usage[i] = idle->usage[saved++];
    select_part_record = idle->rows;
    xfree(idle->usage);
    FREE_NULL_BITMAP(idle->nodes);
}
