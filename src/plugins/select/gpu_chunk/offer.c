/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/offer.h"

#include "common/place/split.h"
#include "plugins/select/gpu_chunk/reserved.h"

/* A node as one round sees it. The sets hold indexes on the node. */
struct view {
    const struct gc_round *round;
    const struct gc_site *site;
    struct gc_set vacant;      /* what breaking a larger chunk is judged by */
    struct gc_set wanted;      /* what may be taken */
    const struct gc_set *near; /* GPUs with idle cores, or NULL if that is of no interest */
    bool explains;
};

struct choice {
    uint64_t cost;
    unsigned rank; /* among choices of one cost, lower is better */
    int domain;
    struct gc_set indexes;
};

unsigned gc_round_nodes(const struct gc_round *round)
{
    return round->plan.nodes ? round->plan.nodes : MAX(round->search->call->min_nodes, 1);
}

unsigned gc_round_preferred_nodes(const struct gc_round *round)
{
    return MAX(gc_round_nodes(round), round->plan.nodes ? 0 : round->search->call->req_nodes);
}

unsigned gc_round_cpus(const struct gc_round *round)
{
    const struct gc_request *request = &round->search->request;
    const job_record_t *job = round->search->call->job;
    uint64_t cpus = MAX(job->details->min_cpus / gc_round_nodes(round), job->details->pn_min_cpus);

    for (const struct gc_want *want = request->wants; want < request->wants + request->count;
         want++) {
        uint64_t share = MIN(gc_want_share(want, round->plan.nodes), GC_MAX_DEVICES);
        uint16_t per_gpu = want->state->cpus_per_gres;

        cpus = MAX(cpus, share * (per_gpu ? per_gpu : want->state->def_cpus_per_gres));
    }
    return (unsigned)MAX(cpus, 1);
}

static bool binds_cores(const struct view *view)
{
    return view->round->search->call->job->bit_flags & GRES_ENFORCE_BIND;
}

#define EXPLAIN(view, ...)                                                       \
    do {                                                                         \
        if ((view)->explains)                                                    \
            gc_search_explain((view)->round->search, (view)->site, __VA_ARGS__); \
    } while (0)

/* The count that the domain gives the want in this round, or 0. */
static unsigned granted(const struct view *view, const struct gc_want *want,
                        const struct gc_tree *tree)
{
    const struct gc_search *search = view->round->search;
    const struct gc_plan *plan = &view->round->plan;
    uint64_t share = gc_want_share(want, plan->nodes);
    unsigned count = gc_tree_grant(tree, share);

    if (search->request.refusal) {
        EXPLAIN(view, "%s", search->request.refusal);
        return 0;
    }
    if (!count || (count != share && gc_call_is_reservation(search->call))) {
        if (share)
            EXPLAIN(view,
                    "it would take %" PRIu64 " GPUs, which is not one of the configured "
                    "ChunkSizes",
                    share);
        return 0;
    }
    if (!want->per_node && !plan->needed &&
        gc_split_judge(tree, share, plan->nodes, plan->asked_nodes) == GC_SPLIT_THIN) {
        EXPLAIN(view, "a split over %u nodes would take under half of its %u GPUs", plan->nodes,
                tree->count);
        return 0;
    }
    return count;
}

/* Takes free positions and returns their rank, or -1. */
static int take_vacant(const struct view *view, const struct gc_domain *domain,
                       const struct gc_set *wanted, unsigned count, struct gc_set *taken)
{
    const struct gc_tree *tree = domain->tree;
    struct gc_set vacant, near, nearer;
    int fit, near_fit = -1;

    gc_domain_positions(domain, &view->vacant, &vacant);
    fit = gc_tree_take(tree, &vacant, wanted, count, taken);
    if (fit < 0)
        return -1;
    if (view->near) {
        gc_domain_positions(domain, view->near, &near);
        gc_set_keep(&near, wanted);
        near_fit = gc_tree_take(tree, &vacant, &near, count, &nearer);
    }
    if (near_fit == fit || (near_fit >= 0 && binds_cores(view))) {
        *taken = nearer;
        fit = near_fit;
    } else {
        near_fit = -1;
    }
    /* Domains compare by the size of the free chunk broken, and then by having cores. */
    return (near_fit < 0 && binds_cores(view) ? 4 * GC_MAX_DEVICES : 0) +
           2 * (fit < (int)tree->levels ? tree->size[fit] : GC_MAX_DEVICES + 1) + (near_fit < 0);
}

