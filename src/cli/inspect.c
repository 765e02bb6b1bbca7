/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/inspect.h"

#include <unistd.h>

#include "cli/cpumap.h"
#include "cli/dryrun.h"
#include "cli/nodereport.h"
#include "cli/repair.h"
#include "cli/undetected.h"
#include "keys/keys.h"
#include "slurm/compat_client.h"
#include "slurm/gpuplugin.h"
#include "slurm/nodelayout.h"
#include "slurm/setup.h"

/* One process inspects one node. Slurm calls back with no context. */
static struct {
    const struct gc_inspection *inspection;
    struct gc_findings *findings;
    const node_record_t *node;
    struct gc_load load;
    node_config_load_t config;
    bool live;         /* the GPUs are this machine's own */
    bool loaded;       /* Slurm has called gres/gpu */
    const char *doubt; /* why the node's GPUs are not known here, or NULL */
    struct gc_devices devices;
    struct gc_layout layout;
    char *listing;
} run;

/* The command is linked with the filter of the keys library, so Slurm's parser sees no keys. */
bool gc_keys_guarding(void)
{
    return true;
}

/* Another machine's GPUs are not for this machine's readers. */
bool gc_keys_turns_off(const char *autodetect)
{
    enum gc_reader reader = gc_reader_of(autodetect);

    return run.load.elsewhere ? strlen(autodetect) >= strlen("off")
                              : reader && !gc_gpuplugin_installed(reader);
}

static void build_layout(bool is_guess)
{
    struct gc_error err;
    enum gc_layout_result result = gc_nodelayout_build(&run.layout, &run.devices, &run.load, &err);

    if (result != GC_LAYOUT_OK && !is_guess)
        gc_find(run.findings, GC_FAULT, "%s: %s",
                result == GC_LAYOUT_MISFIT ? "would drain" : "slurmd would stop", err.text);
    if (result == GC_LAYOUT_MISFIT && !is_guess && !run.doubt)
        gc_repair_by_devices(run.findings, run.node, &run.load, &run.devices);
}

/* Our gres plugin calls this where slurmd's would load the node's GPUs. */
static int load_gpus(gc_list_t *records, node_config_load_t *config,
                     const struct gc_stock_gres *stock)
{
    bool is_guess = false;
    struct gc_error err;
    int rc;

    /* Only then does Slurm run its reader, and look at the device files. */
    run.config = *config;
    run.config.in_slurmd = run.live;
    gc_compat_probe_readers(&run.config);
    run.load.records = records;
    run.load.config = &run.config;
    run.load.stock = stock;
    run.loaded = true;
    if (run.doubt)
        is_guess = !gc_undetected_assume(&run.load);
    rc = gc_devices_load(&run.devices, &run.load, &err);
    if (!rc) {
        /* slurmd may have no need to look, but the wiring is of interest all the same. */
        if (!run.load.elsewhere)
            gc_devices_detect(&run.devices);
        build_layout(is_guess);
        if (is_guess)
            gc_layout_clear(&run.layout);
        rc = gc_devices_pair(&run.devices, &run.load, &err);
    }
    gc_nodereport_notes(run.findings, &run.devices);
    if (rc) {
        gc_find(run.findings, GC_FAULT, "slurmd would stop: %s", err.text);
        exit(1);
    }
    /* Slurm goes on to edit its records, into which the list points. */
    gc_nodereport_drivers(run.findings, &run.devices, &run.layout);
    run.listing = gc_nodereport_listing(&run.devices.list);
    if (run.inspection->visit)
        run.inspection->visit(&run.devices.list, run.inspection->arg);
    return SLURM_SUCCESS;
}

static int divert_our_plugin(struct gc_error *err)
{
    char *path = gc_setup_find_plugin(GC_GRES_PLUGIN);
    void *plugin = path ? dlopen(path, RTLD_LAZY) : NULL;
    const struct gc_daemon_hooks *hooks = plugin ? dlsym(plugin, "gpu_chunk_daemon_hooks") : NULL;

    xfree(path);
    if (!hooks || strcmp(hooks->build, GC_BUILD) != 0)
        return gc_fail(err, "cannot load the " GC_GRES_PLUGIN " of this build (" GC_BUILD
                            "); install slurm-gpu-chunk again");
    hooks->divert_load(load_gpus);
    return 0;
}

/* slurmd would wait 20 seconds for each, and then stop. */
static int check_files_exist(const struct gc_gresconf *file, struct gc_error *err)
{
    int rc = 0;

    for (size_t i = 0; i < file->count && !rc; i++) {
        gc_hostlist_t *names = hostlist_create(file->lines[i]->file);
        char *name;

        while (names && !rc && (name = hostlist_shift(names))) {
            if (access(name, F_OK) && errno == ENOENT)
                rc = gc_fail(err, "%s does not exist; load the driver, or fix File", name);
            free(name);
        }
        if (names)
            hostlist_destroy(names);
    }
    return rc;
}

