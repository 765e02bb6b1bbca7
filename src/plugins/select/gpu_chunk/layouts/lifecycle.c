/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/layouts/lifecycle.h"

#include "common/chunk/store.h"
#include "plugins/select/gpu_chunk/layouts/drain.h"
#include "plugins/select/gpu_chunk/layouts/predict.h"
#include "plugins/select/gpu_chunk/layouts/publish.h"
#include "plugins/select/gpu_chunk/quirks/mask.h"
#include "plugins/select/gpu_chunk/quirks/shares.h"
#include "slurm/setup.h"

static void learn(struct gc_layouts *layouts, node_record_t *node, enum gc_origin origin,
                  struct gc_chunks *chunks)
{
    bool changed = gc_table_set(&layouts->table, node, origin, chunks);

    if (gc_drain_follow_layout(&layouts->table, node) || changed)
        gc_saver_request(&layouts->saver, layouts->state_path);
    gc_publish(&layouts->table, node);
}

/* The layout in `text`, if it suits the node's Gres in slurm.conf. */
static struct gc_chunks *chunks_for(struct gc_layouts *layouts, const node_record_t *node,
                                    const char *text, struct gc_error *err)
{
    struct gc_chunks *chunks = gc_chunks_get(&layouts->table, text, err);

    if (chunks && gc_gpustate_check_layout(gc_gpustate_of(node), chunks, err)) {
        gc_chunks_release(chunks);
        return NULL;
    }
    return chunks;
}

