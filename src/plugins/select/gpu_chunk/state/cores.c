/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/state/cores.h"

#include "slurm/hardware.h"

static void count_sockets(struct gc_node *state, bitstr_t *cores, int32_t size, bool are_idle)
{
    for (int32_t s = 0; s < state->socket_count; s++) {
        int32_t end = (int32_t)MIN((s + 1) * size, bit_size(cores));
        uint16_t count = (uint16_t)(s * size < end ? bit_set_count_range(cores, s * size, end) : 0);

        if (are_idle)
            state->sockets[s].idle = count;
        else
            state->sockets[s].cores = count;
    }
}

void gc_cores_read(struct gc_node *state, const node_record_t *node, bitstr_t *reserved,
                   bitoff_t offset)
{
    int32_t size = (int32_t)gc_hardware_socket_cores(node);
    bitstr_t *cores = bit_alloc(MAX(node->tot_cores, 1));

    if (node->node_spec_bitmap && bit_size(node->node_spec_bitmap) == bit_size(cores))
        bit_copybits(cores, node->node_spec_bitmap);
    else
        bit_set_all(cores);
    if (reserved) {
        for (bitoff_t i = 0; i < bit_size(cores) && offset + i < bit_size(reserved); i++)
            if (bit_test(reserved, offset + i))
                bit_clear(cores, i);
        count_sockets(state, cores, size, false);
    }
    for (const part_res_record_t *part = select_part_record; part; part = part->next) {
        for (unsigned i = 0; part->row && i < part->num_rows; i++) {
            bitstr_t *busy = part->row[i].row_bitmap ? part->row[i].row_bitmap[node->index] : NULL;

            if (busy && bit_size(busy) == bit_size(cores))
                bit_and_not(cores, busy);
        }
    }
    count_sockets(state, cores, size, true);
    FREE_NULL_BITMAP(cores);
}