static void choose_machine(const struct gc_inspection *inspection)
{
    const struct gc_cli_source *source = inspection->source;
    const char *autodetect = gc_gresconf_autodetect(inspection->file);
    bool detects = autodetect && xstrcasecmp(autodetect, "off");
    /* A job's device cgroup hides the GPUs that it does not hold. */
    bool in_job = source && !source->root && getenv("SLURM_JOB_ID");
    /* Only our own readers can read a capture. */
    bool unreadable = source && source->root && detects && !gc_reader_of(autodetect);

    run.load.fake_path =
        source && source->fake_gpus ? source->fake_gpus : get_extra_conf_path("fake_gpus.conf");
    run.load.root = source ? source->root : NULL;
    run.load.elsewhere = !source || source->fake_gpus || in_job || unreadable;
    run.live = !run.load.elsewhere && !source->root;
    if (detects && run.load.elsewhere && access(run.load.fake_path, F_OK))
        run.doubt = in_job ? "a job may not see all GPUs: run check outside of it"
                           : "the GPUs are detected on the node: run check there";
}

/* Has Slurm read gres.conf and call its plugins, as slurmd does when it starts. */
static int load_gres(node_record_t *node, struct gc_error *err)
{
    const config_record_t *config = node->config_ptr;
    const struct gc_line *chunked = gc_nodeconf_chunked_line(run.load.lines);
    bool maps_cpus = !run.load.elsewhere;

    run.load.shape = (struct gc_shape){config->tot_sockets, config->cores, false};
    run.load.cpu_count = maps_cpus ? gc_cpumap_init(config, run.load.root) : 0;
    gres_init_node_config(config->gres, &node->gres_list);
    if (gres_g_node_config_load(MAX(config->cpus, run.load.cpu_count), node->name, node->gres_list,
                                maps_cpus ? gc_cpumap_cores_to_cpus : NULL,
                                maps_cpus ? gc_cpumap_cpus_to_cores : NULL))
        return gc_fail(err, "Slurm cannot load the node's GRES");
    if (chunked && !run.loaded)
        return gc_fail(err,
                       "gres.conf line \"%s\" would be ignored: list gpu in GresTypes, and take "
                       "CountOnly out of Flags",
                       chunked->text);
    return 0;
}

/* Sends the node's GRES through the controller's side of a registration. */
static void register_node(node_record_t *node)
{
    buf_t *buffer = init_buf(BUF_SIZE);
    char *reason = NULL;

    gres_node_config_pack(buffer);
    set_buf_offset(buffer, 0);
    if (gres_node_config_unpack(buffer, node->name))
        gc_find(run.findings, GC_FAULT, "would drain: the controller cannot unpack its GRES");
    else if (gc_compat_validate_gres(node, &reason))
        gc_find(run.findings, GC_FAULT,
                "would drain: %s; make gres.conf, slurm.conf and the node's GPUs agree",
                reason ? reason : "the controller refuses its GRES");
    xfree(reason);
    free_buf(buffer);
}

static void inspect_node(struct gc_findings *findings, const void *arg)
{
    const struct gc_inspection *inspection = arg;
    const struct gc_gresconf *file = inspection->file;
    unsigned faults_before = findings->count[GC_FAULT];
    struct gc_error err;

    run.inspection = inspection;
    run.findings = findings;
    run.node = inspection->node;
    run.load.file = file;
    choose_machine(inspection);
    if (divert_our_plugin(&err)) {
        gc_find(findings, GC_FAULT, "%s", err.text);
        return;
    }
    if (!(run.load.lines = gc_nodeconf_create(file->lines, file->count, &err)) ||
        (run.live && check_files_exist(file, &err)) || load_gres(inspection->node, &err)) {
        gc_find(findings, GC_FAULT, "slurmd would stop: %s", err.text);
        if (run.load.lines && run.live)
            gc_repair_by_files(findings, run.node, &run.load);
        return;
    }
    gc_dryrun_report_log(findings);
    register_node(inspection->node);
    gc_dryrun_report_log(findings);
    if (findings->count[GC_FAULT] == faults_before)
        gc_nodereport_verdict(findings, &run.layout, gc_nodeconf_chunked_line(run.load.lines),
                              run.doubt);
    if (inspection->lists_gpus && run.listing)
        gc_findings_list_gpus(findings, run.listing);
}

void gc_inspect(struct gc_findings *findings, const struct gc_inspection *inspection)
{
    gc_dryrun(findings, inspect_node, inspection);
}
