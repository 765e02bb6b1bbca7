/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Runs the jobs on standard input, each a line "slot gpus cpus minutes", through Slurm's API, which
 * is far quicker than its commands. A job ends the last one of its slot, and is dropped if it
 * cannot start at once. For each it prints the slot, and "node cores gpus" if it started.
 */
#include <err.h>
#include <signal.h>
#include <unistd.h>

#include "slurm/compat_client.h"

enum {
    MAX_SLOTS = 1024,
    POLL_MICROSECONDS = 500,
};

static job_info_msg_t *load(uint32_t id)
{
    job_info_msg_t *jobs;

    if (gc_compat_load_job(&jobs, id, SHOW_DETAIL))
        errx(1, "job %u: %s", id, slurm_strerror(errno));
    return jobs;
}

/* Slurm passes over a node on which a job is completing. */
static void end_job(uint32_t id)
{
    char name[16];

    snprintf(name, sizeof(name), "%u", id);
    if (slurm_kill_job2(name, SIGKILL, 0, NULL))
        errx(1, "ending job %u: %s", id, slurm_strerror(errno));
    for (bool is_completing = true; is_completing;) {
        job_info_msg_t *jobs;

        usleep(POLL_MICROSECONDS);
        jobs = load(id);
        is_completing = jobs->job_array->job_state & JOB_COMPLETING;
        slurm_free_job_info_msg(jobs);
    }
}

/* Returns 0 if it cannot start. */
static uint32_t start_job(unsigned long gpus, unsigned long cpus, unsigned long minutes)
{
    resource_allocation_response_msg_t *reply;
    job_desc_msg_t job;
    char gres[32];
    uint32_t id;

    slurm_init_job_desc_msg(&job);
    snprintf(gres, sizeof(gres), "%s%lu", gc_compat_gpu_prefix(), gpus);
    job.tres_per_node = gres;
    job.name = "churn";
    job.user_id = getuid();
    job.group_id = getgid();
    job.immediate = 1;
    job.min_cpus = job.pn_min_cpus = job.cpus_per_task = (uint16_t)cpus;
    job.bitflags |= JOB_CPUS_SET;
    job.time_limit = (uint32_t)minutes;
    if (slurm_allocate_resources(&job, &reply)) {
        if (errno != ESLURM_NODES_BUSY && errno != ESLURM_CAN_NOT_START_IMMEDIATELY)
            errx(1, "starting a job: %s", slurm_strerror(errno));
        return 0;
    }
    id = gc_compat_allocated_job_id(reply);
    slurm_free_resource_allocation_response_msg(reply);
    return id;
}

static void print_placement(uint32_t id)
{
    job_info_msg_t *jobs = load(id);
    const slurm_job_info_t *job = jobs->job_array;
    const char *gpus = job->gres_detail_cnt ? strstr(job->gres_detail_str[0], "IDX:") : NULL;
    char cores[256];

    if (!gpus || !job->job_resrcs)
        errx(1, "job %u has no GPUs or no CPUs", id);
    bit_fmt(cores, sizeof(cores), job->job_resrcs->core_bitmap);
    gpus += strlen("IDX:");
    printf(" %s %s %.*s", job->nodes, cores, (int)strcspn(gpus, ")"), gpus);
    slurm_free_job_info_msg(jobs);
}

int main(void)
{
    static uint32_t slots[MAX_SLOTS];
    char line[64];

    slurm_init(NULL);
    while (fgets(line, sizeof(line), stdin)) {
        unsigned long field[4];
        char *rest = line;

        for (unsigned i = 0; i < 4; i++)
            field[i] = strtoul(rest, &rest, 10);
        if (field[0] >= MAX_SLOTS)
            errx(2, "there are %d slots", MAX_SLOTS);
        if (slots[field[0]])
            end_job(slots[field[0]]);
        slots[field[0]] = start_job(field[1], field[2], field[3]);
        printf("%lu", field[0]);
        if (slots[field[0]])
            print_placement(slots[field[0]]);
        putchar('\n');
    }
    return 0;
}
