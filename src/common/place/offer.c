/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/place/offer.h"

#include <inttypes.h>
#include <strings.h>
#include <sys/param.h>

/* One node, and what a query comes to on it. */
struct view {
    const struct gc_query *query;
    const struct gc_node *node;
    struct gc_chunk_need need;
    unsigned least_cores;
};

struct gc_query gc_query_make(const struct gc_request *request, struct gc_split split, uint32_t now)
{
    struct gc_query query = {.request = request, .split = split, .now = now};

    query.need = gc_request_need(request, split);
    for (unsigned w = 0; w < request->want_count; w++) {
        query.shares[w] = gc_want_share(&request->wants[w], split.nodes);
        query.gpus += MIN(MAX(query.shares[w], 1), GC_MAX_DEVICES);
    }
    return query;
}

bool gc_want_accepts(const struct gc_want *want, const struct gc_domain *domain)
{
    return !want->type || (domain->type && !strcasecmp(want->type, domain->type));
}

bool gc_request_meets_mode(const struct gc_request *request, const struct gc_layout *layout,
                           bool prefers)
{
    for (unsigned d = 0; layout && d < layout->count; d++) {
        const struct gc_domain *domain = &layout->domains[d];

        /* The wants that did not fit may be for any of them. */
        for (unsigned w = 0; domain->tree->prefers == prefers && w < request->want_count; w++)
            if (request->want_count == GC_MAX_WANTS || gc_want_accepts(&request->wants[w], domain))
                return true;
    }
    return false;
}

bool gc_request_meets_chunks(const struct gc_request *request, const struct gc_layout *layout)
{
    return gc_request_meets_mode(request, layout, false) ||
           gc_request_meets_mode(request, layout, true);
}

unsigned gc_query_cores(const struct gc_query *query, unsigned threads)
{
    const struct gc_request *request = query->request;
    unsigned cores;

    if (threads == 1)
        return query->need.likely_cpus;
    threads = gc_query_threads(query, threads);
    cores = howmany(query->need.likely_cpus, threads);
    if (request->core_per_task)
        cores = MAX(cores, query->need.likely_tasks * howmany(request->cpus_per_task, threads));
    return cores;
}

static struct view view_of(const struct gc_query *query, const struct gc_node *node)
{
    const struct gc_request *request = query->request;
    struct view view = {query, node, .least_cores = howmany(query->need.least_cpus, node->threads)};

    view.need.cores = gc_query_cores(query, node->threads);
    if (query->cpu_rule == GC_CPUS_LIKELY)
        view.least_cores = view.need.cores;
    if (request->binds && query->cpu_rule != GC_CPUS_SHARED)
        view.need.bound_cores = view.least_cores;
    view.need.start = query->now;
    view.need.end = query->now + MIN(request->seconds, UINT32_MAX - 1 - query->now);
    return view;
}

/* Sets how many GPUs the domain gives the want, or returns the rule that forbids its share. */
static enum gc_offer_result grant(const struct gc_query *query, unsigned w,
                                  const struct gc_tree *tree, unsigned *count)
{
    uint64_t share = query->shares[w];

    *count = query->request->refusal ? 0 : gc_tree_grant(tree, share);
    if (!*count || (query->exact && *count != share))
        return GC_NOT_A_SIZE;
    if (!query->request->wants[w].per_node && query->split.nodes > 1 && !query->split.may_be_thin &&
        2 * share < tree->gpus)
        return GC_TOO_THIN;
    return GC_OFFERED;
}

static bool counts_as_unchunked(const struct gc_query *query, const struct gc_domain *domain)
{
    return query->split.is_plain && domain->tree->prefers;
}

/* Chooses among the domains that the want accepts. */
static enum gc_offer_result choose_domain(struct view *view, unsigned w, struct gc_choice *best,
                                          int *best_domain)
{
    const struct gc_want *want = &view->query->request->wants[w];
    const struct gc_layout *layout = view->node->layout;
    enum gc_offer_result furthest = GC_NO_SUCH_GPUS;
    struct gc_choice other;

    view->need.per_socket = (unsigned)MIN(want->per_socket, GC_MAX_DEVICES + 1);
    view->need.sockets = want->per_socket ? (unsigned)(want->per_node / want->per_socket) : 0;
    for (unsigned d = 0; layout && d < layout->count; d++) {
        const struct gc_domain *domain = &layout->domains[d];
        struct gc_choice *choice = furthest == GC_OFFERED ? &other : best;
        enum gc_offer_result verdict;

        if (!gc_want_accepts(want, domain) || counts_as_unchunked(view->query, domain))
            continue;
        verdict = grant(view->query, w, domain->tree, &view->need.gpus);
        if (verdict == GC_OFFERED && !gc_choose_chunk(view->node, domain, &view->need, choice))
            verdict = GC_NO_CHUNK;
        if (verdict == GC_OFFERED &&
            (choice == best || gc_fit_compare(&other.fit, &best->fit) < 0)) {
            if (choice != best)
                *best = other;
            *best_domain = (int)d;
        }
        furthest = MAX(furthest, verdict);
    }
    return furthest;
}

