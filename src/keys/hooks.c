/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Calls that slurmd and slurmctld make into libslurmfull, passed on with a word to our plugins.
 * They cross from the program to the library, so -Bsymbolic-functions does not hide them.
 *
 * Other programs may inherit the preload, so nothing here refers to Slurm's data.
 */
#include "keys/keys.h"

#include <errno.h>
#include <libgen.h>

#include "keys/answer.h"
#include "slurm/setup.h"

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static char plugin_dir[PATH_MAX];
static const struct gc_daemon_hooks *daemon_hooks;
static const struct gc_controller_hooks *controller_hooks;
static bool in_controller;

bool gc_keys_guarding(void)
{
    return daemon_hooks != NULL;
}

bool gc_keys_turns_off(const char *autodetect)
{
    return !in_controller && daemon_hooks->detects_alone(plugin_dir, autodetect);
}

void gpu_chunk_keys_follow(const struct gc_controller_hooks *hooks)
{
    controller_hooks = hooks;
}

const struct gc_controller_hooks *gc_keys_controller_hooks(void)
{
    return controller_hooks;
}

/* Slurm would skip a plugin of another release and go on with its own, ignoring the chunks. */
static void *open_matching(const char *plugin)
{
    char path[PATH_MAX + NAME_MAX];
    void *handle;

    snprintf(path, sizeof(path), "%s/%s", plugin_dir, plugin);
    handle = dlopen(path, RTLD_LAZY);
    if (!handle)
        fatal("gpu_chunk: cannot load %s: %s; install slurm-gpu-chunk built for this Slurm", path,
              dlerror());
    if (!gc_compat_plugin_matches(path))
        fatal("gpu_chunk: %s was built for another Slurm release; install slurm-gpu-chunk built "
              "for this Slurm",
              path);
    return handle;
}

static void start_guarding(void)
{
    const struct gc_daemon_hooks *hooks;
    Dl_info self;

    if (!dladdr(plugin_dir, &self) || !realpath(self.dli_fname, plugin_dir))
        fatal("gpu_chunk: cannot find the directory of " GC_KEYS_LIBRARY ": %m");
    dirname(plugin_dir);
    gc_answer_start(plugin_dir);
    hooks = dlsym(open_matching(GC_GRES_PLUGIN), "gpu_chunk_daemon_hooks");
    if (!hooks || strcmp(hooks->build, GC_BUILD) != 0)
        fatal("gpu_chunk: %s/" GC_GRES_PLUGIN " is not from the build of " GC_KEYS_LIBRARY
              " (" GC_BUILD "); install slurm-gpu-chunk built for this Slurm",
              plugin_dir);
    daemon_hooks = hooks;
    if (in_controller) {
        dlclose(open_matching(GC_SELECT_PLUGIN));
        hooks->controller_starts(plugin_dir);
    }
}

/* Both daemons call this first, from their main thread, once slurm.conf is read. */
int gres_init(void)
{
    static bool started;

    if (!started) {
        started = true;
        in_controller = !strncmp(program_invocation_short_name, "slurmctld", strlen("slurmctld"));
        if (in_controller || !strncmp(program_invocation_short_name, "slurmd", strlen("slurmd")))
            start_guarding();
    }
    return NEXT(gres_init)();
}

int gres_g_node_config_load(uint32_t cpu_cnt, char *node_name, gc_list_t *gres_list,
                            void *xcpuinfo_abs_to_mac, void *xcpuinfo_mac_to_abs)
{
    bool in_slurmd = daemon_hooks && !in_controller;
    int rc;

    if (in_slurmd)
        daemon_hooks->before_gres_load(plugin_dir, node_name);
    rc = NEXT(gres_g_node_config_load)(cpu_cnt, node_name, gres_list, xcpuinfo_abs_to_mac,
                                       xcpuinfo_mac_to_abs);
    if (in_slurmd)
        daemon_hooks->after_gres_load(rc);
    return rc;
}

int gres_node_config_pack(buf_t *buffer)
{
    if (daemon_hooks)
        daemon_hooks->pack_report(buffer);
    return NEXT(gres_node_config_pack)(buffer);
}

int gres_node_config_unpack(buf_t *buffer, char *node_name)
{
    if (controller_hooks && buffer)
        controller_hooks->unpack(controller_hooks->layouts, buffer, node_name);
    return NEXT(gres_node_config_unpack)(buffer, node_name);
}

int gres_node_config_validate(GC_VALIDATE_NODE_PARAMS, int threads_per_core, int cores_per_sock,
                              int sock_cnt, bool config_overrides, char **reason_down)
{
    int rc =
        NEXT(gres_node_config_validate)(GC_VALIDATE_NODE_ARGS, threads_per_core, cores_per_sock,
                                        sock_cnt, config_overrides, reason_down);

    if (controller_hooks)
        rc = controller_hooks->validated(controller_hooks->layouts, GC_VALIDATE_NODE_NAME, rc,
                                         reason_down);
    return rc;
}
