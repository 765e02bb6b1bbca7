/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/usable.h"

#include <sys/param.h>

#include "cli/reservations.h"
#include "slurm/gpustate.h"

static void hold(struct gc_node *state, struct gc_holding holding, enum gc_resource resource,
                 unsigned index, uint64_t amount)
{
    if (!amount)
        return;
    holding.resource = resource;
    holding.index = (uint16_t)index;
    holding.amount = (uint32_t)MIN(amount, UINT32_MAX);
    xrecalloc(state->holdings, state->holding_count + 1, sizeof(holding));
    state->holdings[state->holding_count++] = holding;
    gc_node_take(state, &holding);
}

static void add_holdings(struct gc_node *state, const struct gc_snapshot_node *node)
{
    const struct gc_holding hidden = {.job = GC_HIDDEN_JOB, .end = GC_HIDDEN_END};
    unsigned cpus = node->used_cpus;
    uint64_t memory = node->used_memory;

    for (unsigned a = 0; a < node->allocation_count; a++) {
        const struct gc_allocation *allocation = &node->allocations[a];
        const slurm_job_info_t *job = allocation->job;
        struct gc_holding own = {.job = a, .end = (uint32_t)MIN(job->end_time, GC_HIDDEN_END - 1)};
        unsigned own_cpus = IS_JOB_SUSPENDED(job) ? 0 : allocation->cpus;

        for (unsigned i = 0; i < state->gpu_count; i++)
            hold(state, own, GC_HOLDS_GPU, i, gc_held_has(&allocation->held, i));
        hold(state, own, GC_HOLDS_CORES, 0, howmany(own_cpus, state->threads));
        hold(state, own, GC_HOLDS_MEMORY, 0, allocation->memory);
        cpus -= MIN(cpus, howmany(own_cpus, state->threads) * state->threads);
        memory -= MIN(memory, allocation->memory);
    }
    for (unsigned i = 0; i < state->gpu_count; i++)
        hold(state, hidden, GC_HOLDS_GPU, i,
             gc_held_has(&node->used, i) && !state->gpus[i].holders);
    hold(state, hidden, GC_HOLDS_CORES, 0, howmany(cpus, state->threads));
    hold(state, hidden, GC_HOLDS_MEMORY, 0, memory);
    gc_node_set_ends(state);
}

static bool is_chunked_type(const struct gc_layout *layout, const char *type)
{
    for (unsigned d = 0; layout && d < layout->count; d++)
        if (!xstrcasecmp(layout->domains[d].type, type))
            return true;
    return false;
}

static bool wants_type(const struct gc_request *request, const char *type)
{
    for (unsigned w = 0; w < request->want_count; w++)
        if (!request->wants[w].type || !xstrcasecmp(request->wants[w].type, type))
            return true;
    return false;
}

/* The idle node tells only how many GPUs are of other Types. Its Gres has the order of Types. */
static void withhold_other_types(struct gc_node *state, const gres_node_state_t *gpus,
                                 const struct gc_request *request)
{
    struct gc_gpu *gpu = state->gpus, *end = gpu + state->gpu_count;

    for (unsigned t = 0; t < gpus->type_cnt; t++) {
        if (is_chunked_type(state->layout, gpus->type_name[t]))
            continue;
        for (uint64_t left = gpus->type_cnt_avail[t]; left && gpu < end; gpu++) {
            gpu->withheld = !gpu->chunked && !wants_type(request, gpus->type_name[t]);
            left -= !gpu->chunked;
        }
    }
    gc_node_count_gpus(state);
}

/* Clients are not told which cores are idle, so a node is one socket. */
static void read_state(struct gc_usable_node *usable, const struct gc_node_kind *kind,
                       const struct gc_request *request, unsigned reserved_cores)
{
    struct gc_node *state = &usable->state;
    uint16_t cores = kind->node->sockets[0].cores;

    *state = *kind->node;
    state->gpus = xcalloc(state->gpu_count + 1, sizeof(*state->gpus));
    memcpy(state->gpus, kind->node->gpus, state->gpu_count * sizeof(*state->gpus));
    state->sockets = xmalloc(sizeof(*state->sockets));
    state->sockets->idle = state->sockets->cores = cores - MIN(cores, reserved_cores);
    withhold_other_types(state, gc_gpustate_find(kind->gres), request);
    add_holdings(state, usable->node);
}

static struct gc_supply *supply_of(const struct gc_stock *stock, const struct gc_node_kind *kind)
{
    struct gc_supply *supply = stock->supplies;

    while (supply->node != kind->node)
        supply++;
    return supply;
}

void gc_usable_find(struct gc_usable *usable, const struct gc_snapshot *snapshot,
                    const struct gc_node_kinds *kinds, const slurm_job_info_t *job,
                    const struct gc_request *request, const struct gc_eligible *eligible)
{
    time_t seconds = job->time_limit < NO_VAL ? (time_t)job->time_limit * 60 : YEAR_SECONDS;
    struct gc_reserved_part *reserved =
        gc_reservations_find(snapshot, job->resv_name, snapshot->now + seconds);
    bitstr_t *nodes = bit_copy(eligible->nodes), *required = bit_alloc(bit_size(nodes));
    gc_hostlist_t *planned = hostlist_create(job->sched_nodes);

    gc_nodes_add(required, job->req_node_inx);
    for (size_t i = 0; i < snapshot->count; i++)
        if (reserved[i].outside || kinds->of_node[i] < 0 || !kinds->kind[kinds->of_node[i]]->node)
            bit_clear(nodes, (bitoff_t)i);
    *usable = (struct gc_usable){.stock.has_other_limits = eligible->is_too_wide};
    gc_node_kinds_stock(&usable->stock, kinds, nodes, request);
    usable->nodes = xcalloc((size_t)bit_set_count(nodes) + 1, sizeof(*usable->nodes));
    for (size_t i = 0; i < snapshot->count; i++) {
        struct gc_usable_node *node = &usable->nodes[usable->count];
        const struct gc_node_kind *kind;
        struct gc_supply *supply;

        if (!bit_test(nodes, (bitoff_t)i))
            continue;
        kind = kinds->kind[kinds->of_node[i]];
        node->node = &snapshot->nodes[i];
        node->supply = supply = supply_of(&usable->stock, kind);
        node->required = bit_test(required, (bitoff_t)i);
        node->planned = hostlist_find(planned, node->node->info->name) >= 0;
        node->reserved = reserved[i].gpus;
        supply->required += node->required;
        read_state(node, kind, request, reserved[i].cores);
        usable->count++;
    }
    hostlist_destroy(planned);
    FREE_NULL_BITMAP(nodes);
    FREE_NULL_BITMAP(required);
    xfree(reserved);
}

void gc_usable_clear(struct gc_usable *usable)
{
    for (size_t i = 0; i < usable->count; i++) {
        xfree(usable->nodes[i].state.gpus);
        xfree(usable->nodes[i].state.sockets);
        xfree(usable->nodes[i].state.holdings);
    }
    xfree(usable->nodes);
    xfree(usable->stock.supplies);
}
