/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/setup.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/chunk/store.h"
#include "slurm/compat.h"
#include "slurm/gresconf.h"

char *gc_setup_find_plugin(const char *plugin)
{
    char *entries = xstrdup(slurm_conf.plugindir), *rest = entries, *path = NULL;

    while (rest && !path) {
        path = xstrdup_printf("%s/%s", strsep(&rest, ":"), plugin);
        if (access(path, F_OK))
            xfree(path);
    }
    xfree(entries);
    return path;
}

int gc_setup_check_first(const char *dir, const char *plugin, struct gc_error *err)
{
    char *our_path = xstrdup_printf("%s/%s", dir, plugin);
    char *first_path = gc_setup_find_plugin(plugin);
    struct stat ours, first;
    int rc = 0;

    if (stat(our_path, &ours))
        rc = gc_fail(err, "cannot find %s: %m; install slurm-gpu-chunk again", our_path);
    else if (!first_path || stat(first_path, &first) || first.st_dev != ours.st_dev ||
             first.st_ino != ours.st_ino)
        rc =
            gc_fail(err, "our %s is not first on PluginDir (%s); set PluginDir=%s:%s in slurm.conf",
                    plugin, slurm_conf.plugindir, dir, GC_SLURM_PLUGINDIR);
    xfree(our_path);
    xfree(first_path);
    return rc;
}

int gc_setup_check(const char *dir, struct gc_error *err)
{
    if (gc_setup_check_first(dir, GC_GRES_PLUGIN, err) ||
        gc_setup_check_first(dir, GC_SELECT_PLUGIN, err))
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
