/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/setup.h"

#include <sys/stat.h>

#include "common/chunk/store.h"
#include "slurm/compat.h"
#include "slurm/gresconf.h"

static int stat_in(const char *dir, const char *name, struct stat *info)
{
    char *path = xstrdup_printf("%s/%s", dir, name);
    int rc = stat(path, info);

    xfree(path);
    return rc;
}

/* Looks for the plugin as Slurm does, and returns whether it is there. */
static bool find_on_plugindir(const char *plugin, struct stat *info)
{
    char *entries = xstrdup(slurm_conf.plugindir), *rest = entries;
    bool found = false;

    while (rest && !found)
        found = !stat_in(strsep(&rest, ":"), plugin, info);
    xfree(entries);
    return found;
}

static int check_found_first(const char *dir, const char *plugin, struct gc_error *err)
{
    struct stat ours, found;

    if (stat_in(dir, plugin, &ours))
        return gc_fail(err, "cannot find %s/%s: %m; install slurm-gpu-chunk again", dir, plugin);
    if (!find_on_plugindir(plugin, &found) || found.st_dev != ours.st_dev ||
        found.st_ino != ours.st_ino)
        return gc_fail(err,
                       "our %s is not first on PluginDir (%s); set PluginDir=%s:%s in slurm.conf",
                       plugin, slurm_conf.plugindir, dir, GC_SLURM_PLUGINDIR);
    return 0;
}

bool gc_setup_is_sole_detector(const char *dir, const char *autodetect)
{
    char *plugin = xstrdup_printf("gpu_%s.so", autodetect);
    struct gc_error ignored;
    struct stat info;
    bool sole;

    xstrtolower(plugin);
    sole = !find_on_plugindir(plugin, &info) && !check_found_first(dir, GC_GRES_PLUGIN, &ignored);
    xfree(plugin);
    return sole;
}

int gc_setup_check(const char *dir, struct gc_error *err)
{
    if (check_found_first(dir, GC_GRES_PLUGIN, err) ||
        check_found_first(dir, GC_SELECT_PLUGIN, err))
        return -1;
    if (xstrcmp(slurm_conf.select_type, "select/cons_tres"))
        return gc_fail(err, "SelectType is %s; set SelectType=select/cons_tres in slurm.conf",
                       slurm_conf.select_type);
    /* It tests jobs without the node write lock, so hiding GPUs would race with state saving. */
    if (!xstrcmp(slurm_conf.schedtype, "sched/builtin"))
        return gc_fail(err, "SchedulerType is sched/builtin; "
                            "set SchedulerType=sched/backfill in slurm.conf");
    return 0;
}

char *gc_setup_state_path(void)
{
    return xstrdup_printf("%s/" GC_STATE_FILE, slurm_conf.state_save_location);
}

const char *gc_setup_sign_of_chunks(void)
{
    char *state = gc_setup_state_path();
    const char *sign = NULL;
    struct gc_gresconf file;
    struct gc_error ignored;

    /* Lines that cannot be read are for the nodes to report. */
    gc_gresconf_read(&file, GC_LINES_WITH_KEYS, NULL, &ignored);
    if (file.count)
        sign = "gres.conf has chunk keys";
    else if (gc_store_has_chunks(state))
        sign = "nodes have reported chunks (see " GC_STATE_FILE ")";
    gc_gresconf_clear(&file);
    xfree(state);
    return sign;
}
