/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/preview/dbd.h"

#include "cli/client.h"

#include "slurm/slurmdb.h"
#include "src/common/slurm_protocol_api.h"
#include "src/common/slurmdb_defs.h"

static const time_t SECONDS_READ = (time_t)30 * 24 * 3600;

struct reading {
    struct gc_past *past;
    gc_list_t *tres;
    struct gc_error *err;
};

/* slurmdbd gives TRES by number. Returns them by name, to xfree(). */
static char *name_tres(const struct reading *reading, char *numbered)
{
    return slurmdb_make_tres_string_from_simple(numbered, reading->tres, NO_VAL,
                                                CONVERT_NUM_UNIT_EXACT, 0, NULL);
}

static int add_job(void *item, void *arg)
{
    const slurmdb_job_rec_t *record = item;
    const struct reading *reading = arg;
    char *allocated = name_tres(reading, record->tres_alloc_str);
    char *requested = name_tres(reading, record->tres_req_str);
    char *user = record->user ? xstrdup(record->user) : xstrdup_printf("%u", record->uid);
    char *tasks = xstrdup(record->array_task_str);
    struct gc_accounted job = {
        .user = user,
        .partitions = record->partition,
        .allocated = allocated,
        .requested = requested,
        .submit = (uint32_t)record->submit,
        .eligible = (uint32_t)record->eligible < NO_VAL ? (uint32_t)record->eligible : 0,
        .start = (uint32_t)record->start < NO_VAL ? (uint32_t)record->start : 0,
        .end = (uint32_t)record->end,
        .limit = record->timelimit < NO_VAL / 60 ? record->timelimit * 60 : 0,
    };
    int rc;

    xlate_array_task_str(&tasks, 0, NULL);
    job.array_tasks = tasks;
    rc = gc_past_add(reading->past, &job, reading->err);
    xfree(allocated);
    xfree(requested);
    xfree(user);
    xfree(tasks);
    return rc;
}

int gc_dbd_read(struct gc_past *past, struct gc_error *err)
{
    slurmdb_tres_cond_t all_tres = {.with_deleted = 1};
    slurmdb_job_cond_t recent = {
        .db_flags = SLURMDB_JOB_FLAG_NOTSET,
        .flags = JOBCOND_FLAG_NO_STEP | JOBCOND_FLAG_NO_TRUNC,
        .usage_start = time(NULL) - SECONDS_READ,
    };
    struct reading reading = {.past = past, .err = err};
    gc_list_t *jobs = NULL;
    void *connection;
    int rc;

    if (!xstrstr(slurm_conf.accounting_storage_type, "slurmdbd"))
        return gc_fail(err, "slurm.conf names no slurmdbd to read jobs from; use --sacct FILE");
    recent.cluster_list = list_create(NULL);
    list_append(recent.cluster_list, slurm_conf.cluster_name);
    errno = 0;
    connection = slurmdb_connection_get(NULL);
    if (errno || !(reading.tres = slurmdb_tres_get(connection, &all_tres)) ||
        !(jobs = slurmdb_jobs_get(connection, &recent)))
        rc = gc_client_fail(err, "read jobs from slurmdbd");
    else
        rc = list_for_each(jobs, add_job, &reading) < 0 ? -1 : 0;
    past->latest = MAX(past->latest, (uint32_t)time(NULL));
    FREE_NULL_LIST(jobs);
    FREE_NULL_LIST(reading.tres);
    FREE_NULL_LIST(recent.cluster_list);
    slurmdb_connection_close(&connection);
    return rc;
}