/* Lists the GPUs that the want may have with no regard for chunks, busy or not. */
static unsigned list_unchunked(const struct view *view, unsigned w, uint16_t *gpus)
{
    const struct gc_node *node = view->node;
    unsigned count = 0;

    for (uint16_t i = 0; i < node->gpu_count; i++)
        if (!node->gpus[i].chunked && !node->gpus[i].withheld)
            gpus[count++] = i;
    for (unsigned d = 0; node->layout && d < node->layout->count; d++) {
        const struct gc_domain *domain = &node->layout->domains[d];

        if (!counts_as_unchunked(view->query, domain) ||
            !gc_want_accepts(&view->query->request->wants[w], domain))
            continue;
        for (unsigned i = 0; i < domain->tree->gpus; i++)
            if (!node->gpus[domain->devices[i]].withheld)
                gpus[count++] = domain->devices[i];
    }
    return count;
}

/* Slurm picks among unchunked GPUs. To compare nodes, they count as one chunk. */
static enum gc_offer_result choose_unchunked(const struct view *view, unsigned w,
                                             struct gc_choice *choice)
{
    const struct gc_node *node = view->node;
    uint64_t share = MIN(MAX(view->query->shares[w], 1), GC_MAX_DEVICES);
    unsigned all = list_unchunked(view, w, choice->gpus), vacant = 0;
    uint32_t whole_at = 0;

    choice->count = all;
    for (unsigned i = 0; i < all; i++) {
        const struct gc_gpu *gpu = &node->gpus[choice->gpus[i]];

        vacant += !gpu->holders;
        if (gpu->holders)
            whole_at = MAX(whole_at, gpu->end);
    }
    choice->sockets = 0;
    choice->fit = (struct gc_fit){.broken = (uint16_t)vacant,
                                  .delay = gc_chunk_delay(&view->need, all, whole_at)};
    if (all < share ||
        (view->need.sockets && !gc_has_counts_by_socket(node, &view->need, choice->gpus, all)))
        return GC_NO_SUCH_GPUS;
    return vacant < share ? GC_NO_CHUNK : GC_OFFERED;
}

static enum gc_offer_result choose(struct view *view, unsigned w, struct gc_choice *choice,
                                   int *domain)
{
    enum gc_offer_result verdict = choose_domain(view, w, choice, domain), unchunked;

    /* A Type is either all chunked or not at all. */
    if (verdict == GC_OFFERED ||
        (verdict != GC_NO_SUCH_GPUS && view->query->request->wants[w].type))
        return verdict;
    *domain = GC_UNCHUNKED;
    unchunked = choose_unchunked(view, w, choice);
    return MAX(verdict, unchunked);
}

/* Chooses again for each choice that the query passes over, for as long as there is another. */
static bool pass_over(struct view *view, struct gc_choice *choice, int *domain)
{
    uint64_t passed[GC_MAX_SOCKETS];
    unsigned count = 0, wanted = MIN(view->query->passed_over, GC_MAX_SOCKETS);
    struct gc_choice next;

    view->need.passed_sockets = passed;
    for (; count < wanted && *domain != GC_UNCHUNKED; count++) {
        passed[count] = choice->sockets;
        view->need.passed_count = count + 1;
        if (choose_domain(view, 0, &next, domain) != GC_OFFERED)
            break;
        *choice = next;
    }
    view->need.passed_sockets = NULL;
    view->need.passed_count = 0;
    return count == view->query->passed_over;
}

static void add_to_offer(struct gc_offer *offer, unsigned w, uint64_t share,
                         const struct gc_choice *choice, int domain)
{
    offer->domain[w] = (int16_t)domain;
    offer->sockets =
        w && (!offer->sockets || !choice->sockets) ? 0 : offer->sockets | choice->sockets;
    for (unsigned i = 0; i < choice->count; i++) {
        if (domain != GC_UNCHUNKED)
            gc_set_add(&offer->granted, choice->gpus[i]);
        if (domain == GC_UNCHUNKED || i < share)
            gc_set_add(&offer->shown, choice->gpus[i]);
    }
}

static uint64_t least_memory(const struct gc_query *query, const struct gc_node *node)
{
    return query->request->all_memory ? node->memory : query->need.least_memory;
}

