/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/preview/nodes.h"

#include "common/wordlist.h"
#include "slurm/gpustate.h"
#include "slurm/hardware.h"
#include "slurm/nodeconf.h"

struct gc_proposed_kind {
    char *key;       /* equal for nodes that are alike */
    gc_list_t *gres; /* as configured; it owns the Types */
    struct gc_layout layout;
    struct gc_node_copy room;
    const char *types[GC_MAX_DEVICES];
};

static void kind_destroy(struct gc_proposed_kind *kind)
{
    FREE_NULL_LIST(kind->gres);
    gc_layout_clear(&kind->layout);
    xfree(kind->key);
    xfree(kind);
}

static uint64_t sockets_of(const char *cores, const node_record_t *record)
{
    bitstr_t *bits = bit_alloc(MAX(record->tot_cores, 1));
    unsigned size = gc_hardware_socket_cores(record);
    char *text = xstrdup(cores);
    uint64_t sockets = 0;

    if (text && !bit_unfmt(bits, text))
        for (bitoff_t core = 0; core < bit_size(bits); core++)
            sockets |= (uint64_t)(bit_test(bits, core) != 0) << (core / size % GC_MAX_SOCKETS);
    xfree(text);
    FREE_NULL_BITMAP(bits);
    return sockets;
}

/* As in the layout, the GPUs that have a line come first. */
struct numbering {
    struct gc_proposed_kind *kind;
    const node_record_t *record;
    unsigned front, back;
};

static void describe_gpus(const struct gc_line *line, const char *type, unsigned count, void *arg)
{
    struct numbering *numbering = arg;
    struct gc_proposed_kind *kind = numbering->kind;
    uint64_t sockets = line ? sockets_of(line->cores, numbering->record) : 0;

    for (; count && numbering->front < numbering->back; count--) {
        unsigned index = line ? numbering->front++ : --numbering->back;

        kind->types[index] = type;
        kind->room.gpus[index].sockets = sockets;
        xstrfmtcat(kind->key, " %u:%s:%" PRIx64, index, type ? type : "", sockets);
    }
}

static int kind_read(struct gc_proposed_kind *kind, const node_record_t *record,
                     const struct gc_node_lines *lines, struct gc_error *err)
{
    const gres_node_state_t *gpus = gc_gpustate_find(kind->gres);
    struct gc_nodeconf *conf = gc_nodeconf_create(lines->lines, lines->count, err);
    struct numbering numbering = {.kind = kind, .record = record};
    const struct gc_node *node;
    char *layout;

    if (!conf || gc_nodeconf_predict(conf, gpus, &kind->layout, err) != GC_LAYOUT_OK) {
        if (conf)
            gc_nodeconf_destroy(conf);
        return -1;
    }
    node = gc_hardware_read(&kind->room, record, gpus, kind->layout.count ? &kind->layout : NULL);
    layout = gc_layout_format(&kind->layout, false);
    kind->key = xstrdup_printf("%u %u %u %" PRIu64 " %s", node->socket_count,
                               node->sockets[0].cores, node->threads, node->memory, layout);
    free(layout);
    numbering.back = node->gpu_count;
    gc_nodeconf_walk(conf, gpus, describe_gpus, &numbering);
    gc_nodeconf_destroy(conf);
    return 0;
}

/* Takes over `kind`, and returns its number. */
static unsigned add_kind(struct gc_proposed_nodes *nodes, struct gc_proposed_kind *kind)
{
    for (unsigned k = 0; k < nodes->kind_count; k++) {
        if (!strcmp(nodes->owned[k]->key, kind->key)) {
            kind_destroy(kind);
            return k;
        }
    }
    nodes->owned[nodes->kind_count] = kind;
    nodes->kinds[nodes->kind_count] = (struct gc_replay_kind){&kind->room.node, kind->types};
    return nodes->kind_count++;
}

static int add_node(struct gc_proposed_nodes *nodes, const node_record_t *record,
                    const struct gc_node_lines *lines, struct gc_error *err)
{
    struct gc_proposed_kind *kind = xmalloc(sizeof(*kind));
    const gres_node_state_t *gpus;

    gres_init_node_config(record->config_ptr->gres, &kind->gres);
    gpus = gc_gpustate_find(kind->gres);
    if (!gpus || !gpus->gres_cnt_avail) {
        kind_destroy(kind);
        return 0;
    }
    if (kind_read(kind, record, lines, err)) {
        kind_destroy(kind);
        return gc_fail_in(err, "node %s", record->name);
    }
    nodes->chunked += kind->layout.count > 0;
    nodes->number_of[record->index] = (int)nodes->count;
    nodes->nodes[nodes->count++] =
        (struct gc_replay_node){add_kind(nodes, kind), record->config_ptr->weight};
    return 0;
}