static void on_unpack(struct gc_layouts *layouts, buf_t *buffer, const char *name)
{
    const node_record_t *node = find_node_record2((char *)name);

    xfree(layouts->arriving.report.text);
    gc_report_unpack(&layouts->arriving.report, buffer);
    layouts->arriving.node = name;
    xfree(layouts->arriving.shares);
    layouts->arriving.shares = node ? gc_shares_count(node) : NULL;
    if (node && gc_table_get(&layouts->table, node)->chunks)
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

static int on_validated(struct gc_layouts *layouts, const char *name, int rc, char **reason_down)
{
    const struct gc_report *report = &layouts->arriving.report;
    /* Slurm also validates cloud nodes from its own gres.conf, with no registration. */
    node_record_t *node = layouts->arriving.node == name ? find_node_record2((char *)name) : NULL;
    struct gc_chunks *chunks = NULL;
    struct gc_error err;

    layouts->arriving.node = NULL;
    if (!node || !reason_down)
        return rc;
    gc_shares_restore(node, layouts->arriving.shares);
    if (report->kind == GC_REPORT_LAYOUT)
        chunks = chunks_for(layouts, node, report->text, &err);
    if (chunks || report->kind == GC_REPORT_NONE) {
        learn(layouts, node, gc_node_has_gpus(node) ? GC_REPORTED : GC_UNSEEN, chunks);
        return rc;
    }
    learn(layouts, node, GC_HELD, NULL);
    if (report->kind == GC_REPORT_FAULT) {
        add_reason(reason_down, report->text);
    } else if (rc == SLURM_SUCCESS) {
        gc_fail_in(&err, "gres/gpu: invalid chunk layout");
        add_reason(reason_down, err.text);
    }
    return EINVAL;
}

static int on_drain(struct gc_layouts *layouts, const update_node_msg_t *request, uid_t uid,
                    struct gc_error *err)
{
    const slurmctld_lock_t locks = {.conf = READ_LOCK, .job = WRITE_LOCK, .node = WRITE_LOCK};
    unsigned patience;
    int rc;

    lock_slurmctld(locks);
    /* The command must still be listening when we give up on the disk. */
    patience = slurm_conf.msg_timeout / 2;
    rc = gc_drain_request(&layouts->table, request, uid, err);
    if (!rc)
        gc_saver_request(&layouts->saver, layouts->state_path);
    unlock_slurmctld(locks);
    if (!rc && gc_saver_wait(&layouts->saver, patience, err))
        return gc_fail_in(err, "the change is in force, but is not yet saved for a restart of the "
                               "controller");
    return rc;
}

/* `numbering` is a layout, or any other text if that is not known. */
static int restore_drains(struct gc_layouts *layouts, const node_record_t *node, const char *text,
                          const char *numbering, struct gc_error *err)
{
    struct gc_drains drains;
    struct gc_chunks *chunks;

    if (!text)
        return 0;
    if (gc_drains_parse(&drains, text, err))
        return -1;
    chunks = gc_chunks_get(&layouts->table, numbering, err);
    gc_table_set_drains(&layouts->table, node, &drains, chunks);
    gc_chunks_release(chunks);
    return 0;
}

struct restoring {
    struct gc_layouts *layouts;
    bool found;
};

static int restore_node(const struct gc_stored *stored, void *arg, struct gc_error *err)
{
    struct restoring *restoring = arg;
    struct gc_layouts *layouts = restoring->layouts;
    const node_record_t *node = find_node_record2((char *)stored->node);
    bool plain = !strcmp(stored->value, GC_STORE_PLAIN);
    struct gc_chunks *chunks = NULL;

    if (!restoring->found)
        gc_table_clear(&layouts->table);
    restoring->found = true;
    if (!gc_node_has_gpus(node))
        return 0;
    if (!plain && strcmp(stored->value, GC_STORE_HELD) != 0)
        chunks = chunks_for(layouts, node, stored->value, err);
    /* A layout that no longer suits slurm.conf is held until the node reports its new one. */
    if (strcmp(stored->value, GC_STORE_UNSEEN) != 0)
        gc_table_set(&layouts->table, node, plain || chunks ? GC_REPORTED : GC_HELD, chunks);
    return restore_drains(layouts, node, stored->drains, stored->numbering, err);
}

/* No node would report its drains again, but Slurm has saved the text that shows them. */
static void hold_node(struct gc_layouts *layouts, const node_record_t *node)
{
    const char *shown = gc_drains_unlabel(node->comment);
    struct gc_error ignored;

    gc_table_set(&layouts->table, node, GC_HELD, NULL);
    restore_drains(layouts, node, shown ? shown : gc_drains_unlabel(node->extra), GC_STORE_HELD,
                   &ignored);
}

static void restore(struct gc_layouts *layouts, bool starting)
{
    struct gc_error err;
    struct restoring restoring = {layouts, false};
    bool damaged = gc_store_load(layouts->state_path, restore_node, &restoring, &err) != 0;

    if (!restoring.found && !starting) {
        if (damaged)
            error("gpu_chunk: state file %s is damaged: %s; it is written again",
                  layouts->state_path, err.text);
        gc_saver_request(&layouts->saver, layouts->state_path);
    } else if (damaged) {
        error("gpu_chunk: state file %s is damaged: %s; no job gets a node's GPUs until that node "
              "has registered, or for one that is powered down, until gres.conf here lists them",
              layouts->state_path, err.text);
        for (int i = 0; i < node_record_count; i++)
            if (gc_node_has_gpus(node_record_table_ptr[i]))
                hold_node(layouts, node_record_table_ptr[i]);
    }
}

static int refuse_chunks_without_preload(struct gc_error *err)
{
    if (gc_setup_sign_of_chunks())
        return gc_fail(err, "nodes have chunks, but they would be ignored: start slurmctld with "
                            "LD_PRELOAD=" GC_PLUGINDIR "/" GC_KEYS_LIBRARY
                            ", as our systemd drop-in does");
    return 0;
}

int gc_lifecycle_sync(struct gc_layouts *layouts, struct gc_error *err)
{
    bool starting = !layouts->state_path;

    if (!gpu_chunk_keys_follow)
        return refuse_chunks_without_preload(err);
    if (starting) {
        info("gpu_chunk: version " GC_BUILD);
        layouts->hooks = (struct gc_controller_hooks){layouts, on_unpack, on_validated, on_drain};
    }
    xfree(layouts->state_path);
    layouts->state_path = gc_setup_state_path();
    gpu_chunk_keys_follow(&layouts->hooks);

    gc_table_reindex(&layouts->table);
    /* At a start or a takeover. Between those, what is in memory is at least as new. */
    if (gc_saver_is_news(&layouts->saver, layouts->state_path))
        restore(layouts, starting);
    if (gc_predict_layouts(&layouts->table))
        gc_saver_request(&layouts->saver, layouts->state_path);
    for (int i = 0; i < node_record_count; i++) {
        node_record_t *node = node_record_table_ptr[i];

        if (!node)
            continue;
        if (gc_drain_follow_layout(&layouts->table, node))
            gc_saver_request(&layouts->saver, layouts->state_path);
        gc_publish(&layouts->table, node);
    }
    return 0;
}

void gc_lifecycle_stop(struct gc_layouts *layouts)
{
    if (!layouts->state_path)
        return;
    gpu_chunk_keys_follow(NULL);
    gc_saver_finish(&layouts->saver);
    gc_table_clear(&layouts->table);
    xfree(layouts->arriving.report.text);
    xfree(layouts->arriving.shares);
    xfree(layouts->state_path);
}
