/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/client.h"

#include <ctype.h>
#include <unistd.h>

#include "slurm/setup.h"

static int check_release(struct gc_error *err)
{
    void *stock = dlopen(GC_SLURM_PLUGINDIR "/" GC_GRES_PLUGIN, RTLD_LAZY);
    const uint32_t *version = stock ? dlsym(stock, "plugin_version") : NULL;
    bool matches = version && *version == SLURM_VERSION_NUMBER;

    if (stock)
        dlclose(stock);
    if (!matches)
        return gc_fail(err, "this was built for Slurm " GC_SLURM_RELEASE ", which is not the one "
                            "in " GC_SLURM_PLUGINDIR "; install slurm-gpu-chunk built for that");
    return 0;
}

int gc_client_read_conf(struct gc_error *err)
{
    log_options_t options = LOG_OPTS_STDERR_ONLY;

    if (check_release(err))
        return -1;
    options.stderr_level = LOG_LEVEL_ERROR;
    log_init("gpu-chunk", options, 0, NULL);
    slurm_conf_init(NULL);
    return 0;
}

int gc_client_open(struct gc_error *err)
{
    if (gc_client_read_conf(err))
        return -1;
    slurm_init(NULL);
    return 0;
}

bool gc_client_controller_answers(void)
{
    for (int i = 0; i < (int)slurm_conf.control_cnt; i++)
        if (slurm_ping(i) == SLURM_SUCCESS)
            return true;
    return false;
}

bool gc_client_may_miss_jobs(void)
{
    return slurm_conf.private_data & PRIVATE_DATA_JOBS && getuid() &&
           getuid() != slurm_conf.slurm_user_id;
}

int gc_client_fail(struct gc_error *err, const char *doing)
{
    return gc_fail(err, "cannot %s: %s", doing, slurm_strerror(errno));
}

gc_hostlist_t *gc_client_hosts(const char *names, struct gc_error *err)
{
    gc_hostlist_t *hosts = hostlist_create(names);

    if (hosts && hostlist_count(hosts)) {
        hostlist_uniq(hosts);
        return hosts;
    }
    if (hosts)
        hostlist_destroy(hosts);
    gc_fail(err, "'%s' is not a list of nodes, such as n[1-4],n7", names);
    return NULL;
}

const char *gc_client_layout_text(const node_info_t *node)
{
    const char *text = gc_layout_unlabel(node->comment);

    return text ? text : gc_layout_unlabel(node->extra);
}

int gc_client_layout(struct gc_layout *layout, const node_info_t *node, struct gc_error *err)
{
    const char *text = gc_client_layout_text(node);

    *layout = (struct gc_layout){0};
    if (!text)
        return 0;
    if (gc_layout_parse(layout, text, err) ||
        (!strstr(text, ";devices=") && gc_layout_place_by_gres(layout, node->gres, err))) {
        gc_layout_clear(layout);
        return gc_fail_in(err, "node %s shows a layout that cannot be read", node->name);
    }
    return 0;
}

/* "0-1,4", up to the closing bracket. */
static void add_indexes(struct gc_set *set, const char *list)
{
    for (char *end; isdigit((unsigned char)*list); list = end + (*end == ',')) {
        unsigned long first = strtoul(list, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;

        for (; first <= last && first < GC_MAX_DEVICES; first++)
            gc_set_add(set, (unsigned)first);
    }
}

/* "1/4,0/4": the shares in use of each GPU. */
static void add_shares(struct gc_set *set, const char *list)
{
    for (unsigned index = 0; isdigit((unsigned char)*list) && index < GC_MAX_DEVICES; index++) {
        if (*list != '0')
            gc_set_add(set, index);
        list += strcspn(list, ",)");
        list += *list == ',';
    }
}

static bool is_named(const char *entry, const char *name)
{
    return !strncmp(entry, name, strlen(name)) && strchr(":(", entry[strlen(name)]);
}

void gc_held_parse(struct gc_held *held, const char *details)
{
    *held = (struct gc_held){0};
    for (const char *entry = details; entry && *entry; entry += *entry == ',') {
        const char *inside = entry + strcspn(entry, "(,");
        bool shared = is_named(entry, "shard") || is_named(entry, "mps");
        bool whole = is_named(entry, "gpu");

        /* An untyped GRES can be written gpu:(null):2(IDX:0-1). */
        if (!strncmp(inside, "(null)", strlen("(null)")))
            inside += 1 + strcspn(inside + 1, "(,");
        if (!strncmp(inside, "(IDX:", strlen("(IDX:")) && (whole || shared))
            add_indexes(whole ? &held->whole : &held->shared, inside + strlen("(IDX:"));
        else if (*inside == '(' && shared)
            add_shares(&held->shared, inside + 1);
        entry = *inside == '(' ? inside + strcspn(inside, ")") : inside;
        entry += *entry == ')';
    }
}

struct gc_holding_place gc_client_place(const struct gc_domain *domain, const struct gc_set *gpus)
{
    struct gc_holding_place place = {0};
    struct gc_set positions;
    unsigned span;

    gc_domain_positions(domain, gpus, &positions);
    place.gpus = gc_set_count(&positions);
    if (!place.gpus)
        return place;
    span = gc_tree_span(domain->tree, place.gpus);
    place.is_aligned = gc_tree_allows(domain->tree, &positions);
    place.size = MIN(span, domain->tree->gpus);
    place.number = gc_set_next(&positions, 0) / span + 1;
    place.chunks = domain->tree->positions / span;
    return place;
}

unsigned gc_client_core_cpus(const node_info_t *node)
{
    return MAX(node->cpus / MAX(node->sockets * node->cores, 1), 1);
}

static unsigned cpus_at(const job_resources_t *resources, unsigned offset)
{
    for (uint32_t i = 0; i < resources->cpu_array_cnt; i++) {
        if (offset < resources->cpu_array_reps[i])
            return resources->cpu_array_value[i];
        offset -= resources->cpu_array_reps[i];
    }
    return 0;
}

void gc_client_visit_nodes(const slurm_job_info_t *job, gc_job_node_visit *visit, void *arg)
{
    const job_resources_t *resources = job->job_resrcs;
    gc_hostlist_t *nodes;
    char *name;

    if (!(IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) || !resources ||
        !(nodes = hostlist_create(resources->nodes)))
        return;
    for (unsigned offset = 0; (name = hostlist_shift(nodes)); offset++) {
        struct gc_allocation allocation = {job, offset, .cpus = cpus_at(resources, offset)};

        if (resources->memory_allocated && offset < resources->nhosts)
            allocation.memory = resources->memory_allocated[offset];
        gc_held_parse(&allocation.held,
                      offset < job->gres_detail_cnt ? job->gres_detail_str[offset] : NULL);
        visit(&allocation, name, arg);
        free(name);
    }
    hostlist_destroy(nodes);
}
