/* SPDX-License-Identifier: GPL-2.0-or-later */
/* gpu-chunk check */
#include "cli/check.h"

#include <search.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/inspect.h"
#include "cli/install.h"
#include "cli/live.h"
#include "cli/nodes.h"

/* Nodes whose settings are all alike, so that one stands for all. */
struct group {
    char *settings;
    node_record_t *first;
    gc_hostlist_t *names;
};

struct check {
    struct gc_gresconf file;
    struct gc_node_lines *lines; /* by node index */
    node_record_t **chosen;      /* with -N; it ends with NULL */
    struct gc_cli_source source;
    const node_record_t *here; /* the node whose GPUs we can see, or NULL */
    struct gc_findings findings;
};

static void inspect(struct check *check, node_record_t *node, const char *names, bool lists_gpus)
{
    struct gc_gresconf own = check->file;
    struct gc_inspection inspection = {node, &own, node == check->here ? &check->source : NULL,
                                       .lists_gpus = lists_gpus};

    own.lines = check->lines[node->index].lines;
    own.count = check->lines[node->index].count;
    check->findings.subject = names;
    /* A controller sends gres.conf only to slurmd, and a site may keep one on each node. */
    if (!inspection.source && access(check->file.path, F_OK))
        gc_find(&check->findings, GC_UNKNOWN,
                "this machine has no gres.conf: run check on the controller or on the node");
    else
        gc_inspect(&check->findings, &inspection);
}

