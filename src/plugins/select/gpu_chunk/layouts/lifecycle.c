/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/layouts/lifecycle.h"

#include "common/chunk/store.h"
#include "keys/keys.h"
#include "plugins/select/gpu_chunk/layouts/drain.h"
#include "plugins/select/gpu_chunk/layouts/predict.h"
#include "plugins/select/gpu_chunk/layouts/publish.h"
#include "plugins/select/gpu_chunk/layouts/saver.h"
#include "plugins/select/gpu_chunk/quirks/mask.h"
#include "plugins/select/gpu_chunk/quirks/shares.h"
#include "slurm/report.h"
#include "slurm/setup.h"

static char *state_path; /* NULL until we are live */

/* Between the two halves of a registration. */
static struct {
    const char *node;
    struct gc_report report;
    uint64_t *shares;
} arriving;

bool gc_lifecycle_is_live(void)
{
    return state_path != NULL;
}

static void learn(node_record_t *node, enum gc_origin origin, struct gc_chunks *chunks)
{
    bool changed = gc_table_set(node, origin, chunks);

    if (gc_drain_follow_layout(node) || changed)
        gc_saver_request(state_path);
    gc_publish(node);
}

/* The layout in `text`, if it suits the node's Gres in slurm.conf. */
static struct gc_chunks *chunks_for(const node_record_t *node, const char *text,
                                    struct gc_error *err)
{
    struct gc_chunks *chunks = gc_chunks_get(text, err);

    if (chunks && gc_gpustate_check_layout(gc_gpustate_of(node), chunks, err)) {
        gc_chunks_release(chunks);
        return NULL;
    }
    return chunks;
}

static void on_unpack(buf_t *buffer, const char *name)
{
    const node_record_t *node = find_node_record2((char *)name);

    xfree(arriving.report.text);
    gc_report_unpack(&arriving.report, buffer);
    arriving.node = name;
    xfree(arriving.shares);
    arriving.shares = node ? gc_shares_count(node) : NULL;
    if (node && gc_table_get(node)->chunks)
        gc_gpustate_await_registration(gc_gpustate_of(node));
}

