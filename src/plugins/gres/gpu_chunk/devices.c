/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/gres/gpu_chunk/devices.h"

#include "src/plugins/gres/common/gres_common.h"
#include "src/slurmd/slurmd/slurmd.h"

#include "common/detect/detect.h"

/* slurmd's own settings. The controller loads this plugin too, and has none. */
#pragma weak conf

static struct gc_shape node_shape(void)
{
    return (struct gc_shape){conf->sockets, conf->cores, GC_CORES_COVER_SOCKETS};
}

static void log_notes(const struct gc_notes *notes)
{
    for (unsigned i = 0; i < notes->count; i++)
        info("gpu_chunk: warning: %s", notes->text[i]);
}

/* Slurm says only that such Cores are invalid. */
static void check_cores(const struct gc_gresconf *file)
{
    struct gc_shape shape = node_shape();
    struct gc_error err;

    for (size_t i = 0; i < file->count; i++) {
        const struct gc_line *line = file->lines[i];

        if (gc_line_is_gpu(line) && gc_cores_check(line->cores, &shape, &err))
            error("gpu_chunk: gres.conf line \"%s\": %s", line->text, err.text);
    }
}

static int detect(struct gc_gpus *gpus, const struct gc_gresconf *file, struct gc_error *err)
{
    char *fake_path = get_extra_conf_path("fake_gpus.conf");
    const char *root = getenv(GC_ROOT_VARIABLE);
    int rc = gc_detect_as_slurmd(gpus, gc_gresconf_autodetect(file), fake_path, root, err);

    if (gpus->source == GC_SOURCE_FAKE)
        info("Adding fake system GPU data from %s", fake_path);
    else if (gpus->source == GC_SOURCE_MACHINE && root)
        info("gpu_chunk: detecting GPUs under " GC_ROOT_VARIABLE "=%s", root);
    log_notes(&gpus->notes);
    xfree(fake_path);
    return rc;
}

/* slurmd knows how it numbers the cores, whatever slurm.conf makes of the hardware. */
static int number_cores(struct gc_gpu *gpu, const node_config_load_t *config, struct gc_error *err)
{
    char *cores = NULL;
    int rc = 0;

    free(gpu->cores);
    gpu->cores = NULL;
    if (gc_cores_extent(gpu->cpus) <= conf->block_map_size &&
        config->xcpuinfo_mac_to_abs(gpu->cpus, &cores) == SLURM_SUCCESS && cores && *cores) {
        rc = gc_gpu_copy(&gpu->cores, cores, err);
    } else {
        info("gpu_chunk: warning: %s gets no Cores: slurmd does not have its CPUs, %s", gpu->file,
             gpu->cpus);
        free(gpu->cpus);
        gpu->cpus = NULL;
    }
    xfree(cores);
    return rc;
}

static void log_devices(const struct gc_merged *merged)
{
    char address[GC_PCI_TEXT];

    log_notes(&merged->notes);
    for (unsigned i = 0; i < merged->faults.count; i++)
        error("gpu_chunk: %s", merged->faults.text[i]);
    for (unsigned i = 0; i < merged->count; i++) {
        const struct gc_gpu *gpu = merged->device[i].gpu;

        if (gpu && gc_pci_format(&gpu->pci, address))
            info("gpu_chunk: GPU %u is %s at %s", i, gpu->file, address);
    }
}

static int merge(struct gc_devices *devices, gc_list_t *records, const node_config_load_t *config,
                 const struct gc_nodeconf *lines, struct gc_error *err)
{
    struct gc_gpus *gpus = &devices->detected;
    struct gc_shape shape = node_shape();

    for (unsigned i = 0; i < gpus->count && gpus->source == GC_SOURCE_MACHINE; i++)
        if (gpus->gpu[i].cpus && number_cores(&gpus->gpu[i], config, err))
            return -1;
    gc_records_take(&devices->configured, records, lines);
    if (gc_merge(&devices->merged, devices->configured.record, devices->configured.count, gpus,
                 &shape, err))
        return -1;
    log_devices(&devices->merged);
    gc_records_put(&devices->configured, &devices->merged, config->cpu_cnt, records);
    return 0;
}

/*
 * Slurm's plugin would detect and merge again if we let it load the records. So it gets the
 * devices in the way that slurmstepd does.
 */
static int hand_over(gc_list_t *records, node_config_load_t *config, struct gc_error *err)
{
    void (*receive)(buf_t *) = dlsym(RTLD_NEXT, "gres_p_recv_stepd");
    gc_list_t *devices = NULL;
    uint32_t env_flags = 0;
    buf_t *buffer;

    if (!receive || gc_compat_list_devices(records, config, &devices) != SLURM_SUCCESS)
        return gc_fail(err, "Slurm refuses the node's GPUs; mend the error above");
    list_for_each(records, gres_common_set_env_types_on_node_flags, &env_flags);
    buffer = init_buf(BUF_SIZE);
    gc_compat_pack_devices(buffer, devices);
    pack32(env_flags, buffer);
    set_buf_offset(buffer, 0);
    receive(buffer);
    free_buf(buffer);
    FREE_NULL_LIST(devices);
    return 0;
}

static int leave_to_slurm(gc_list_t *records, node_config_load_t *config, struct gc_error *err)
{
    int (*stock)(gc_list_t *, node_config_load_t *) = dlsym(RTLD_NEXT, "gres_p_node_config_load");

    if (!stock || stock(records, config) != SLURM_SUCCESS)
        return gc_fail(err, "Slurm's own gres/gpu plugin could not load the node's GPUs");
    return 0;
}

int gc_devices_load(struct gc_devices *devices, gc_list_t *records, node_config_load_t *config,
                    const struct gc_gresconf *file, const struct gc_nodeconf *lines,
                    struct gc_error *err)
{
    struct gc_gresconf own = {0};
    int rc = 0;

    *devices = (struct gc_devices){0};
    if (!config->in_slurmd)
        return leave_to_slurm(records, config, err);
    /* A node finds the same GPUs, in the same order, with the preload and without. */
    if (!file) {
        rc = gc_gresconf_read(&own, GC_LINES_OF_NODE, conf->node_name, err);
        file = &own;
    }
    check_cores(file);
    rc = rc ? rc : detect(&devices->detected, file, err);
    gc_gresconf_clear(&own);
    if (rc)
        return -1;
    if (devices->detected.source == GC_SOURCE_NONE)
        return leave_to_slurm(records, config, err);
    if (gc_merge_applies(&devices->detected) && merge(devices, records, config, lines, err))
        return -1;
    return hand_over(records, config, err);
}

void gc_devices_clear(struct gc_devices *devices)
{
    gc_merged_clear(&devices->merged);
    gc_records_clear(&devices->configured);
    gc_gpus_clear(&devices->detected);
}
