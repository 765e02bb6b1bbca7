/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/snapshot.h"

#include "cli/eligible.h"
#include "cli/reservations.h"
#include "common/wordlist.h"
#include "slurm/jobspec.h"

const char *gc_gpu_state_name(enum gc_gpu_state state)
{
    static const char *const names[GC_GPU_STATES] = {
        [GC_GPU_FREE] = "free",           [GC_GPU_NO_CPU] = "no_cpu",
        [GC_GPU_RESERVED] = "reserved",   [GC_GPU_UNAVAILABLE] = "unavailable",
        [GC_GPU_ALLOCATED] = "allocated", [GC_GPU_DRAINED] = "drained",
    };

    return names[state];
}

static int compare_name(const void *name, const void *entry)
{
    return strcmp(name, (*(struct gc_snapshot_node *const *)entry)->info->name);
}

static int compare_nodes(const void *a, const void *b)
{
    return compare_name((*(struct gc_snapshot_node *const *)a)->info->name, b);
}

struct gc_snapshot_node *gc_snapshot_find(const struct gc_snapshot *snapshot, const char *name)
{
    struct gc_snapshot_node **found =
        bsearch(name, snapshot->by_name, snapshot->named, sizeof(void *), compare_name);

    return found ? *found : NULL;
}

static void index_nodes(struct gc_snapshot *snapshot)
{
    snapshot->count = snapshot->loaded->record_count;
    snapshot->nodes = xcalloc(snapshot->count + 1, sizeof(*snapshot->nodes));
    snapshot->by_name = xcalloc(snapshot->count + 1, sizeof(void *));
    for (size_t i = 0; i < snapshot->count; i++) {
        snapshot->nodes[i].info = &snapshot->loaded->node_array[i];
        if (snapshot->nodes[i].info->name)
            snapshot->by_name[snapshot->named++] = &snapshot->nodes[i];
    }
    qsort(snapshot->by_name, snapshot->named, sizeof(void *), compare_nodes);
}

static int choose_nodes(const struct gc_snapshot *snapshot, const char *names, bitstr_t *chosen,
                        struct gc_error *err)
{
    gc_hostlist_t *hosts = gc_client_hosts(names, err);
    char *name;
    int rc = 0;

    if (!hosts)
        return -1;
    while (!rc && (name = hostlist_shift(hosts))) {
        const struct gc_snapshot_node *node = gc_snapshot_find(snapshot, name);

        if (node)
            bit_set(chosen, node - snapshot->nodes);
        else
            rc = gc_fail(err, "there is no node '%s'", name);
        free(name);
    }
    hostlist_destroy(hosts);
    return rc;
}

static const partition_info_t *find_partition(const partition_info_msg_t *all, const char *name,
                                              size_t length)
{
    for (uint32_t p = 0; p < all->record_count; p++)
        if (gc_list_has_word(all->partition_array[p].name, name, length))
            return &all->partition_array[p];
    return NULL;
}

static int choose_partitions(struct gc_snapshot *snapshot, const char *names, bitstr_t *chosen,
                             struct gc_error *err)
{
    if (gc_snapshot_add_partitions(snapshot, err))
        return -1;
    do {
        size_t length = strcspn(names, ",");
        const partition_info_t *partition = find_partition(snapshot->partitions, names, length);

        if (!partition)
            return gc_fail(err, "there is no partition '%.*s'", (int)length, names);
        gc_nodes_add(chosen, partition->node_inx);
        names += length;
    } while (*names++);
    return 0;
}

static const struct gc_shape *shape_of(struct gc_snapshot *snapshot, const node_info_t *info,
                                       struct gc_error *err)
{
    struct gc_shape shape = {.text = gc_client_layout_text(info), .gres = info->gres};

    for (size_t i = snapshot->shape_count; i--;)
        if (!xstrcmp(snapshot->shapes[i]->text, shape.text) &&
            !xstrcmp(snapshot->shapes[i]->gres, shape.gres))
            return snapshot->shapes[i];
    if (gc_client_layout(&shape.layout, info, err))
        return NULL;
    xrecalloc(snapshot->shapes, snapshot->shape_count + 1, sizeof(void *));
    snapshot->shapes[snapshot->shape_count] = xmalloc(sizeof(shape));
    *snapshot->shapes[snapshot->shape_count] = shape;
    return snapshot->shapes[snapshot->shape_count++];
}

static enum gc_gpu_state idle_state_of(const struct gc_snapshot_node *node,
                                       const struct gc_reserved_part *reserved)
{
    const node_info_t *info = node->info;

    if (!node->available)
        return GC_GPU_UNAVAILABLE;
    if (reserved->gpus)
        return GC_GPU_RESERVED;
    if (node->used_cpus >= info->cpus_efctv ||
        (gc_job_defaults_read(NULL, 0).counts_memory &&
         node->used_memory + info->mem_spec_limit >= info->real_memory))
        return GC_GPU_NO_CPU;
    if (node->used_cpus + reserved->cores * gc_client_core_cpus(info) >= info->cpus_efctv)
        return GC_GPU_RESERVED;
    return GC_GPU_FREE;
}

static int read_node(struct gc_snapshot *snapshot, struct gc_snapshot_node *node,
                     const struct gc_reserved_part *reserved, struct gc_error *err)
{
    const node_info_t *info = node->info;

    if (!info->name || (!gc_client_layout_text(info) && !xstrstr(info->gres, "gpu")))
        return 0;
    if (gc_drained_read(&node->drains, info, err) || !(node->shape = shape_of(snapshot, info, err)))
        return -1;
    node->available = !IS_NODE_DOWN(info) && !IS_NODE_DRAIN(info) && !IS_NODE_FAIL(info) &&
                      !IS_NODE_FUTURE(info) && !IS_NODE_UNKNOWN(info) &&
                      (!IS_NODE_NO_RESPOND(info) || IS_NODE_POWERING_UP(info));
    gc_held_parse(&node->used, info->gres_used);
    gc_compat_node_usage(info, &node->used_cpus, &node->used_memory);
    node->idle_state = idle_state_of(node, reserved);
    return 0;
}

