/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/probe.h"

#include "keys/answer.h"
#include "slurm/compat.h"

#include "src/common/slurm_protocol_api.h"

enum {
    MAX_THREADS = 64
};

struct work {
    struct gc_probe *probes;
    size_t count, next;
};

static void ask(struct gc_probe *probe)
{
    job_id_request_msg_t question = {.job_pid = GC_QUESTION_PID};
    slurm_msg_t msg;
    int rc;

    slurm_msg_t_init(&msg);
    slurm_msg_set_r_uid(&msg, SLURM_AUTH_UID_ANY);
    slurm_set_addr(&msg.address, probe->port, probe->host);
    msg.msg_type = REQUEST_JOB_ID;
    msg.data = &question;
    if (slurm_addr_is_unspec(&msg.address) || slurm_send_recv_rc_msg_only_one(&msg, &rc, 0))
        return;
    probe->preloaded = (rc & ~GC_ANSWER_FLAGS) == GC_ANSWER;
    /* Any other code, such as a refusal of our credential, says nothing about the preload. */
    probe->replied = probe->preloaded || rc == ESLURM_INVALID_JOB_ID;
    probe->plugindir_at_start = probe->preloaded && rc & GC_ANSWER_PLUGINDIR_AT_START;
    probe->plugindir_now = probe->preloaded && rc & GC_ANSWER_PLUGINDIR_NOW;
}

static void *ask_remaining(void *arg)
{
    struct work *work = arg;
    size_t i;

    while ((i = __atomic_fetch_add(&work->next, 1, __ATOMIC_RELAXED)) < work->count)
        ask(&work->probes[i]);
    return NULL;
}

/* Slurm's own fan-out would wait for each dead node, and have other nodes pass the question on. */
void gc_probe_all(struct gc_probe *probes, size_t count)
{
    struct work work = {probes, count, 0};
    pthread_t threads[MAX_THREADS];
    size_t started = 0;

    while (started + 1 < MIN(count, MAX_THREADS) &&
           !pthread_create(&threads[started], NULL, ask_remaining, &work))
        started++;
    ask_remaining(&work);
    while (started)
        pthread_join(threads[--started], NULL);
}
