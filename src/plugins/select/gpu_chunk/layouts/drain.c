/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/layouts/drain.h"

#include "keys/drain.h"
#include "plugins/select/gpu_chunk/layouts/publish.h"
#include "plugins/select/gpu_chunk/quirks/mask.h"
#include "slurm/indexes.h"

struct request {
    bool drains;
    struct gc_set gpus;
    bool names_gpus;
    const char *reason;
    node_record_t **nodes;
    unsigned node_count;
};

static int check_node(const struct gc_table *table, const struct request *request,
                      const node_record_t *node, struct gc_error *err)
{
    const struct gc_table_entry *entry = gc_table_get(table, node);
    const gres_node_state_t *gpus = gc_gpustate_of(node);
    unsigned count = gc_node_has_gpus(node) ? gc_gpustate_count(gpus) : 0;
    struct gc_set others = request->gpus, drained = gc_drains_indexes(&entry->drains);
    unsigned beyond;

    if (!count)
        return gc_fail(err, "node %s has no GPUs", node->name);
    gc_set_subtract(&others, &drained);
    beyond = gc_set_next(&others, count);
    if (request->names_gpus && beyond < GC_MAX_DEVICES)
        return gc_fail(err, "node %s has no GPU %u; its indexes are 0 to %u", node->name, beyond,
                       count - 1);
    if (!request->drains)
        return 0;
    if (entry->origin == GC_HELD)
        return gc_fail(err,
                       "node %s has not registered a valid layout, and no job gets its GPUs until "
                       "it does; to keep it out of service after that, drain it with scontrol",
                       node->name);
    /* A slurmd runs its first health check before it has ever registered. */
    if (!entry->chunks && gc_table_trusts(node, entry))
        return gc_fail(err,
                       "node %s has no chunks; give its GPUs ChunkSizes in gres.conf, or drain the "
                       "node with scontrol",
                       node->name);
    return 0;
}

static int read_nodes(const struct gc_table *table, struct request *request, const char *names,
                      struct gc_error *err)
{
    gc_hostlist_t *hosts = names ? hostlist_create(names) : NULL;
    char *name;
    int rc = 0;

    if (hosts)
        hostlist_uniq(hosts);
    request->nodes = xcalloc((size_t)node_record_count + 1, sizeof(node_record_t *));
    while (hosts && !rc && (name = hostlist_shift(hosts))) {
        node_record_t *node = find_node_record2(name);

        if (!node || request->node_count == (unsigned)node_record_count)
            rc = gc_fail(err, "there is no node '%s'", name);
        else if (!(rc = check_node(table, request, node, err)))
            request->nodes[request->node_count++] = node;
        free(name);
    }
    if (hosts)
        hostlist_destroy(hosts);
    if (!rc && !request->node_count)
        return gc_fail(err, "'%s' is not a list of nodes, such as n[1-4],n7", names ? names : "");
    return rc;
}

static int read_request(const struct gc_table *table, struct request *request,
                        const update_node_msg_t *message, struct gc_error *err)
{
    request->drains = !strcmp(message->comment, GC_VERB_DRAIN);
    request->names_gpus = message->gres != NULL;
    request->reason = message->reason;
    if (request->drains && (!message->gres || !message->reason))
        return gc_fail(err, "a drain needs GPUs and a reason");
    if (!message->gres)
        gc_set_fill(&request->gpus, GC_MAX_DEVICES);
    else if (gc_indexes_parse(&request->gpus, message->gres, err))
        return -1;
    return read_nodes(table, request, message->features, err);
}

static int change_drains(const struct gc_table *table, struct gc_drains *drains,
                         const struct request *request, const node_record_t *node,
                         struct gc_error *err)
{
    if (gc_drains_copy(drains, &gc_table_get(table, node)->drains, err))
        return -1;
    if (!request->drains) {
        gc_drains_remove(drains, &request->gpus);
        return 0;
    }
    GC_SET_EACH (index, &request->gpus)
        if (gc_drains_add(drains, index, time(NULL), request->reason, err))
            return -1;
    return 0;
}