/* A reason is one line of an admin's terminal, whatever the node sent. */
static void add_reason(char **reason_down, const char *cause)
{
    char *reason = xstrndup(cause, sizeof(struct gc_error));

    for (char *c = reason; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = '?';
    if (*reason_down)
        xstrfmtcat(reason, "; %s", *reason_down);
    xfree(*reason_down);
    *reason_down = reason;
}

static int on_validated(const char *name, int rc, char **reason_down)
{
    const struct gc_report *report = &arriving.report;
    /* Slurm also validates cloud nodes from its own gres.conf, with no registration. */
    node_record_t *node = arriving.node == name ? find_node_record2((char *)name) : NULL;
    struct gc_chunks *chunks = NULL;
    struct gc_error err;

    arriving.node = NULL;
    if (!node || !reason_down)
        return rc;
    gc_shares_restore(node, arriving.shares);
    if (report->kind == GC_REPORT_LAYOUT)
        chunks = chunks_for(node, report->text, &err);
    if (chunks || report->kind == GC_REPORT_NONE) {
        learn(node, gc_node_has_gpus(node) ? GC_REPORTED : GC_UNSEEN, chunks);
        return rc;
    }
    learn(node, GC_HELD, NULL);
    if (report->kind == GC_REPORT_FAULT) {
        add_reason(reason_down, report->text);
    } else if (rc == SLURM_SUCCESS) {
        gc_fail_in(&err, "gres/gpu: invalid chunk layout");
        add_reason(reason_down, err.text);
    }
    return EINVAL;
}

static int on_drain(const update_node_msg_t *request, uid_t uid, struct gc_error *err)
{
    const slurmctld_lock_t locks = {.conf = READ_LOCK, .job = WRITE_LOCK, .node = WRITE_LOCK};
    unsigned patience;
    int rc;

    lock_slurmctld(locks);
    /* The command must still be listening when we give up on the disk. */
    patience = slurm_conf.msg_timeout / 2;
    rc = gc_drain_request(request, uid, err);
    if (!rc)
        gc_saver_request(state_path);
    unlock_slurmctld(locks);
    if (!rc && gc_saver_wait(patience, err))
        return gc_fail_in(err, "the change is in force, but is not yet saved for a restart of the "
                               "controller");
    return rc;
}

/* `numbering` is a layout, or any other text if that is not known. */
static int restore_drains(const node_record_t *node, const char *text, const char *numbering,
                          struct gc_error *err)
{
    struct gc_drains drains;
    struct gc_chunks *chunks;

    if (!text)
        return 0;
    if (gc_drains_parse(&drains, text, err))
        return -1;
    chunks = gc_chunks_get(numbering, err);
    gc_table_set_drains(node, &drains, chunks);
    gc_chunks_release(chunks);
    return 0;
}

static int restore_node(const struct gc_stored *stored, void *found, struct gc_error *err)
{
    const node_record_t *node = find_node_record2((char *)stored->node);
    bool plain = !strcmp(stored->value, GC_STORE_PLAIN);
    struct gc_chunks *chunks = NULL;

    if (!*(bool *)found)
        gc_table_clear();
    *(bool *)found = true;
    if (!gc_node_has_gpus(node))
        return 0;
    if (!plain && strcmp(stored->value, GC_STORE_HELD) != 0)
        chunks = chunks_for(node, stored->value, err);
    /* A layout that no longer suits slurm.conf is held until the node reports its new one. */
    if (strcmp(stored->value, GC_STORE_UNSEEN) != 0)
        gc_table_set(node, plain || chunks ? GC_REPORTED : GC_HELD, chunks);
    return restore_drains(node, stored->drains, stored->numbering, err);
}

/* No node would report its drains again, but Slurm has saved the text that shows them. */
static void hold_node(const node_record_t *node)
{
    const char *shown = gc_drains_unlabel(node->comment);
    struct gc_error ignored;

    gc_table_set(node, GC_HELD, NULL);
    restore_drains(node, shown ? shown : gc_drains_unlabel(node->extra), GC_STORE_HELD, &ignored);
}

static void restore(bool starting)
{
    struct gc_error err;
    bool found = false, damaged = gc_store_load(state_path, restore_node, &found, &err) != 0;

    if (!found && !starting) {
        if (damaged)
            error("gpu_chunk: state file %s is damaged: %s; it is written again", state_path,
                  err.text);
        gc_saver_request(state_path);
    } else if (damaged) {
        error("gpu_chunk: state file %s is damaged: %s; no job gets a node's GPUs until that node "
              "has registered, or for one that is powered down, until gres.conf here lists them",
              state_path, err.text);
        for (int i = 0; i < node_record_count; i++)
            if (gc_node_has_gpus(node_record_table_ptr[i]))
                hold_node(node_record_table_ptr[i]);
    }
}

static const struct gc_controller_hooks hooks = {on_unpack, on_validated, on_drain};

static int refuse_chunks_without_preload(struct gc_error *err)
{
    if (gc_setup_sign_of_chunks())
        return gc_fail(err, "nodes have chunks, but they would be ignored: start slurmctld with "
                            "LD_PRELOAD=" GC_PLUGINDIR "/" GC_KEYS_LIBRARY
                            ", as our systemd drop-in does");
    return 0;
}

int gc_lifecycle_sync(struct gc_error *err)
{
    bool starting = !state_path;

    if (!gpu_chunk_keys_follow)
        return refuse_chunks_without_preload(err);
    if (starting)
        info("gpu_chunk: version " GC_BUILD);
    xfree(state_path);
    state_path = gc_setup_state_path();
    gpu_chunk_keys_follow(&hooks);

    gc_table_reindex();
    /* At a start or a takeover. Between those, what is in memory is at least as new. */
    if (gc_saver_is_news(state_path))
        restore(starting);
    if (gc_predict_layouts())
        gc_saver_request(state_path);
    for (int i = 0; i < node_record_count; i++) {
        node_record_t *node = node_record_table_ptr[i];

        if (!node)
            continue;
        if (gc_drain_follow_layout(node))
            gc_saver_request(state_path);
        gc_publish(node);
    }
    return 0;
}

void gc_lifecycle_stop(void)
{
    if (!state_path)
        return;
    gpu_chunk_keys_follow(NULL);
    gc_saver_finish();
    gc_table_clear();
    xfree(arriving.report.text);
    xfree(arriving.shares);
    xfree(state_path);
}
