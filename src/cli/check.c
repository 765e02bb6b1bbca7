/* SPDX-License-Identifier: GPL-2.0-or-later */
/* gpu-chunk check */
#include "cli/check.h"

#include <search.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/inspect.h"
#include "cli/install.h"
#include "cli/live.h"

/* Nodes whose settings are all alike, so that one stands for all. */
struct group {
    char *settings;
    node_record_t *first;
    gc_hostlist_t *names;
};

struct survey {
    struct gc_gresconf file;
    struct gc_node_lines *lines; /* by node index */
    struct gc_cli_source source;
    const node_record_t *here; /* the node whose GPUs we can see, or NULL */
    struct gc_findings findings;
};

static void inspect(struct survey *survey, node_record_t *node, const char *names, bool lists_gpus)
{
    struct gc_gresconf own = survey->file;
    struct gc_inspection inspection = {node, &own, node == survey->here ? &survey->source : NULL,
                                       lists_gpus};

    own.lines = survey->lines[node->index].lines;
    own.count = survey->lines[node->index].count;
    survey->findings.subject = names;
    gc_inspect(&survey->findings, &inspection);
}

static char *settings_of(const struct survey *survey, const node_record_t *node)
{
    const struct gc_node_lines *lines = &survey->lines[node->index];
    const config_record_t *config = node->config_ptr;
    char *text = xstrdup_printf("%d %u %u %u %s", node == survey->here, config->tot_sockets,
                                config->cores, config->threads, config->gres);

    for (size_t i = 0; i < lines->count; i++) {
        const struct gc_line *line = lines->lines[i];

        xstrfmtcat(text, "\n%s %s %d %s %s %s %s %s %s %s %s %s", line->name, line->type,
                   line->multiple_files, line->file, line->count, line->cores, line->links,
                   line->flags, line->autodetect, line->sizes, line->order, line->round);
    }
    return text;
}

static int compare_groups(const void *a, const void *b)
{
    return strcmp(((const struct group *)a)->settings, ((const struct group *)b)->settings);
}

static void keep(void *group)
{
    (void)group;
}

static void inspect_all(struct survey *survey)
{
    struct group *groups = xcalloc((size_t)node_record_count + 1, sizeof(*groups)), *next = groups;
    void *by_settings = NULL;

    for (int i = 0; i < node_record_count; i++) {
        node_record_t *node = node_record_table_ptr[i];
        struct group **found;

        if (!node || (!node->config_ptr->gres && !survey->lines[i].count))
            continue;
        *next = (struct group){settings_of(survey, node), node, NULL};
        found = tsearch(next, &by_settings, compare_groups);
        if (found && *found != next)
            xfree(next->settings);
        else
            next++->names = hostlist_create(NULL);
        hostlist_push_host((found ? *found : next - 1)->names, node->name);
    }
    tdestroy(by_settings, keep);
    for (struct group *group = groups; group < next; group++) {
        char *names = hostlist_ranged_string_xmalloc(group->names);

        inspect(survey, group->first, names, false);
        xfree(names);
        xfree(group->settings);
        hostlist_destroy(group->names);
    }
    xfree(groups);
}

/* Several nodes can share a host, so `chosen` comes before the one that has the host's name. */
static const node_record_t *node_here(const node_record_t *chosen)
{
    char host[HOST_NAME_MAX + 1] = "";

    gethostname(host, sizeof(host) - 1);
    host[strcspn(host, ".")] = '\0';
    for (int i = 0; i < node_record_count; i++) {
        const node_record_t *node = node_record_table_ptr[i];

        if (node && (!chosen || node == chosen) &&
            (!xstrcmp(node->node_hostname, host) || !xstrcmp(node->comm_name, "127.0.0.1")))
            return node;
    }
    return NULL;
}

/* Fills Slurm's table of nodes, in which it gives nodes their Gres only inside a daemon. */
static void read_nodes(void)
{
    slurm_conf_node_t **lines;
    int count;

    gres_init();
    init_node_conf();
    build_all_nodeline_info(true, 0);
    count = slurm_conf_nodename_array(&lines);
    for (int i = 0; i < count; i++) {
        gc_hostlist_t *names = hostlist_create(lines[i]->nodenames);
        char *name = hostlist_shift(names);
        node_record_t *node = name ? find_node_record2(name) : NULL;

        if (node && !node->config_ptr->gres)
            node->config_ptr->gres = gres_name_filter(lines[i]->gres, lines[i]->nodenames);
        free(name);
        hostlist_destroy(names);
    }
}

static int check(struct survey *survey, const char *name, struct gc_error *err)
{
    node_record_t *chosen;
    bool has_keys = false;

    read_nodes();
    chosen = name ? find_node_record2((char *)name) : NULL;
    if (name && !chosen)
        return gc_fail(err, "slurm.conf has no node '%s'", name);
    survey->here =
        chosen && (survey->source.root || survey->source.fake_gpus) ? chosen : node_here(chosen);
    if (!survey->here && (survey->source.root || survey->source.fake_gpus))
        return gc_fail(err, "this machine is no node: say with -N whose GPUs these are");
    if (gc_gresconf_read(&survey->file, GC_LINES_ALL, NULL, err))
        return -1;

    for (size_t i = 0; i < survey->file.count; i++)
        has_keys |= gc_line_has_keys(survey->file.lines[i]);
    gc_install_check(&survey->findings, has_keys, survey->here ? survey->here->name : NULL);
    survey->lines = gc_node_lines_deal(&survey->file);
    if (chosen)
        inspect(survey, chosen, chosen->name, true);
    else
        inspect_all(survey);
    if (!chosen)
        gc_live_check(&survey->findings, has_keys, survey->lines);
    gc_node_lines_destroy(survey->lines);
    return 0;
}

static int help(void)
{
    fputs("Usage: gpu-chunk check [OPTION]...\n"
          "Find faults in gres.conf and in the install before a daemon restarts. On a node,\n"
          "also check its GPUs and whether its chunks follow their wiring.\n"
          "\n"
          "  -N, --node NODE       check only NODE, and list its GPUs as slurmd -G "
          "would\n" GC_SOURCE_HELP "  -h, --help            show this help\n"
          "\n"
          "It exits 1 on a fault. A warning alone leaves it 0.\n",
          stdout);
    return GC_EXIT_OK;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        GC_SOURCE_OPTIONS,
        {"node", required_argument, NULL, 'N'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct survey survey = {0};
    const char *name = NULL;
    struct gc_error err;
    int option, rc;

    while ((option = getopt_long(argc, argv, "N:h", options, NULL)) != -1) {
        if (option == 'h')
            return help();
        if (option == 'N')
            name = optarg;
        else if (!gc_cli_source_option(&survey.source, option))
            return gc_cli_misuse(argv[0], NULL);
    }
    if (gc_cli_source_misuse(&survey.source, argc))
        return gc_cli_misuse(argv[0], gc_cli_source_misuse(&survey.source, argc));
    rc = gc_client_open(&err) || check(&survey, name, &err);
    gc_gresconf_clear(&survey.file);
    if (rc)
        return gc_cli_fail(&err);
    return survey.findings.count[GC_FAULT] ? GC_EXIT_FAULT : GC_EXIT_OK;
}

const struct gc_command gc_command_check = {"check", "find faults in gres.conf and the install",
                                            run};
