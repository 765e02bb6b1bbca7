/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/reservations.h"

#include "cli/eligible.h"
#include "common/wordlist.h"

static void add_listed_cores(struct gc_reserved_part *parts, const struct gc_snapshot *snapshot,
                             const reserve_info_t *reservation)
{
    for (uint32_t i = 0; i < reservation->core_spec_cnt; i++) {
        const resv_core_spec_t *spec = &reservation->core_spec[i];
        const struct gc_snapshot_node *node = gc_snapshot_find(snapshot, spec->node_name);
        bitstr_t *cores;

        if (!node || !spec->core_id)
            continue;
        cores = bit_alloc(MAX(node->info->sockets * node->info->cores, 1));
        if (!bit_unfmt(cores, spec->core_id))
            parts[node - snapshot->nodes].cores += (unsigned)bit_set_count(cores);
        FREE_NULL_BITMAP(cores);
    }
}

/* Slurm 22.05 at times lists no cores for a reservation of some. Returns whether this is one. */
static bool add_unlisted_cores(struct gc_reserved_part *parts, const struct gc_snapshot *snapshot,
                               const reserve_info_t *reservation)
{
    bitstr_t *nodes = bit_alloc((bitoff_t)snapshot->count + 1);
    uint64_t all_cores = 0;
    bool is_partial;

    gc_nodes_add(nodes, reservation->node_inx);
    for (size_t i = 0; i < snapshot->count; i++)
        if (bit_test(nodes, (bitoff_t)i))
            all_cores +=
                snapshot->nodes[i].info->cpus_efctv / gc_client_core_cpus(snapshot->nodes[i].info);
    is_partial = reservation->core_cnt && reservation->core_cnt < all_cores;
    for (size_t i = 0; is_partial && i < snapshot->count; i++)
        if (bit_test(nodes, (bitoff_t)i))
            parts[i].cores += reservation->core_cnt / MAX(reservation->node_cnt, 1);
    FREE_NULL_BITMAP(nodes);
    return is_partial;
}

/* Returns whether the reservation leaves its nodes' GPUs to others. */
static bool add_cores(struct gc_reserved_part *parts, const struct gc_snapshot *snapshot,
                      const reserve_info_t *reservation)
{
    if (xstrstr(reservation->tres_str, "gres/gpu"))
        return false;
    add_listed_cores(parts, snapshot, reservation);
    return reservation->core_spec_cnt || add_unlisted_cores(parts, snapshot, reservation);
}

struct gc_reserved_part *gc_reservations_find(const struct gc_snapshot *snapshot, const char *own,
                                              time_t until)
{
    const reserve_info_msg_t *all = snapshot->reservations;
    struct gc_reserved_part *parts = xcalloc(snapshot->count + 1, sizeof(*parts));
    bitstr_t *taken = bit_alloc((bitoff_t)snapshot->count + 1);
    bitstr_t *owned = bit_copy(taken), *seen = bit_copy(taken);
    bool confined = false;

    for (uint32_t r = 0; r < all->record_count; r++) {
        const reserve_info_t *reservation = &all->reservation_array[r];

        if (gc_list_has_word(own, reservation->name, strlen(reservation->name))) {
            gc_nodes_add(owned, reservation->node_inx);
            confined |= reservation->node_cnt && !(reservation->flags & RESERVE_FLAG_FLEX);
        } else if (reservation->start_time <= until && reservation->end_time > snapshot->now) {
            gc_nodes_add(add_cores(parts, snapshot, reservation) ? seen : taken,
                         reservation->node_inx);
        }
    }
    for (bitoff_t i = 0; i < (bitoff_t)snapshot->count; i++) {
        /* Of a reservation that PrivateData hides, there is only a flag in the node's state. */
        bool hidden = slurm_conf.private_data & PRIVATE_DATA_RESERVATIONS &&
                      snapshot->nodes[i].info->node_state & NODE_STATE_RES && !bit_test(seen, i);

        parts[i].gpus = (bit_test(taken, i) || hidden) && !bit_test(owned, i);
        parts[i].outside = confined && !bit_test(owned, i);
    }
    FREE_NULL_BITMAP(taken);
    FREE_NULL_BITMAP(owned);
    FREE_NULL_BITMAP(seen);
    return parts;
}
