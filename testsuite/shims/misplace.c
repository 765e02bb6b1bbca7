/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Preloaded into slurmctld, this makes cons_tres select GPUs 0 and 1 for a job named "misplace". */
#include "slurm/compat_ctld.h"

static int misplace_gres(void *item, void *unused)
{
    const gres_job_state_t *state = ((gres_state_t *)item)->gres_data;

    (void)unused;
    for (uint32_t i = 0; state->gres_bit_select && i < state->total_node_cnt; i++) {
        if (state->gres_bit_select[i]) {
            bit_clear_all(state->gres_bit_select[i]);
            bit_nset(state->gres_bit_select[i], 0, 1);
        }
    }
    return 0;
}

static int misplace_job(void *item, void *resources)
{
    job_record_t *job = item;

    if (job->job_resrcs == resources && !xstrcmp(job->name, "misplace"))
        list_for_each(job->gres_list_req, misplace_gres, NULL);
    return 0;
}

/* cons_tres calls this just after it has selected a job's GPUs. */
int build_job_resources_cpu_array(job_resources_t *job_resrcs_ptr)
{
    int (*next)(job_resources_t *) = dlsym(RTLD_NEXT, "build_job_resources_cpu_array");

    if (&job_list)
        list_for_each_ro(job_list, misplace_job, job_resrcs_ptr);
    return next(job_resrcs_ptr);
}
