/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * job_submit/gpu_chunk: says why chunks will refuse a job. It refuses nothing itself, so the
 * select plugin stays the only judge; Slurm shows this message beside its own.
 */
#include "plugins/job_submit/gpu_chunk/review.h"

#include <libgen.h>

#include "slurm/setup.h"

const char plugin_name[] = "Explains refusals of GPU requests that are no chunk";
const char plugin_type[] = "job_submit/gpu_chunk";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

int init(void);
int fini(void);
int job_submit(job_desc_msg_t *job, uint32_t submit_uid, char **message);
int job_modify(void);

static void *select_plugin;
static gc_layout_source *layout_of;

int init(void)
{
    Dl_info self;
    char *dir, *path;

    if (!dladdr(&select_plugin, &self))
        return SLURM_ERROR;
    dir = xstrdup(self.dli_fname);
    path = xstrdup_printf("%s/" GC_SELECT_PLUGIN, dirname(dir));
    select_plugin = dlopen(path, RTLD_LAZY);
    layout_of = select_plugin ? dlsym(select_plugin, "gpu_chunk_layout_of") : NULL;
    if (!layout_of)
        error("gpu_chunk: cannot load %s: %s; install slurm-gpu-chunk again", path, dlerror());
    xfree(path);
    xfree(dir);
    return layout_of ? SLURM_SUCCESS : SLURM_ERROR;
}

int fini(void)
{
    if (select_plugin)
        dlclose(select_plugin);
    select_plugin = NULL;
    return SLURM_SUCCESS;
}

int job_submit(job_desc_msg_t *job, uint32_t submit_uid, char **message)
{
    (void)submit_uid;
    if (message)
        gc_review_job(job, layout_of, message);
    return SLURM_SUCCESS;
}

/* Its parameters differ between releases, and we need none. */
int job_modify(void)
{
    return SLURM_SUCCESS;
}
