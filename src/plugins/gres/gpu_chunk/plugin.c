/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * gres/gpu. We are linked to Slurm's plugin of the same name, where Slurm finds every entry point
 * that is not defined here: job environments, stepd transfer and GPU frequency.
 */
#include "common/detect/detect.h"
#include "keys/keys.h"
#include "plugins/gres/gpu_chunk/chunks.h"
#include "plugins/gres/gpu_chunk/devices.h"
#include "slurm/setup.h"

const uint32_t plugin_version = SLURM_VERSION_NUMBER;

int gres_p_node_config_load(gc_list_t *records, node_config_load_t *config);

/* What slurmd is loading, from before_gres_load() to after_gres_load(). */
static struct {
    const char *node;
    struct gc_gresconf file;
    struct gc_nodeconf *lines;
    bool applied;
} load;

/* Up to 23.02 slurmd reconfigures in place, while another thread may be registering. */
static pthread_mutex_t report_lock = PTHREAD_MUTEX_INITIALIZER;
static struct gc_report report;

static void set_report(struct gc_report latest)
{
    pthread_mutex_lock(&report_lock);
    xfree(report.text);
    report = latest;
    pthread_mutex_unlock(&report_lock);
}

static void pack_report(buf_t *buffer)
{
    pthread_mutex_lock(&report_lock);
    gc_report_pack(&report, buffer);
    pthread_mutex_unlock(&report_lock);
}

static void require_setup(const char *plugin_dir, const char *because)
{
    struct gc_error err;

    if (gc_setup_check(plugin_dir, &err))
        fatal("gpu_chunk: %s, but they would be ignored: %s", because, err.text);
}

static void controller_starts(const char *plugin_dir)
{
    const char *sign = gc_setup_sign_of_chunks();

    if (sign)
        require_setup(plugin_dir, sign);
}

static void before_gres_load(const char *plugin_dir, const char *node)
{
    struct gc_error err;

    info("gpu_chunk: version " GC_BUILD);
    load.node = node;
    load.applied = false;
    if (gc_gresconf_read(&load.file, GC_LINES_OF_NODE, node, &err) ||
        !(load.lines = gc_nodeconf_create(load.file.lines, load.file.count, &err)))
        fatal("gpu_chunk: node %s: %s", node, err.text);
    if (gc_nodeconf_chunked_line(load.lines))
        require_setup(plugin_dir, "gres.conf has chunk keys");
}

static void after_gres_load(int rc)
{
    const struct gc_line *line = gc_nodeconf_chunked_line(load.lines);
    const char *autodetect = gc_gresconf_autodetect(&load.file);

    if (line && !load.applied && rc != SLURM_SUCCESS && autodetect)
        fatal("gpu_chunk: node %s: Slurm gave up before it reached our plugin. If the errors above "
              "say that it lacks its own plugin for AutoDetect=%s, install that",
              load.node, autodetect);
    if (line && !load.applied)
        fatal("gpu_chunk: node %s: gres.conf line \"%s\" would be ignored, as Slurm did not load "
              "our gres/gpu plugin: list gpu in GresTypes, take CountOnly out of Flags, and "
              "restart slurmd after changing PluginDir",
              load.node, line->text);
    if (!line)
        set_report((struct gc_report){GC_REPORT_NONE, NULL});
    gc_nodeconf_destroy(load.lines);
    load.lines = NULL;
    gc_gresconf_clear(&load.file);
}

/* Slurm stops slurmd if it finds a vendor's library but not its plugin, which may be packed apart.
 */
static bool detects_alone(const char *plugin_dir, const char *autodetect)
{
    return gc_detect_vendor_of(autodetect) != GC_VENDOR_UNKNOWN &&
           gc_setup_is_sole_detector(plugin_dir, autodetect);
}

const struct gc_daemon_hooks gpu_chunk_daemon_hooks = {
    .build = GC_BUILD,
    .controller_starts = controller_starts,
    .before_gres_load = before_gres_load,
    .after_gres_load = after_gres_load,
    .detects_alone = detects_alone,
    .pack_report = pack_report,
};

static void apply_chunks(gc_list_t *records, const struct gc_merged *merged)
{
    struct gc_report latest;
    struct gc_error err;

    if (gc_chunks_apply(records, &load.file, load.lines, merged, &latest, &err))
        fatal("gpu_chunk: node %s: %s", load.node, err.text);
    if (latest.kind == GC_REPORT_FAULT)
        error("gpu_chunk: node %s will be drained: %s", load.node, latest.text);
    set_report(latest);
    load.applied = true;
}

int gres_p_node_config_load(gc_list_t *records, node_config_load_t *config)
{
    struct gc_devices devices;
    struct gc_error err;

    if (gc_devices_load(&devices, records, config, load.lines ? &load.file : NULL, load.lines,
                        &err))
        fatal("gpu_chunk: %s", err.text);
    /* Without the preload there are no keys. For a cloud node, the select plugin reads them. */
    if (load.lines && gc_nodeconf_chunked_line(load.lines))
        apply_chunks(records, &devices.merged);
    gc_devices_clear(&devices);
    return SLURM_SUCCESS;
}
