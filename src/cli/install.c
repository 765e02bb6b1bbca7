/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/install.h"

#include <glob.h>
#include <libgen.h>
#include <unistd.h>

#include "common/detect/text.h"
#include "slurm/compat.h"
#include "slurm/setup.h"

/* The directory on PluginDir that has our library, or else where we were installed. */
static char *our_directory(void)
{
    char *entries = xstrdup(slurm_conf.plugindir), *rest = entries, *found = NULL;
    char path[PATH_MAX], program[PATH_MAX];

    while (rest && !found) {
        const char *dir = strsep(&rest, ":");

        if (!access(gc_text_path(path, "%s/" GC_KEYS_LIBRARY, dir), F_OK))
            found = xstrdup(dir);
    }
    xfree(entries);
    /* In a build directory they lie beside the command. */
    if (!found && realpath("/proc/self/exe", program) &&
        !access(gc_text_path(path, "%s/plugins/" GC_KEYS_LIBRARY, dirname(program)), F_OK))
        found = xstrdup(dirname(path));
    return found ? found : xstrdup(GC_PLUGINDIR);
}

char *gc_install_plugindir(void)
{
    char *plugindir = our_directory();

    xstrfmtcat(plugindir, ":%s", slurm_conf.plugindir);
    return plugindir;
}

static int check_files(const char *dir, struct gc_error *err)
{
    static const char *const plugins[] = {GC_GRES_PLUGIN, GC_SELECT_PLUGIN};
    char path[PATH_MAX];

    for (size_t i = 0; i < ARRAY_SIZE(plugins); i++)
        if (!access(gc_text_path(path, "%s/%s", dir, plugins[i]), F_OK) &&
            !gc_compat_plugin_matches(path))
            return gc_fail(err,
                           "%s was built for another Slurm release; install slurm-gpu-chunk "
                           "built for this Slurm",
                           path);
    return 0;
}

/* -1 if the file cannot be read. */
static int mentions(const char *path, const char *word)
{
    struct gc_error ignored;
    char *text = gc_text_read(path, GC_MAX_WRITTEN_FILE, &ignored);
    int found = text ? strstr(text, word) != NULL : -1;

    free(text);
    return found;
}

/* Whether the daemon runs with the preload; -1 if it does not run here, or we may not look. */
static int runs_preloaded(const char *pid_file)
{
    struct gc_error ignored;
    char *text = gc_text_read(pid_file, 64, &ignored), maps[PATH_MAX];
    uint64_t pid;
    bool known = text && gc_text_number(gc_text_trim(text), INT_MAX, &pid);

    free(text);
    if (!known || mentions(gc_text_path(maps, "/proc/%" PRIu64 "/maps", pid), "libslurmfull") != 1)
        return -1;
    return mentions(maps, GC_KEYS_LIBRARY);
}

/* Whether systemd is set to start the daemon here, and would do so without the preload. */
static bool unit_lacks_preload(const char *daemon)
{
    char pattern[PATH_MAX];
    bool lacks = true;
    glob_t found;

    if (access("/run/systemd/system", F_OK) ||
        access(
            gc_text_path(pattern, "/etc/systemd/system/multi-user.target.wants/%s.service", daemon),
            F_OK))
        return false;
    gc_text_path(pattern,
                 "{/etc,/run,/lib,/usr/lib,/usr/local/lib}/systemd/system/%s.service{,.d/*.conf}",
                 daemon);
    if (glob(pattern, GLOB_BRACE, NULL, &found))
        return true;
    for (size_t i = 0; i < found.gl_pathc; i++)
        lacks &= mentions(found.gl_pathv[i], GC_KEYS_LIBRARY) != 1;
    globfree(&found);
    return lacks;
}

static void check_daemon(struct gc_findings *findings, enum gc_verdict verdict, const char *daemon,
                         const char *pid_file, const char *dir)
{
    int preloaded = runs_preloaded(pid_file);

    if (!preloaded)
        gc_find(findings, verdict,
                "%s runs without LD_PRELOAD=%s/" GC_KEYS_LIBRARY "; with our systemd drop-in in "
                "place, run 'systemctl daemon-reload' and restart it (a reconfigure is not enough)",
                daemon, dir);
    else if (preloaded < 0 && unit_lacks_preload(daemon))
        gc_find(findings, GC_WARNING,
                "%s.service does not set LD_PRELOAD=%s/" GC_KEYS_LIBRARY "; install our drop-in",
                daemon, dir);
}

void gc_install_check(struct gc_findings *findings, bool has_keys, const char *node)
{
    enum gc_verdict verdict = has_keys ? GC_FAULT : GC_WARNING;
    unsigned before = findings->count[verdict];
    char *dir = our_directory(), *pid_file = xstrdup(slurm_conf.slurmd_pidfile);
    struct gc_error err;

    findings->subject = "install";
    if (check_files(dir, &err))
        gc_find(findings, GC_FAULT, "%s", err.text);
    else if (gc_setup_check(dir, &err))
        gc_find(findings, verdict, "%s", err.text);
    check_daemon(findings, verdict, "slurmctld", slurm_conf.slurmctld_pidfile, dir);
    if (node)
        xstrsubstitute(pid_file, "%n", node);
    check_daemon(findings, verdict, "slurmd", pid_file, dir);
    if (findings->count[verdict] == before && !findings->count[GC_FAULT])
        gc_find(findings, GC_OK, "Slurm " GC_SLURM_RELEASE " loads our plugins from %s", dir);
    xfree(pid_file);
    xfree(dir);
}
