/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The program "in-use", which lies among the plugins and which the packages run before they are
 * removed. It exits 0, and says why, if Slurm on this machine still needs that directory. Slurm's
 * library exits 1 where there is no slurm.conf, and so does this when nothing needs it.
 */
#include <libgen.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/probe.h"
#include "common/plugindir.h"

#define SEE_STEPS "See \"Remove\" in install.md.\n"

/* The node that a slurmd on this machine takes itself for, to xfree(); or NULL. */
static char *node_here(void)
{
    char host[HOST_NAME_MAX + 1] = "", *node;

    gethostname(host, sizeof(host) - 1);
    host[strcspn(host, ".")] = '\0';
    node = slurm_conf_get_nodename(host);
    if (!node)
        node = slurm_conf_get_aliased_nodename();
    return node ? node : slurm_conf_get_nodename("localhost");
}

/* slurmd hands each new job the PluginDir that it read last, whatever slurm.conf says now. */
static bool slurmd_has_it(void)
{
    char address[INET6_ADDRSTRLEN] = "localhost", *node = node_here();
    struct gc_probe probe = {.host = address, .port = (uint16_t)slurm_conf.slurmd_port};
    slurm_addr_t listens;

    if (node && !slurm_conf_get_addr(node, &listens, 0)) {
        slurm_get_ip_str(&listens, address, sizeof(address));
        probe.port = slurm_get_port(&listens);
    }
    xfree(node);
    gc_probe_all(&probe, 1);
    return probe.plugindir_now;
}

int main(void)
{
    char dir[PATH_MAX];
    struct gc_error err;

    if (!realpath("/proc/self/exe", dir) || gc_client_read_conf(&err))
        return 1;
    dirname(dir);
    if (gc_plugindir_has(slurm_conf.plugindir, dir)) {
        printf("slurm-gpu-chunk is in use: PluginDir in %s names %s.\n"
               "Without that directory Slurm's commands and new jobs would fail.\n"
               "Take it out and restart Slurm's daemons first. " SEE_STEPS,
               slurm_conf.slurm_conf, dir);
        return 0;
    }
    slurm_init(NULL);
    if (slurmd_has_it()) {
        printf("slurm-gpu-chunk is in use: the running slurmd still has %s on its PluginDir.\n"
               "Without that directory new jobs would fail. Restart slurmd first. " SEE_STEPS,
               dir);
        return 0;
    }
    return 1;
}
