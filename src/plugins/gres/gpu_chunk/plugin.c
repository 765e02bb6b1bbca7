/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * gres/gpu. We are linked to Slurm's plugin of the same name, where Slurm finds every entry point
 * that is not defined here: job environments, stepd transfer and GPU frequency.
 */
#include "common/detect/detect.h"
#include "keys/keys.h"
#include "plugins/gres/gpu_chunk/stock.h"
#include "slurm/gpuplugin.h"
#include "slurm/nodelayout.h"
#include "slurm/report.h"
#include "slurm/setup.h"

#include "src/slurmd/slurmd/slurmd.h"

/* slurmd's own settings. The controller loads this plugin too, and has none. */
#pragma weak conf

const uint32_t plugin_version = SLURM_VERSION_NUMBER;

int gres_p_node_config_load(gc_list_t *records, node_config_load_t *config);

/* What slurmd is loading, from before_gres_load() to after_gres_load(). */
static struct {
    const char *node;
    struct gc_gresconf file;
    struct gc_nodeconf *lines;
    bool applied;
} load;

static gc_dry_load *dry_load;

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

/*
 * Slurm stops slurmd if it finds a vendor's library but not its plugin, which may be packed apart,
 * and logs an error for a value that it does not know.
 */
static bool detects_alone(const char *plugin_dir, const char *autodetect)
{
    enum gc_reader reader = gc_reader_of(autodetect);
    struct gc_error ignored;

    return reader && !gc_gpuplugin_installed(reader) &&
           !gc_setup_check_first(plugin_dir, GC_GRES_PLUGIN, &ignored);
}

static void divert_load(gc_dry_load *to)
{
    dry_load = to;
}

const struct gc_daemon_hooks gpu_chunk_daemon_hooks = {
    .build = GC_BUILD,
    .controller_starts = controller_starts,
    .before_gres_load = before_gres_load,
    .after_gres_load = after_gres_load,
    .detects_alone = detects_alone,
    .pack_report = pack_report,
    .divert_load = divert_load,
};

static void log_devices(const struct gc_devices *devices, const struct gc_load *node)
{
    char address[GC_PCI_TEXT];

    if (devices->origin == GC_LIST_FAKE)
        info("Adding fake system GPU data from %s", node->fake_path);
    else if (devices->detected.source == GC_SOURCE_MACHINE && node->root)
        info("gpu_chunk: detecting GPUs under " GC_ROOT_VARIABLE "=%s", node->root);
    for (unsigned i = 0; i < devices->warnings.count; i++)
        info("gpu_chunk: warning: %s", devices->warnings.text[i]);
    for (unsigned i = 0; i < devices->errors.count; i++)
        error("gpu_chunk: %s", devices->errors.text[i]);
    for (unsigned i = 0; i < devices->list.count; i++) {
        const struct gc_device *device = &devices->list.device[i];

        if (device->gpu && gc_pci_format(&device->gpu->pci, address))
            info("gpu_chunk: GPU %u is %s at %s", i, device->file, address);
    }
}

/* Works out what to tell the controller. Fails where slurmd must stop. */
static int report_chunks(struct gc_devices *devices, const struct gc_load *node,
                         struct gc_error *err)
{
    struct gc_layout layout;
    enum gc_layout_result result = gc_nodelayout_build(&layout, devices, node, err);
    char *text = layout.count ? gc_layout_format(&layout, false) : NULL;
    struct gc_report latest = {GC_REPORT_NONE, NULL};
    int rc = 0;

    if (result == GC_LAYOUT_CONFLICT) {
        rc = -1;
    } else if (result == GC_LAYOUT_MISFIT) {
        error("gpu_chunk: node %s will be drained: %s", load.node, err->text);
        latest = (struct gc_report){GC_REPORT_FAULT, xstrdup(err->text)};
    } else if (text) {
        info("gpu_chunk: GresChunks=%s", text);
        latest = (struct gc_report){GC_REPORT_LAYOUT, xstrdup(text)};
    } else if (layout.count) {
        rc = gc_fail(err, "out of memory");
    }
    set_report(latest);
    load.applied = true;
    free(text);
    gc_layout_clear(&layout);
    return rc;
}

static int load_in_slurmd(gc_list_t *records, node_config_load_t *config,
                          const struct gc_gresconf *file, struct gc_error *err)
{
    char *fake_path = get_extra_conf_path("fake_gpus.conf");
    struct gc_devices *devices = xmalloc(sizeof(*devices));
    struct gc_load node = {
        .records = records,
        .config = config,
        .stock = &gc_stock_gres,
        .file = file,
        .lines = load.lines,
        .shape = {.sockets = conf->sockets, .cores_per_socket = conf->cores},
        .cpu_count = conf->block_map_size,
        .fake_path = fake_path,
        .root = getenv(GC_ROOT_VARIABLE),
    };
    int rc = gc_devices_load(devices, &node, err);

    if (!rc && load.lines && gc_nodeconf_chunked_line(load.lines))
        rc = report_chunks(devices, &node, err);
    else if (!rc && devices->detected.count)
        rc = gc_devices_pair(devices, &node, err);
    log_devices(devices, &node);
    gc_devices_clear(devices);
    xfree(devices);
    xfree(fake_path);
    return rc;
}

/* There are no keys then, but the node must find the same GPUs as with the preload. */
static int load_without_preload(gc_list_t *records, node_config_load_t *config,
                                struct gc_error *err)
{
    struct gc_gresconf file;
    int rc = gc_gresconf_read(&file, GC_LINES_OF_NODE, conf->node_name, err);

    if (!rc)
        rc = load_in_slurmd(records, config, &file, err);
    gc_gresconf_clear(&file);
    return rc;
}

int gres_p_node_config_load(gc_list_t *records, node_config_load_t *config)
{
    struct gc_error err;

    if (dry_load)
        return dry_load(records, config, &gc_stock_gres);
    /* The controller comes here for a cloud node, whose keys the select plugin reads. */
    if (!config->in_slurmd) {
        if (gc_stock_gres.load(records, config, &err))
            fatal("gpu_chunk: %s", err.text);
    } else if (load.lines ? load_in_slurmd(records, config, &load.file, &err)
                          : load_without_preload(records, config, &err)) {
        fatal("gpu_chunk: node %s: %s", conf->node_name, err.text);
    }
    return SLURM_SUCCESS;
}