static enum gc_offer_result judge_cpus(const struct view *view, struct gc_merit *merit)
{
    const struct gc_query *query = view->query;
    const struct gc_node *node = view->node;
    unsigned idle = gc_node_idle_cores(node, 0);
    /* Memory for each CPU is mostly counted for whole cores. */
    uint64_t per_core =
        MIN(query->request->memory_per_cpu, UINT32_MAX) * gc_query_threads(query, node->threads);
    bool lacks_memory =
        node->idle_memory < MAX(query->need.likely_memory, view->need.cores * per_core);

    merit->shares_cores = idle < view->least_cores;
    merit->cramped = idle < view->need.cores || lacks_memory;
    merit->idle_cpus = idle * node->threads;
    if (merit->shares_cores && query->cpu_rule != GC_CPUS_SHARED)
        return GC_NO_CPUS;
    if (node->idle_memory < least_memory(query, node) ||
        (lacks_memory && query->cpu_rule == GC_CPUS_LIKELY))
        return GC_NO_MEMORY;
    return GC_OFFERED;
}

enum gc_offer_result gc_offer_make(const struct gc_query *query, const struct gc_node *node,
                                   struct gc_merit *merit, struct gc_offer *offer)
{
    struct view view = view_of(query, node);
    struct gc_merit found = {.free_gpus = node->free_gpus};
    struct gc_choice choice;
    struct gc_offer made;
    enum gc_offer_result verdict;

    if (offer)
        made = (struct gc_offer){0};
    for (unsigned w = 0; w < query->request->want_count; w++) {
        int domain = GC_UNCHUNKED;
        bool is_other_choice;

        verdict = choose(&view, w, &choice, &domain);
        if (verdict != GC_OFFERED)
            return verdict;
        is_other_choice = !w && query->passed_over && pass_over(&view, &choice, &domain);
        found.fit.spread = MAX(found.fit.spread, choice.fit.spread);
        found.fit.remote |= choice.fit.remote;
        found.fit.broken += choice.fit.broken;
        found.fit.delay += choice.fit.delay;
        if (offer) {
            made.is_other_choice |= is_other_choice;
            add_to_offer(&made, w, query->shares[w], &choice, domain);
        }
    }
    verdict = judge_cpus(&view, &found);
    if (verdict != GC_OFFERED)
        return verdict;
    *merit = found;
    if (offer)
        *offer = made;
    return GC_OFFERED;
}

enum gc_offer_result gc_offer_when_idle(const struct gc_query *query, const struct gc_node *node,
                                        struct gc_merit *merit, struct gc_offer *offer)
{
    struct gc_node_copy copy;

    gc_node_copy(&copy, node);
    /* A job that only a drained GPU holds back must wait, and not be refused. */
    for (unsigned i = 0; !query->heeds_drains && i < node->gpu_count; i++)
        copy.gpus[i].withheld &= GC_NOT_FOR_JOB;
    gc_node_release_all(&copy.node);
    return gc_offer_make(query, &copy.node, merit, offer);
}

bool gc_node_serves(const struct gc_query *query, const struct gc_node *node)
{
    struct gc_merit merit;

    return gc_node_may_serve(query, node) && gc_offer_make(query, node, &merit, NULL) == GC_OFFERED;
}

void gc_offer_result_print(FILE *out, enum gc_offer_result verdict, const struct gc_query *query,
                           const struct gc_node *node)
{
    switch (verdict) {
    case GC_NO_SUCH_GPUS:
        fputs("it has too few such GPUs", out);
        break;
    case GC_NOT_A_SIZE:
        if (query->request->refusal)
            fputs(query->request->refusal, out);
        else if (!query->shares[0])
            fputs("chunks need the same number of GPUs on each node", out);
        else
            fprintf(out,
                    "it would take %" PRIu64 " GPUs, which is not one of the configured ChunkSizes",
                    query->shares[0]);
        break;
    case GC_TOO_THIN:
        fprintf(out, "a split over %u nodes would take under half of its %u GPUs",
                query->split.nodes, node->gpu_count);
        break;
    case GC_NO_CHUNK:
        fprintf(out, "no whole chunk for %" PRIu64 " GPUs is available%s", query->gpus,
                query->request->binds ? " with idle cores beside it" : "");
        break;
    case GC_NO_CPUS:
        fprintf(out, "it lacks %u idle CPUs", query->need.least_cpus);
        break;
    case GC_NO_MEMORY:
        fprintf(out, "it lacks %" PRIu64 " MB of memory", least_memory(query, node));
        break;
    case GC_OFFERED:
        break;
    }
}
