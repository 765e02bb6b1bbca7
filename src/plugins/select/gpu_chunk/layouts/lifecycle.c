/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/layouts/lifecycle.h"

#include "common/chunk/store.h"
#include "keys/keys.h"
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
    if (gc_table_set(node, origin, chunks))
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

static int restore_node(const char *name, const char *value, void *found, struct gc_error *err)
{
    const node_record_t *node = find_node_record2((char *)name);
    bool plain = !strcmp(value, GC_STORE_PLAIN);
    struct gc_chunks *chunks;

    if (!*(bool *)found)
        gc_table_clear();
    *(bool *)found = true;
    if (!gc_node_has_gpus(node))
        return 0;
    /* A layout that no longer suits slurm.conf is held until the node reports its new one. */
    chunks = plain || !strcmp(value, GC_STORE_HELD) ? NULL : chunks_for(node, value, err);
    gc_table_set(node, plain || chunks ? GC_REPORTED : GC_HELD, chunks);
    return 0;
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
                gc_table_set(node_record_table_ptr[i], GC_HELD, NULL);
    }
}

static const struct gc_registration_hooks hooks = {on_unpack, on_validated};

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
    for (int i = 0; i < node_record_count; i++)
        if (node_record_table_ptr[i])
            gc_publish(node_record_table_ptr[i]);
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
