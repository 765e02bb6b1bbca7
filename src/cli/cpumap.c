/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cpumap.h"

#include "src/slurmd/slurmd/slurmd.h"

#include "common/detect/detect.h"

/* Slurm's readers refer to slurmd's settings by this name. exports.list shows it to them. */
slurmd_conf_t *conf;

unsigned gc_cpumap_init(const config_record_t *config, const char *root)
{
    static slurmd_conf_t settings;
    static struct gc_cpu_order order;

    /* Of a capture with no topology, we can only take slurm.conf's word. */
    if (!gc_detect_cpu_order(&order, root)) {
        order.threads = config->threads;
        for (order.count = 0; order.count < config->cpus; order.count++)
            order.cpu[order.count] = (uint16_t)order.count;
    }
    settings.sockets = config->tot_sockets;
    settings.cores = config->cores;
    settings.threads = config->threads;
    settings.actual_threads = (uint16_t)order.threads;
    settings.block_map = order.cpu;
    settings.block_map_size = (uint16_t)order.count;
    conf = &settings;
    return order.count;
}

/* slurm.conf may claim more cores than there are. slurmd then starts again at the first. */
static unsigned cpu_of(unsigned core, unsigned thread)
{
    unsigned place = core * GC_THREADS_IN_CPU_MAP(conf) + thread;

    return conf->block_map[place % conf->block_map_size] % conf->block_map_size;
}

static int convert(char *list, bool to_cpus, char **result)
{
    unsigned core_count = (unsigned)conf->sockets * conf->cores;
    bitstr_t *cores = bit_alloc(core_count), *cpus = bit_alloc(conf->block_map_size);
    int rc = bit_unfmt(to_cpus ? cores : cpus, list) ? SLURM_ERROR : SLURM_SUCCESS;

    for (unsigned core = 0; core < core_count && !rc; core++) {
        for (unsigned thread = 0; thread < conf->threads; thread++) {
            if (to_cpus && bit_test(cores, core))
                bit_set(cpus, cpu_of(core, thread));
            else if (!to_cpus && bit_test(cpus, cpu_of(core, thread)))
                bit_set(cores, core);
        }
    }
    if (!rc)
        *result = bit_fmt_full(to_cpus ? cpus : cores);
    FREE_NULL_BITMAP(cores);
    FREE_NULL_BITMAP(cpus);
    return rc;
}

int gc_cpumap_cores_to_cpus(char *cores, char **cpus)
{
    return convert(cores, true, cpus);
}

int gc_cpumap_cpus_to_cores(char *cpus, char **cores)
{
    return convert(cpus, false, cores);
}