static char *settings_of(const struct check *check, const node_record_t *node)
{
    const struct gc_node_lines *lines = &check->lines[node->index];
    const config_record_t *config = node->config_ptr;
    char *text = xstrdup_printf("%d %u %u %u %s", node == check->here, config->tot_sockets,
                                config->cores, config->threads, config->gres);

    for (size_t i = 0; i < lines->count; i++) {
        const struct gc_line *line = lines->lines[i];

        xstrfmtcat(text, "\n%s %s %d %s %s %s %s %s %s %s %s %s %s", line->name, line->type,
                   line->multiple_files, line->file, line->count, line->cores, line->links,
                   line->flags, line->autodetect, line->sizes, line->order, line->round,
                   line->mode);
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

static void inspect_all(struct check *check)
{
    struct group *groups = xcalloc((size_t)node_record_count + 1, sizeof(*groups)), *next = groups;
    void *by_settings = NULL;

    for (int i = 0; i < node_record_count; i++) {
        node_record_t *node = node_record_table_ptr[i];
        struct group **found;

        if (!node || (!node->config_ptr->gres && !check->lines[i].count))
            continue;
        *next = (struct group){settings_of(check, node), node, NULL};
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

        inspect(check, group->first, names, false);
        xfree(names);
        xfree(group->settings);
        hostlist_destroy(group->names);
    }
    xfree(groups);
}

/* Returns the nodes of a host list and then NULL, to xfree(). NULL if it has a fault. */
static node_record_t **find_nodes(const char *names, struct gc_error *err)
{
    gc_hostlist_t *hosts = gc_client_hosts(names, err);
    node_record_t **nodes;
    char *name;

    if (!hosts)
        return NULL;
    nodes = xcalloc((size_t)hostlist_count(hosts) + 1, sizeof(*nodes));
    for (size_t i = 0; nodes && (name = hostlist_shift(hosts)); i++) {
        nodes[i] = find_node_record2(name);
        if (!nodes[i]) {
            gc_fail(err, "slurm.conf has no node '%s'", name);
            xfree(nodes);
        }
        free(name);
    }
    hostlist_destroy(hosts);
    return nodes;
}

/* GPUs that the options name are those of each chosen node. */
static const node_record_t *node_here(const struct check *check, node_record_t *chosen)
{
    return chosen && (check->source.root || check->source.fake_gpus) ? chosen
                                                                     : gc_nodes_here(chosen);
}

static int check_cluster(struct check *check, const char *names, struct gc_error *err)
{
    char *configured_plugindir = slurm_conf.plugindir;
    char *switched_on = gc_install_plugindir();
    bool has_keys = false;

    /* Nodes are checked as they will be with our plugins, also before slurm.conf names those. */
    slurm_conf.plugindir = switched_on;
    gc_nodes_read();
    slurm_conf.plugindir = configured_plugindir;
    if (names && !(check->chosen = find_nodes(names, err)))
        return -1;
    if (!names)
        check->here = node_here(check, NULL);
    for (size_t i = 0; names && check->chosen[i] && !check->here; i++)
        check->here = node_here(check, check->chosen[i]);
    if (!check->here && (check->source.root || check->source.fake_gpus))
        return gc_fail(err, "this machine is no node: say with -N whose GPUs these are");
    if (gc_gresconf_read(&check->file, GC_LINES_ALL, NULL, err))
        return -1;

    for (size_t i = 0; i < check->file.count; i++)
        has_keys |= gc_line_has_keys(check->file.lines[i]);
    gc_install_check(&check->findings, has_keys, check->here ? check->here->name : NULL);
    slurm_conf.plugindir = switched_on;
    check->lines = gc_node_lines_deal(&check->file);
    for (size_t i = 0; names && check->chosen[i]; i++) {
        check->here = node_here(check, check->chosen[i]);
        inspect(check, check->chosen[i], check->chosen[i]->name, true);
    }
    if (!names) {
        inspect_all(check);
        gc_live_check(&check->findings, has_keys, check->lines);
    }
    gc_node_lines_destroy(check->lines);
    return 0;
}

/* gres.conf names the device files under a root by their full paths. */
static int resolve_paths(struct gc_cli_source *source, struct gc_error *err)
{
    static char root[PATH_MAX];

    if (gc_cli_resolve_input(&source->fake_gpus, err))
        return -1;
    if (source->fake_gpus && access(source->fake_gpus, R_OK))
        return gc_fail(err, "cannot read %s: %m", source->fake_gpus);
    if (source->root && !realpath(source->root, root))
        return gc_fail(err, "the root %s is not a directory", source->root);
    if (source->root)
        source->root = root;
    return 0;
}

static int help(void)
{
    fputs("Usage: gpu-chunk check [OPTION]...\n"
          "Find faults in gres.conf and in the install before a daemon restarts. On a node,\n"
          "also check its GPUs and whether its chunks follow their wiring.\n"
          "\n"
          "  -N, --nodes NODES     check only these, and list their GPUs as slurmd -G "
          "would\n" GC_SOURCE_HELP "      --json            print JSON\n"
          "  -h, --help            show this help\n"
          "\n"
          "It exits 1 on a fault. A warning leaves it 0, as does 'unknown', which marks a node\n"
          "that cannot be judged from this machine.\n",
          stdout);
    return GC_EXIT_OK;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        GC_SOURCE_OPTIONS,
        {"node", required_argument, NULL, 'N'},
        {"nodes", required_argument, NULL, 'N'},
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct check check = {0};
    const char *names = NULL;
    bool json = false;
    struct gc_error err;
    int option, rc;

    while ((option = getopt_long(argc, argv, "N:h", options, NULL)) != -1) {
        if (option == 'h')
            return help();
        if (option == 'N')
            names = optarg;
        else if (option == 'j')
            json = true;
        else if (!gc_cli_source_option(&check.source, option))
            return gc_cli_misuse(argv[0], NULL);
    }
    if (gc_cli_source_misuse(&check.source, argc))
        return gc_cli_misuse(argv[0], gc_cli_source_misuse(&check.source, argc));
    rc = gc_client_open(&err) || resolve_paths(&check.source, &err) ||
         (json && gc_findings_keep_for_json(&check.findings, &err)) ||
         check_cluster(&check, names, &err);
    xfree(check.chosen);
    gc_gresconf_clear(&check.file);
    if (rc)
        return gc_cli_fail(&err);
    if (json)
        gc_findings_print_json(&check.findings);
    return check.findings.count[GC_FAULT] ? GC_EXIT_FAULT : GC_EXIT_OK;
}

const struct gc_command gc_command_check = {"check", "find faults in gres.conf and the install",
                                            run};
