/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/gpuplugin.h"

#include "slurm/compat.h"
#include "slurm/setup.h"

/* To xfree(); NULL if it is not installed. */
static char *plugin_path(const char *name)
{
    char *file = xstrdup_printf("gpu_%s.so", name);
    char *path = gc_setup_find_plugin(file);

    xfree(file);
    return path;
}

bool gc_gpuplugin_installed(enum gc_reader reader)
{
    char *path = reader ? plugin_path(gc_reader_name(reader)) : NULL;
    bool installed = path != NULL;

    xfree(path);
    return installed;
}

bool gc_gpuplugin_would_load(enum gc_reader reader, void **library)
{
    if (!gc_gpuplugin_installed(reader))
        return false;
    if (reader == GC_READER_NVIDIA)
        return true;
    *library = dlopen(reader == GC_READER_RSMI ? "librocm_smi64.so" : GC_NVML_LIBRARY, RTLD_LAZY);
    return *library != NULL;
}

bool gc_gpuplugin_loaded(enum gc_reader *reader)
{
    static const char *const names[] = {"nvml", "nvidia", "rsmi", "oneapi", "nrt"};

    /* Slurm's choice rests on how it was built, so we look at what it has chosen. */
    gc_compat_load_gpu_plugin();
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        char *path = plugin_path(names[i]);
        void *plugin = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;

        xfree(path);
        if (plugin) {
            dlclose(plugin);
            *reader = gc_reader_of(names[i]);
            return true;
        }
    }
    return false;
}