static void set_key(char **key, const char *value)
{
    xfree(*key);
    *key = xstrdup(value);
}

static void propose(struct gc_line *line, enum gc_proposal proposal)
{
    if (!line->sizes)
        return;
    /* A value that is wrong stays, to be reported. */
    if (!line->mode || !xstrcasecmp(line->mode, "prefer") || !xstrcasecmp(line->mode, "enforce"))
        set_key(&line->mode, proposal == GC_PROPOSE_PREFER ? "prefer" : "enforce");
    if (proposal == GC_PROPOSE_ROUNDING)
        set_key(&line->round, "up");
}

int gc_proposed_nodes_read(struct gc_proposed_nodes *nodes, struct gc_gresconf *file,
                           enum gc_proposal proposal, struct gc_error *err)
{
    size_t room = (size_t)node_record_count + 1;
    struct gc_node_lines *lines = gc_node_lines_deal(file);
    int rc = 0;

    *nodes = (struct gc_proposed_nodes){
        .kinds = xcalloc(room, sizeof(*nodes->kinds)),
        .nodes = xcalloc(room, sizeof(*nodes->nodes)),
        .number_of = xcalloc(room, sizeof(*nodes->number_of)),
        .owned = xcalloc(room, sizeof(struct gc_proposed_kind *)),
    };
    for (size_t i = 0; i < file->count; i++)
        propose(file->lines[i], proposal);
    for (int i = 0; !rc && i < node_record_count; i++) {
        const node_record_t *record = node_record_table_ptr[i];

        nodes->number_of[i] = -1;
        if (record && record->config_ptr->gres)
            rc = add_node(nodes, record, &lines[i], err);
    }
    gc_node_lines_destroy(lines);
    return rc ? gc_fail_in(err, "%s", file->path) : 0;
}

void gc_proposed_nodes_clear(struct gc_proposed_nodes *nodes)
{
    while (nodes->kind_count)
        kind_destroy(nodes->owned[--nodes->kind_count]);
    xfree(nodes->owned);
    xfree(nodes->kinds);
    xfree(nodes->nodes);
    xfree(nodes->number_of);
}

int gc_proposed_nodes_find(const struct gc_proposed_nodes *nodes, const char *name)
{
    const node_record_t *record = find_node_record2((char *)name);

    return record ? nodes->number_of[record->index] : -1;
}

/* With NULL, it marks every node. */
static void mark_feature(const struct gc_proposed_nodes *nodes, const char *feature, bool *marks)
{
    for (int i = 0; i < node_record_count; i++)
        if (nodes->number_of[i] >= 0 &&
            (!feature || gc_list_has_word(node_record_table_ptr[i]->config_ptr->feature, feature,
                                          strlen(feature))))
            marks[nodes->number_of[i]] = true;
}

static void mark_nodes(const struct gc_proposed_nodes *nodes, const char *names, bool in_set,
                       bool *marks)
{
    gc_hostlist_t *list = names ? hostlist_create(names) : NULL;
    slurm_conf_nodeset_t **sets;
    int set_count = in_set ? 0 : slurm_conf_nodeset_array(&sets);
    char *name;

    if (!list)
        return;
    while ((name = hostlist_shift(list))) {
        int number = -1;
        bool is_set = !xstrcasecmp(name, "ALL");

        if (is_set)
            mark_feature(nodes, NULL, marks);
        for (int s = 0; s < set_count; s++) {
            if (strcmp(sets[s]->name, name) != 0)
                continue;
            is_set = true;
            mark_nodes(nodes, sets[s]->nodes, true, marks);
            if (sets[s]->feature)
                mark_feature(nodes, sets[s]->feature, marks);
        }
        if (!is_set)
            number = gc_proposed_nodes_find(nodes, name);
        if (number >= 0)
            marks[number] = true;
        free(name);
    }
    hostlist_destroy(list);
}

bool *gc_proposed_nodes_in(const struct gc_proposed_nodes *nodes, const char *partitions)
{
    slurm_conf_partition_t **lines;
    int count = slurm_conf_partition_array(&lines);
    bool *marks = NULL;

    for (int p = 0; p < count; p++) {
        if (!gc_list_has_word(partitions, lines[p]->name, strlen(lines[p]->name)))
            continue;
        if (!marks)
            marks = xcalloc(nodes->count + 1, sizeof(*marks));
        mark_nodes(nodes, lines[p]->nodes, false, marks);
    }
    return marks;
}
