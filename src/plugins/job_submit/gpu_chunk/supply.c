/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/job_submit/gpu_chunk/supply.h"

#include "slurm/gpustate.h"

/* NULL where chunks have no say. */
static bitstr_t *nodes_of_partitions(const job_desc_msg_t *job)
{
    char *names = xstrdup(job->partition ? job->partition : default_part_name), *rest = names;
    bitstr_t *nodes = names ? bit_alloc(node_record_count) : NULL;

    while (nodes && rest) {
        const part_record_t *part = find_part_record(strsep(&rest, ","));

        if (part && part->max_share && part->node_bitmap)
            bit_or(nodes, part->node_bitmap);
        else
            FREE_NULL_BITMAP(nodes);
    }
    xfree(names);
    return nodes;
}

static bool lists(const char *list, const char *word)
{
    char *padded = xstrdup_printf(",%s,", list ? list : ""), *wanted = xstrdup_printf(",%s,", word);
    bool found = strstr(padded, wanted);

    xfree(padded);
    xfree(wanted);
    return found;
}

/* Follows a constraint of one feature. Any other leaves in nodes, which only withholds advice. */
static bool may_use(const job_desc_msg_t *job, gc_hostlist_t *named, const node_record_t *node)
{
    if (named && hostlist_find(named, node->name) < 0)
        return false;
    return !job->features || !*job->features || strpbrk(job->features, "&|,*[(") ||
           lists(node->features, job->features);
}

static void add_domain(struct gc_survey *survey, const struct gc_tree *tree,
                       const node_record_t *node)
{
    size_t i = 0;

    while (i < survey->count && survey->supplies[i].tree != tree)
        i++;
    if (i == survey->count) {
        xrecalloc(survey->supplies, ++survey->count, sizeof(*survey->supplies));
        survey->supplies[i].tree = tree;
    }
    survey->supplies[i].nodes++;
    survey->cpus = MIN(survey->cpus, node->cpus);
    survey->memory = MIN(survey->memory, node->real_memory);
}

static void add_node(struct gc_survey *survey, const node_record_t *node, const char *type,
                     const struct gc_layout *layout)
{
    const gres_node_state_t *gpus = gc_gpustate_find(node->gres_list);
    uint64_t unchunked = gpus ? gc_gpustate_configured(gpus, type) : 0;

    for (unsigned d = 0; layout && d < layout->count; d++) {
        const struct gc_domain *domain = &layout->domains[d];

        if (type && xstrcasecmp(type, domain->type))
            continue;
        add_domain(survey, domain->tree, node);
        unchunked -= MIN(unchunked, domain->tree->count);
    }
    survey->unchunked_most = MAX(survey->unchunked_most, unchunked);
    survey->unchunked_total += unchunked;
}

/* --nodelist bounds the nodes only if it names as many as the job needs. */
static gc_hostlist_t *named_nodes(const job_desc_msg_t *job)
{
    gc_hostlist_t *named =
        job->req_nodes && *job->req_nodes ? hostlist_create(job->req_nodes) : NULL;

    if (named && job->min_nodes != NO_VAL && (uint32_t)hostlist_count(named) < job->min_nodes) {
        hostlist_destroy(named);
        return NULL;
    }
    return named;
}

bool gc_survey_take(struct gc_survey *survey, const job_desc_msg_t *job, const char *type,
                    gc_layout_source *layout_of)
{
    bitstr_t *nodes = job->shared == JOB_SHARED_NONE ? NULL : nodes_of_partitions(job);
    gc_hostlist_t *named;

    *survey = (struct gc_survey){.cpus = UINT64_MAX, .memory = UINT64_MAX};
    if (!nodes)
        return false;
    named = named_nodes(job);
    for (int i = 0; i < node_record_count; i++) {
        const node_record_t *node = node_record_table_ptr[i];

        if (node && bit_test(nodes, i) && may_use(job, named, node))
            add_node(survey, node, type, layout_of(node));
    }
    if (named)
        hostlist_destroy(named);
    FREE_NULL_BITMAP(nodes);
    return true;
}

void gc_survey_clear(struct gc_survey *survey)
{
    xfree(survey->supplies);
}
