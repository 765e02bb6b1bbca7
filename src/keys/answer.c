/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "keys/answer.h"

#include "common/plugindir.h"
#include "keys/drain.h"
#include "keys/keys.h"

#include "src/common/slurm_protocol_api.h"

static const char *our_dir; /* NULL in a program that is no daemon */
static bool on_plugindir_at_start;

static int (*next_send)(slurm_msg_t *, int);
static pthread_once_t next_send_once = PTHREAD_ONCE_INIT;

/* Other programs may inherit the preload, so Slurm's data is looked up and not linked to. */
static bool is_on_plugindir(void)
{
    const slurm_conf_t *conf = dlsym(RTLD_DEFAULT, "slurm_conf");

    return conf && gc_plugindir_has(conf->plugindir, our_dir);
}

void gc_answer_start(const char *plugin_dir)
{
    our_dir = plugin_dir;
    on_plugindir_at_start = is_on_plugindir();
}

static bool is_question(const slurm_msg_t *msg)
{
    return msg->msg_type == REQUEST_JOB_ID && msg->data &&
           ((const job_id_request_msg_t *)msg->data)->job_pid == GC_QUESTION_PID;
}

static int answer(void)
{
    int flags = on_plugindir_at_start ? GC_ANSWER_PLUGINDIR_AT_START : 0;

    /* A reconfigure frees the text under this lock. */
    slurm_conf_lock();
    if (is_on_plugindir())
        flags |= GC_ANSWER_PLUGINDIR_NOW;
    slurm_conf_unlock();
    return GC_ANSWER | flags;
}

static bool is_drain_request(const slurm_msg_t *msg)
{
    const update_node_msg_t *update = msg->data;

    return msg->msg_type == REQUEST_UPDATE_NODE && update && !update->node_names &&
           update->comment &&
           (!strcmp(update->comment, GC_VERB_DRAIN) || !strcmp(update->comment, GC_VERB_RESUME));
}

static void find_next_send(void)
{
    next_send = dlsym(RTLD_NEXT, "slurm_send_rc_msg");
}

int slurm_send_rc_msg(slurm_msg_t *request_msg, int rc)
{
    const struct gc_controller_hooks *hooks = gc_keys_controller_hooks();

    pthread_once(&next_send_once, find_next_send);
    if (our_dir && rc == ESLURM_INVALID_JOB_ID && is_question(request_msg))
        rc = answer();
    /* Slurm gives this reply only once it has checked the sender's rights. */
    if (hooks && rc == ESLURM_INVALID_NODE_NAME && is_drain_request(request_msg)) {
        struct gc_error err;

        if (hooks->drain(hooks->layouts, request_msg->data, request_msg->auth_uid, &err))
            return slurm_send_rc_err_msg(request_msg, EINVAL, err.text);
        rc = SLURM_SUCCESS;
    }
    return next_send(request_msg, rc);
}
