/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * job_submit/gpu_chunk: says why chunks will refuse a job. It refuses nothing itself, so the
 * select plugin stays the only judge; Slurm shows this message beside its own.
 */
#include "plugins/job_submit/gpu_chunk/supply.h"

#include <libgen.h>

#include "slurm/gpustate.h"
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

struct review {
    const job_desc_msg_t *job;
    const struct gc_submitted *read;
    char **message;
};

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

static uint32_t given(uint32_t value, uint32_t otherwise)
{
    return value && value != NO_VAL ? value : otherwise;
}

/* Whether CPUs or memory could force a total over more nodes than its GPUs do. */
static bool may_need_more_nodes(const struct review *review, const gres_job_state_t *gpus,
                                const struct gc_survey *survey)
{
    uint64_t per_cpu = review->job->pn_min_memory;
    double total = (double)gpus->gres_per_job, cpus = given(review->job->min_cpus, 1), memory;
    unsigned largest = 1;
    uint64_t nodes;

    for (size_t i = 0; i < survey->count; i++)
        largest = MAX(largest, survey->supplies[i].tree->count);
    nodes = (gpus->gres_per_job - 1) / largest + 1;
    cpus = MAX(cpus, total * gpus->cpus_per_gres);
    memory = total * (double)gpus->mem_per_gres;
    if (per_cpu != NO_VAL64 && (per_cpu & MEM_PER_CPU))
        memory = MAX(memory, cpus * (double)(per_cpu & ~MEM_PER_CPU));
    return cpus > (double)nodes * (double)survey->cpus ||
           memory > (double)nodes * (double)survey->memory;
}

static struct gc_demand demand_of(const struct review *review, const gres_job_state_t *gpus,
                                  const struct gc_survey *survey)
{
    const struct gc_submitted *read = review->read;
    uint32_t tasks = given(read->tasks, 0);
    struct gc_demand demand = {
        .count = gpus->gres_per_node ? gpus->gres_per_node : gpus->gres_per_job,
        .is_total = !gpus->gres_per_node,
        .per_socket = gpus->gres_per_socket != 0,
        .per_task = gpus->gres_per_task,
        .min_nodes = given(read->min_nodes, 1),
        .max_nodes = given(read->max_nodes, UINT_MAX),
    };

    if (tasks && read->tasks_per_node && read->tasks_per_node != NO_VAL16)
        demand.min_nodes = MAX(demand.min_nodes, (tasks - 1) / read->tasks_per_node + 1);
    demand.min_nodes = MIN(demand.min_nodes, (unsigned)node_record_count);
    demand.asked_nodes = given(review->job->max_nodes, demand.min_nodes);
    if (demand.is_total && demand.count && may_need_more_nodes(review, gpus, survey))
        demand.asked_nodes = UINT_MAX;
    return demand;
}

static void advise(const struct review *review, const struct gc_survey *survey,
                   const struct gc_demand *demand)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    bool refused = out && gc_advice_print(out, survey->supplies, survey->count, demand);

    if (out && !fclose(out) && refused)
        xstrfmtcat(*review->message, "%s%s", *review->message ? "\n" : "", text);
    free(text);
}

static int review_gres(void *item, void *arg)
{
    const gres_state_t *gres = item;
    const gres_job_state_t *gpus = gres->gres_data;
    const struct review *review = arg;
    struct gc_survey survey;

    if (gres->plugin_id != gc_gpu_plugin_id())
        return 0;
    if (gc_survey_take(&survey, review->job, gpus->type_name, layout_of)) {
        struct gc_demand demand = demand_of(review, gpus, &survey);
        uint64_t unchunked = demand.is_total ? survey.unchunked_total : survey.unchunked_most;

        if ((demand.count || demand.per_socket) && unchunked < MAX(demand.count, 1))
            advise(review, &survey, &demand);
    }
    gc_survey_clear(&survey);
    return 0;
}

int job_submit(job_desc_msg_t *job, uint32_t submit_uid, char **message)
{
    struct gc_submitted read = {
        .tasks = job->num_tasks,
        .min_nodes = job->min_nodes,
        .max_nodes = job->max_nodes,
        .min_cpus = job->min_cpus,
        .tasks_per_node = job->ntasks_per_node,
        .tasks_per_socket = job->ntasks_per_socket,
        .sockets_per_node = job->sockets_per_node,
        .cpus_per_task = job->cpus_per_task,
        .tasks_per_gpu = job->ntasks_per_tres,
    };
    struct review review = {job, &read, message};

    (void)submit_uid;
    if (message && gc_compat_read_gres(job, &read) == SLURM_SUCCESS && read.gres)
        list_for_each_ro(read.gres, review_gres, &review);
    FREE_NULL_LIST(read.gres);
    return SLURM_SUCCESS;
}

/* Its parameters differ between releases, and we need none. */
int job_modify(void)
{
    return SLURM_SUCCESS;
}