static void consider_domain(const struct view *view, const struct gc_want *want, unsigned index,
                            struct choice *best)
{
    const struct gc_domain *domain = &view->site->chunks->layout.domains[index];
    unsigned count = granted(view, want, domain->tree);
    struct gc_set wanted, vacant_wanted = view->wanted, taken;
    uint64_t cost = 0;
    int rank;

    if (!count)
        return;
    gc_set_keep(&vacant_wanted, &view->vacant);
    gc_domain_positions(domain, &vacant_wanted, &wanted);
    rank = take_vacant(view, domain, &wanted, count, &taken);
    if (rank < 0) {
        cost = GC_COST_NEVER;
        rank = INT_MAX;
        if (gc_stage_has_prices(view->round->stage)) {
            gc_domain_positions(domain, &view->wanted, &wanted);
            cost = gc_cheapest_take(domain->tree, view->site->prices, domain->at, &wanted, count,
                                    &taken);
        }
    }
    if (cost == GC_COST_NEVER) {
        EXPLAIN(view, "no whole chunk for %u GPUs is available", count);
    } else if (cost < best->cost || (cost == best->cost && (unsigned)rank < best->rank)) {
        *best = (struct choice){cost, (unsigned)rank, (int)index, {{0}}};
        gc_domain_add_indexes(domain, &taken, &best->indexes);
    }
}