static void log_request(const struct gc_table *table, const struct request *request,
                        const update_node_msg_t *message, uid_t uid)
{
    const struct gc_drains *first = &gc_table_get(table, request->nodes[0])->drains;

    if (request->drains)
        info("gpu_chunk: uid %u drained GPU %s of %s: %s", uid, message->gres, message->features,
             gc_drains_find(first, gc_set_next(&request->gpus, 0))->reason);
    else
        info("gpu_chunk: uid %u resumed %s%s of %s", uid, message->gres ? "GPU " : "all GPUs",
             message->gres ? message->gres : "", message->features);
}

int gc_drain_request(struct gc_table *table, const update_node_msg_t *message, uid_t uid,
                     struct gc_error *err)
{
    struct request request = {0};
    int rc = read_request(table, &request, message, err);
    struct gc_drains *next = xcalloc(request.node_count + 1, sizeof(*next));

    for (unsigned i = 0; !rc && i < request.node_count; i++)
        rc = change_drains(table, &next[i], &request, request.nodes[i], err);
    for (unsigned i = 0; !rc && i < request.node_count; i++) {
        const struct gc_table_entry *entry = gc_table_get(table, request.nodes[i]);

        gc_table_set_drains(table, request.nodes[i], &next[i],
                            entry->drains.count ? entry->numbering : entry->chunks);
        gc_publish(table, request.nodes[i]);
    }
    if (!rc && request.node_count)
        log_request(table, &request, message, uid);
    for (unsigned i = 0; i < request.node_count; i++)
        gc_drains_clear(&next[i]);
    xfree(next);
    xfree(request.nodes);
    return rc;
}

/* Returns the text, to xfree(). */
static char *describe_loss(const struct gc_table *table, const node_record_t *node,
                           const char *cause)
{
    const struct gc_drains *drains = &gc_table_get(table, node)->drains;
    struct gc_set drained = gc_drains_indexes(drains);
    char *indexes = gc_indexes_format(&drained);
    char *text =
        xstrdup_printf("GPU %s was drained before %s (%s)", indexes, cause, drains->gpu[0].reason);

    error("gpu_chunk: no job gets the GPUs of node %s: %s", node->name, text);
    xfree(indexes);
    return text;
}

static void drain_node(const struct gc_table *table, node_record_t *node)
{
    char *reason = describe_loss(table, node, "the node lost its chunks");

    /* drain_nodes() would keep an earlier reason alone. */
    if (node->reason && IS_NODE_DRAIN(node))
        xstrfmtcat(reason, "; %s", node->reason);
    drain_nodes(node->name, reason, slurm_conf.slurm_user_id);
    xfree(node->reason);
    node->reason = reason;
}

/* Unlike a drain of the node, this is not undone with the resume that ends the repair. */
static int drain_every_gpu(const struct gc_table *table, const node_record_t *node,
                           struct gc_drains *drains)
{
    char *reason = describe_loss(table, node, "the GPUs were renumbered");
    struct gc_error err;
    int rc = 0;

    for (unsigned i = 0; !rc && i < gc_gpustate_configured(gc_gpustate_of(node), NULL); i++)
        rc = gc_drains_add(drains, i, time(NULL), reason, &err);
    xfree(reason);
    return rc;
}

bool gc_drain_follow_layout(struct gc_table *table, node_record_t *node)
{
    const struct gc_table_entry *entry = gc_table_get(table, node);
    const struct gc_chunks *from = entry->numbering ? entry->numbering : entry->chunks;
    struct gc_drains moved = {0};

    if (!entry->drains.count || !gc_table_trusts(node, entry) ||
        (entry->chunks && entry->chunks == entry->numbering))
        return false;
    if (!entry->chunks ||
        (!gc_drains_renumber(&moved, &entry->drains, &from->layout, &entry->chunks->layout) &&
         drain_every_gpu(table, node, &moved)))
        drain_node(table, node);
    gc_table_set_drains(table, node, &moved, entry->chunks);
    return true;
}
