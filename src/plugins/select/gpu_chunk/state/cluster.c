/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/state/cluster.h"

#include "plugins/select/gpu_chunk/quirks/mask.h"
#include "plugins/select/gpu_chunk/state/cores.h"
#include "plugins/select/gpu_chunk/state/holdings.h"
#include "slurm/hardware.h"

static unsigned kind_of(struct gc_cluster *cluster, const struct gc_node *hardware,
                        const node_record_t *node)
{
    uint64_t hash = gc_hardware_hash(hardware, node);

    for (unsigned k = 0; k < cluster->kind_count; k++)
        if (cluster->kinds[k].hash == hash && cluster->kinds[k].layout == hardware->layout)
            return k;
    xrecalloc(cluster->kinds, cluster->kind_count + 1, sizeof(*cluster->kinds));
    cluster->kinds[cluster->kind_count] =
        (struct gc_kind){hash, hardware->layout, bit_alloc(cluster->node_count)};
    return cluster->kind_count++;
}

/* The sockets lie behind the GPUs, in one allocation. */
static void keep_hardware(struct gc_node *kept, const struct gc_node *hardware)
{
    size_t gpus = hardware->gpu_count * sizeof(*kept->gpus);
    size_t sockets = hardware->socket_count * sizeof(*kept->sockets);
    struct gc_node old = *kept;

    xfree(old.gpus);
    *kept = *hardware;
    kept->gpus = memcpy(xmalloc_nz(gpus + sockets), hardware->gpus, gpus);
    kept->sockets = memcpy(kept->gpus + kept->gpu_count, hardware->sockets, sockets);
    kept->holdings = old.holdings;
    kept->holding_count = old.holding_count;
}

static void read_hardware(struct gc_cluster *cluster, const node_record_t *node)
{
    struct gc_cluster_node *kept = &cluster->nodes[node->index];
    const struct gc_table_entry *entry = gc_table_get(cluster->table, node);
    gres_node_state_t *gpus = gc_gpustate_find(node->gres_list);
    struct gc_node_copy copy;

    if (kept->gpus)
        bit_clear(cluster->kinds[kept->kind].nodes, node->index);
    bit_clear(cluster->unconfirmed, node->index);
    bit_set(cluster->changed, node->index);
    kept->version = entry->version;
    kept->read_at = 0;
    kept->gpus = gpus && gpus->gres_cnt_avail ? gpus : NULL;
    kept->chunks = NULL;
    if (!kept->gpus)
        return;

    kept->misfit = entry->chunks && entry->chunks->extent > gpus->gres_cnt_avail;
    kept->chunks = kept->misfit ? NULL : entry->chunks;
    if (kept->misfit || entry->origin != GC_REPORTED)
        bit_set(cluster->unconfirmed, node->index);
    keep_hardware(&kept->node,
                  gc_hardware_read(&copy, node, gpus, kept->chunks ? &kept->chunks->layout : NULL));
    kept->has_drains = entry->drains.count > 0;
    for (unsigned i = 0; kept->has_drains && i < kept->node.gpu_count; i++)
        if (gc_drains_find(&entry->drains, i))
            kept->node.gpus[i].withheld |= GC_DRAINED;
    kept->kind = kind_of(cluster, &kept->node, node);
    bit_set(cluster->kinds[kept->kind].nodes, node->index);
}

static void read_gpus(struct gc_cluster_node *kept)
{
    struct gc_node *node = &kept->node;
    struct gc_set busy;

    for (unsigned i = 0; i < node->gpu_count; i++)
        node->gpus[i].holders = 0;
    for (unsigned h = 0; h < node->holding_count; h++)
        if (node->holdings[h].resource == GC_HOLDS_GPU)
            gc_node_take(node, &node->holdings[h]);

    gc_gpustate_busy(kept->gpus, &busy);
    node->free_gpus = 0;
    for (unsigned i = 0; i < node->gpu_count; i++) {
        struct gc_gpu *gpu = &node->gpus[i];

        /* Slurm has the last word, even where we know of no job. */
        if (!gpu->holders && gc_set_has(&busy, i))
            *gpu = (struct gc_gpu){gpu->sockets, UINT32_MAX, 1, gpu->withheld, gpu->chunked};
        node->free_gpus += gc_gpu_is_free(gpu);
    }
}

static void read_state(struct gc_cluster *cluster, const node_record_t *node)
{
    struct gc_cluster_node *kept = &cluster->nodes[node->index];

    if (kept->gpus && MIN(kept->gpus->gres_cnt_avail, GC_MAX_DEVICES) != kept->node.gpu_count)
        read_hardware(cluster, node);
    if (kept->gpus) {
        gc_holdings_read_ends(&kept->node);
        read_gpus(kept);
        gc_cores_read(&kept->node, node, NULL, 0);
        kept->node.idle_memory =
            kept->node.memory - MIN(select_node_usage[node->index].alloc_memory, kept->node.memory);
    }
    kept->read_at = cluster->now;
    kept->ends_read = cluster->epoch;
    /* Without memory the index lags, which only makes a search longer. */
    (void)gc_index_update(&cluster->index, node->index, kept->gpus ? &kept->node : NULL);
}

