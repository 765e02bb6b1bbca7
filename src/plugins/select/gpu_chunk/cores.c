/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/cores.h"

void gc_cores_open(struct gc_cores *cores)
{
    *cores = (struct gc_cores){0};
    gc_compat_refresh_rows();
    for (const part_res_record_t *part = select_part_record; part; part = part->next) {
        for (unsigned i = 0; part->row && i < part->num_rows; i++) {
            if (!part->row[i].row_bitmap)
                continue;
            xrecalloc(cores->rows, cores->count + 1, sizeof(*cores->rows));
            cores->rows[cores->count++] = part->row[i].row_bitmap;
        }
    }
}

void gc_cores_close(struct gc_cores *cores)
{
    xfree(cores->rows);
}

/* Counts the busy cores of the node, or with `among` those of a GPU. */
static unsigned busy_cores(const struct gc_cores *cores, const node_record_t *node, bitstr_t *among)
{
    unsigned busy = 0;

    for (unsigned i = 0; i < cores->count; i++) {
        bitstr_t *row = cores->rows[i][node->index];

        if (row && !among)
            busy += (unsigned)bit_set_count(row);
        else if (row && bit_size(row) == bit_size(among))
            busy += (unsigned)bit_overlap(row, among);
    }
    return busy;
}

static unsigned idle_cpus(const node_record_t *node, unsigned all, unsigned busy)
{
    return all > busy ? (all - busy) * node->tpc : 0;
}

unsigned gc_cores_idle_cpus(const struct gc_cores *cores, const node_record_t *node)
{
    return idle_cpus(node, node->tot_cores, busy_cores(cores, node, NULL));
}

void gc_cores_near(const struct gc_cores *cores, const node_record_t *node,
                   const gres_node_state_t *gpus, unsigned cpus, struct gc_set *near)
{
    *near = (struct gc_set){0};
    for (unsigned i = 0; i < gpus->topo_cnt; i++) {
        bitstr_t *own = gpus->topo_core_bitmap[i];

        if (!own ||
            idle_cpus(node, (unsigned)bit_set_count(own), busy_cores(cores, node, own)) >= cpus)
            gc_set_add(near, i);
    }
}
