/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/commit.h"

static bitstr_t *selection(const struct gc_want *want, const node_record_t *node)
{
    const gres_job_state_t *state = want->state;

    if (!state->gres_bit_select || !state->gres_cnt_node_select ||
        node->index >= state->total_node_cnt)
        return NULL;
    return state->gres_bit_select[node->index];
}

/* cons_tres took as many GPUs as were asked for, from among those granted. */
static void raise_count(const struct gc_want *want, const struct gc_offer *offer,
                        const struct gc_domain *domain, bitstr_t *bits)
{
    uint64_t *selected = &want->state->gres_cnt_node_select[offer->site->node->index];

    for (unsigned i = 0; domain->tree->round_up && i < domain->tree->count; i++) {
        unsigned index = domain->devices[i];

        if (!gc_set_has(&offer->shown, index) || index >= bit_size(bits) || bit_test(bits, index))
            continue;
        bit_set(bits, index);
        ++*selected;
        want->state->total_gres++;
        gc_compat_limit_by_total(want->state);
    }
}

/* Judges by the layout and the node alone, not by what was offered. */
static bool is_sound(const struct gc_round *round, const struct gc_want *want,
                     const struct gc_site *site, bitstr_t *bits)
{
    struct gc_set held = {0}, positions, busy;
    unsigned count;

    gc_set_add_bits(&held, bits);
    count = gc_set_count(&held);
    if (!count || count != want->state->gres_cnt_node_select[site->node->index])
        return false;
    for (unsigned d = 0; d < site->chunks->layout.count; d++) {
        const struct gc_domain *domain = &site->chunks->layout.domains[d];

        gc_domain_positions(domain, &held, &positions);
        if (gc_set_count(&positions) &&
            (gc_set_count(&positions) != count || !gc_tree_allows(domain->tree, &positions) ||
             count != gc_tree_grant(domain->tree, gc_want_share(want, round->plan.nodes))))
            return false;
    }
    gc_nodegpus_busy(site->gpus, &busy);
    gc_set_keep(&busy, &held);
    return !gc_set_count(&busy) || round->search->call->mode != SELECT_MODE_RUN_NOW;
}

static int commit_offer(const struct gc_round *round, const struct gc_offer *offer)
{
    const struct gc_request *request = &round->search->request;
    const struct gc_site *site = offer->site;

    for (unsigned w = 0; w < request->count; w++) {
        const struct gc_want *want = &request->wants[w];
        bitstr_t *bits = selection(want, site->node);
        char text[128] = "none";

        if (bits && offer->domain[w] != GC_UNCHUNKED)
            raise_count(want, offer, &site->chunks->layout.domains[offer->domain[w]], bits);
        if (bits && is_sound(round, want, site, bits))
            continue;
        if (bits)
            bit_fmt(text, sizeof(text), bits);
        error("gpu_chunk: JobId=%u is not started: cons_tres selected GPUs %s on node %s, which "
              "are not a free chunk of the count asked for (%s)",
              round->search->call->job->job_id, text, site->node->name, site->chunks->brief);
        return SLURM_ERROR;
    }
    return SLURM_SUCCESS;
}

int gc_commit(const struct gc_attempt *attempt)
{
    for (unsigned i = 0; i < attempt->count; i++) {
        const struct gc_offer *offer = &attempt->offers[i];

        if (offer->site->chunks && gc_attempt_chose(attempt, offer) &&
            commit_offer(attempt->round, offer) != SLURM_SUCCESS) {
            free_job_resources(&attempt->round->search->call->job->job_resrcs);
            return SLURM_ERROR;
        }
    }
    return SLURM_SUCCESS;
}