static int compare_levels(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* The least that `count` of the GPUs can cost. cons_tres chooses among them. */
static uint64_t unchunked_cost(const struct view *view, const struct gc_set *indexes,
                               uint64_t count)
{
    uint32_t levels[GC_MAX_DEVICES];
    unsigned listed = 0;

    GC_SET_EACH (index, indexes)
        if (gc_set_has(&view->vacant, index))
            levels[listed++] = 0;
    if (listed >= count)
        return 0;
    GC_SET_EACH (index, indexes)
        if (gc_stage_has_prices(view->round->stage) && !gc_set_has(&view->vacant, index))
            levels[listed++] = view->site->prices[index].level;
    if (listed < count)
        return GC_COST_NEVER;
    qsort(levels, listed, sizeof(levels[0]), compare_levels);
    return levels[count - 1] == GC_PRICE_NEVER ? GC_COST_NEVER
                                               : gc_cost_of_level(levels[count - 1]);
}

static void consider_unchunked(const struct view *view, const struct gc_want *want,
                               struct choice *best)
{
    const struct gc_chunks *chunks = view->site->chunks;
    uint64_t share = gc_want_share(want, view->round->plan.nodes), cost;
    struct gc_set indexes = view->wanted;

    for (unsigned d = 0; chunks && d < chunks->layout.count; d++)
        for (unsigned i = 0; i < chunks->layout.domains[d].tree->count; i++)
            gc_set_remove(&indexes, chunks->layout.domains[d].devices[i]);
    /* A node with more GPUs than a set holds has no chunks, and is cons_tres's to judge. */
    cost = view->site->gpus->gres_cnt_avail > GC_MAX_DEVICES
               ? 0
               : unchunked_cost(view, &indexes, MAX(share, 1));
    if (cost < best->cost)
        *best = (struct choice){cost, UINT_MAX, GC_UNCHUNKED, indexes};
}

static void choose(const struct view *view, const struct gc_want *want, struct choice *best)
{
    const struct gc_chunks *chunks = view->site->chunks;
    bool has_domain = false;

    best->cost = GC_COST_NEVER;
    for (unsigned d = 0; chunks && d < chunks->layout.count; d++) {
        if (gc_want_accepts(want, chunks, d)) {
            has_domain = true;
            consider_domain(view, want, d, best);
        }
    }
    if (!chunks || (chunks->devices < view->site->gpus->gres_cnt_avail &&
                    !(has_domain && want->state->type_name)))
        consider_unchunked(view, want, best);
}

static void view_open(struct view *view, const struct gc_round *round, const struct gc_site *site)
{
    struct gc_set busy = {0};

    view->round = round;
    view->site = site;
    view->near = NULL;
    view->explains = false;
    gc_set_fill(&view->wanted, gc_nodegpus_count(site->gpus));
    if (round->stage != GC_STAGE_EVER) {
        gc_reserved_heed(round->search, site, &view->wanted);
        gc_nodegpus_busy(site->gpus, &busy);
    }
    view->vacant = view->wanted;
    gc_set_subtract(&view->vacant, &busy);
}

/* Fills the offer, unless some want finds nothing. */
static bool choose_all(const struct view *view, struct gc_offer *offer)
{
    const struct gc_request *request = &view->round->search->request;
    struct gc_offer next = {.site = view->site};
    struct choice best;

    for (unsigned w = 0; w < request->count; w++) {
        choose(view, &request->wants[w], &best);
        if (best.cost == GC_COST_NEVER)
            return false;
        next.cost = MAX(next.cost, best.cost);
        next.domain[w] = (int16_t)best.domain;
        gc_set_merge(&next.shown, &best.indexes);
    }
    *offer = next;
    return true;
}

static uint64_t work_out_cost(const struct gc_round *round, const struct gc_site *site)
{
    struct gc_offer offer;
    struct view view;

    view_open(&view, round, site);
    view.explains = gc_search_explains();
    return choose_all(&view, &offer) ? offer.cost : GC_COST_NEVER;
}

/* Whether the cost follows from the layout and one word of busy GPUs. */
static bool is_memorable(const struct gc_round *round, const struct gc_site *site)
{
    return round->stage <= GC_STAGE_NOW && site->chunks && site->chunks->devices <= 64 &&
           site->chunks->devices == site->gpus->gres_cnt_avail && !round->search->reserved_count &&
           !gc_search_explains();
}

uint64_t gc_offer_cost(const struct gc_round *round, const struct gc_site *site,
                       struct gc_cost_memo *memo)
{
    uint64_t busy;
    size_t i;

    if (!site->trusted && round->stage != GC_STAGE_EVER) {
        gc_search_explain(round->search, site, "its layout is unknown until it registers");
        return GC_COST_NEVER;
    }
    /* A node that can hold the whole job takes no part of it. */
    if (site->settled == 1 && round->plan.nodes > 1)
        return GC_COST_NEVER;
    if (!is_memorable(round, site))
        return work_out_cost(round, site);

    busy = round->stage == GC_STAGE_EVER ? 0 : gc_nodegpus_busy_word(site->gpus, 0);
    i = (busy + (uintptr_t)site->chunks / sizeof(*site->chunks)) % ARRAY_SIZE(memo->slot);
    if (memo->slot[i].chunks != site->chunks || memo->slot[i].busy != busy) {
        memo->slot[i].chunks = site->chunks;
        memo->slot[i].busy = busy;
        memo->slot[i].cost = work_out_cost(round, site);
    }
    return memo->slot[i].cost;
}

/* Takes out of `wanted` the GPUs that have the same Cores as one of `tried`. */
static void pass_over(struct view *view, const struct gc_set *tried)
{
    bitstr_t **cores = view->site->gpus->topo_core_bitmap;

    GC_SET_EACH (index, &view->wanted)
        GC_SET_EACH (other, tried)
            if (cores[index] && cores[other] ? bit_equal(cores[index], cores[other])
                                             : cores[index] == cores[other])
                gc_set_remove(&view->wanted, index);
}

void gc_offer_make(const struct gc_round *round, const struct gc_site *site, struct gc_offer *offer)
{
    struct gc_set near;
    struct view view;
    unsigned passed = 0;

    view_open(&view, round, site);
    if (site->chunks) {
        gc_nodegpus_itemize(site->gpus, site->chunks);
        gc_cores_near(&round->search->cores, site->node, site->gpus, gc_round_cpus(round), &near);
        view.near = &near;
    }
    choose_all(&view, offer);
    for (; site->chunks && passed < round->passed_over; passed++) {
        pass_over(&view, &offer->shown);
        if (!choose_all(&view, offer))
            break;
    }
    offer->is_other_choice = passed && passed == round->passed_over;
}