const struct gc_node *gc_cluster_node(struct gc_cluster *cluster, unsigned index, bool ends)
{
    struct gc_cluster_node *kept = &cluster->nodes[index];

    if (!kept->gpus)
        return NULL;
    if (kept->read_at == cluster->now && ends && kept->ends_read != cluster->epoch) {
        kept->ends_read = cluster->epoch;
        if (!gc_holdings_read_ends(&kept->node))
            kept->read_at = 0;
    }
    if (kept->read_at != cluster->now)
        read_state(cluster, node_record_table_ptr[index]);
    return kept->gpus ? &kept->node : NULL;
}

void gc_cluster_follow_job(struct gc_cluster *cluster, job_record_t *job, bool ended)
{
    uint32_t offset = 0;

    if (!cluster->nodes || !job->job_resrcs)
        return;
    GC_EACH_BIT (i, job->job_resrcs->node_bitmap) {
        struct gc_cluster_node *kept = i < cluster->node_count ? &cluster->nodes[i] : NULL;

        if (!kept || offset >= job->job_resrcs->nhosts)
            break;
        if (kept->gpus) {
            gc_holdings_remove(&kept->node, job->job_id);
            if (!ended && node_record_table_ptr[i])
                gc_holdings_add(&kept->node, &kept->holding_room, job, node_record_table_ptr[i],
                                offset);
            bit_set(cluster->changed, i);
        }
        offset++;
    }
}

static int follow_running_job(void *item, void *cluster)
{
    if (gc_job_holds_resources(item))
        gc_cluster_follow_job(cluster, item, false);
    return 0;
}

static void fill(struct gc_cluster *cluster)
{
    cluster->node_count = node_record_count;
    cluster->nodes = xcalloc((size_t)node_record_count + 1, sizeof(*cluster->nodes));
    cluster->changed = bit_alloc(node_record_count);
    cluster->unconfirmed = bit_alloc(node_record_count);
    cluster->index.node_count = (unsigned)node_record_count;
    cluster->version = cluster->table->version;
    gc_switches_open(&cluster->switches);
    for (int i = 0; i < node_record_count; i++)
        if (node_record_table_ptr[i])
            read_hardware(cluster, node_record_table_ptr[i]);
    list_for_each_ro(job_list, follow_running_job, cluster);
}

static void follow_layouts(struct gc_cluster *cluster)
{
    if (cluster->version == cluster->table->version)
        return;
    cluster->version = cluster->table->version;
    for (int i = 0; i < cluster->node_count; i++) {
        const node_record_t *node = node_record_table_ptr[i];

        if (node && gc_table_get(cluster->table, node)->version != cluster->nodes[i].version)
            read_hardware(cluster, node);
    }
}

void gc_cluster_update(struct gc_cluster *cluster, bool is_backfill)
{
    uint32_t now = (uint32_t)time(NULL);

    /*
     * Slurm does not tell us when a time limit changes. That can happen only while backfill yields
     * its locks, after which it gives up the cycle, or under bf_continue goes on with as old a
     * plan.
     */
    if (!is_backfill || !cluster->in_backfill || now != cluster->now)
        cluster->epoch++;
    cluster->in_backfill = is_backfill;
    cluster->now = now;

    if (cluster->node_count != node_record_count)
        gc_cluster_clear(cluster);
    if (!cluster->nodes)
        fill(cluster);
    follow_layouts(cluster);
    gc_compat_refresh_rows();
    GC_EACH_BIT (i, cluster->changed)
        if (node_record_table_ptr[i])
            read_state(cluster, node_record_table_ptr[i]);
    bit_clear_all(cluster->changed);
}

void gc_cluster_clear(struct gc_cluster *cluster)
{
    for (int i = 0; i < cluster->node_count; i++) {
        xfree(cluster->nodes[i].node.gpus);
        xfree(cluster->nodes[i].node.holdings);
    }
    xfree(cluster->nodes);
    cluster->node_count = 0;
    for (unsigned k = 0; k < cluster->kind_count; k++)
        FREE_NULL_BITMAP(cluster->kinds[k].nodes);
    xfree(cluster->kinds);
    cluster->kind_count = 0;
    FREE_NULL_BITMAP(cluster->changed);
    FREE_NULL_BITMAP(cluster->unconfirmed);
    xfree(cluster->verdicts);
    gc_index_clear(&cluster->index);
    gc_switches_close(&cluster->switches);
}