/* A fault in a node that was not asked for is passed over. */
static int read_nodes(struct gc_snapshot *snapshot, bitstr_t *chosen, struct gc_error *err)
{
    struct gc_reserved_part *reserved = gc_reservations_find(snapshot, NULL, snapshot->now);
    int rc = 0;

    for (size_t i = 0; !rc && i < snapshot->count; i++) {
        struct gc_snapshot_node *node = &snapshot->nodes[i];
        bool is_chosen = bit_test(chosen, (bitoff_t)i);

        if (read_node(snapshot, node, &reserved[i], err) && is_chosen)
            rc = -1;
        if (!node->shape || !is_chosen)
            continue;
        node->shown = node->shape->layout.count;
        snapshot->shown += node->shown;
        snapshot->unchunked += !node->shown;
    }
    xfree(reserved);
    return rc;
}

int gc_snapshot_take(struct gc_snapshot *snapshot, struct gc_selection selection,
                     struct gc_error *err)
{
    bitstr_t *chosen, *in_partitions;
    int rc = 0;

    *snapshot = (struct gc_snapshot){.now = time(NULL)};
    if (slurm_load_node(0, &snapshot->loaded, SHOW_MIXED | SHOW_ALL | SHOW_DETAIL | SHOW_LOCAL))
        return gc_client_fail(err, "list the nodes");
    if (slurm_load_reservations(0, &snapshot->reservations))
        return gc_client_fail(err, "list the reservations");
    index_nodes(snapshot);
    chosen = bit_alloc((bitoff_t)snapshot->count + 1);
    in_partitions = bit_copy(chosen);
    if (selection.nodes)
        rc = choose_nodes(snapshot, selection.nodes, chosen, err);
    else
        bit_not(chosen);
    if (!rc && selection.partitions) {
        rc = choose_partitions(snapshot, selection.partitions, in_partitions, err);
        bit_and(chosen, in_partitions);
    }
    if (!rc)
        rc = read_nodes(snapshot, chosen, err);
    FREE_NULL_BITMAP(chosen);
    FREE_NULL_BITMAP(in_partitions);
    return rc;
}

int gc_snapshot_take_node(struct gc_snapshot *snapshot, const char *name, struct gc_error *err)
{
    *snapshot = (struct gc_snapshot){.now = time(NULL)};
    if (slurm_load_node_single(&snapshot->loaded, (char *)name, SHOW_ALL))
        return gc_client_fail(err, "look up a node");
    index_nodes(snapshot);
    if (!snapshot->count)
        return 0;
    return read_node(snapshot, snapshot->nodes, &(struct gc_reserved_part){0}, err);
}

int gc_snapshot_add_partitions(struct gc_snapshot *snapshot, struct gc_error *err)
{
    if (!snapshot->partitions &&
        slurm_load_partitions(0, &snapshot->partitions, SHOW_ALL | SHOW_LOCAL))
        return gc_client_fail(err, "list the partitions");
    return 0;
}

static void add_allocation(const struct gc_allocation *allocation, const char *name, void *snapshot)
{
    struct gc_snapshot_node *node = gc_snapshot_find(snapshot, name);

    if (!node || !node->shape)
        return;
    xrecalloc(node->allocations, node->allocation_count + 1, sizeof(*allocation));
    node->allocations[node->allocation_count++] = *allocation;
    /* The job may have started since the nodes were listed. */
    gc_set_merge(&node->used.whole, &allocation->held.whole);
    gc_set_merge(&node->used.shared, &allocation->held.shared);
}

int gc_snapshot_add_jobs(struct gc_snapshot *snapshot, struct gc_error *err)
{
    if (slurm_load_jobs(0, &snapshot->jobs, SHOW_ALL | SHOW_DETAIL | SHOW_LOCAL))
        return gc_client_fail(err, "list the jobs");
    for (uint32_t i = 0; i < snapshot->jobs->record_count; i++)
        gc_client_visit_nodes(&snapshot->jobs->job_array[i], add_allocation, snapshot);
    return 0;
}

void gc_snapshot_clear(struct gc_snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->count; i++) {
        gc_drains_clear(&snapshot->nodes[i].drains);
        xfree(snapshot->nodes[i].allocations);
    }
    for (size_t i = 0; i < snapshot->shape_count; i++) {
        gc_layout_clear(&snapshot->shapes[i]->layout);
        xfree(snapshot->shapes[i]);
    }
    xfree(snapshot->nodes);
    xfree(snapshot->by_name);
    xfree(snapshot->shapes);
    slurm_free_job_info_msg(snapshot->jobs);
    slurm_free_partition_info_msg(snapshot->partitions);
    slurm_free_reservation_info_msg(snapshot->reservations);
    slurm_free_node_info_msg(snapshot->loaded);
}

enum gc_gpu_state gc_snapshot_gpu_state(const struct gc_snapshot_node *node, unsigned index)
{
    if (gc_drains_find(&node->drains, index))
        return GC_GPU_DRAINED;
    return gc_held_has(&node->used, index) ? GC_GPU_ALLOCATED : node->idle_state;
}

const slurm_job_info_t *gc_snapshot_holder(const struct gc_snapshot_node *node, unsigned index)
{
    for (unsigned a = 0; a < node->allocation_count; a++)
        if (gc_set_has(&node->allocations[a].held.whole, index))
            return node->allocations[a].job;
    return NULL;
}
