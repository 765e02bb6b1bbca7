/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/wiring/pairing.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_POSITIONS_PER_GPU = 4,
    NO_PARTNER = UINT16_MAX,
};

/* Two chunks that could make one of the next size. */
struct couple {
    uint16_t first, second, gpus;
    struct gc_bond bond;
};

/* One level: the order so far is `chunks` of `size` positions each. */
struct round {
    const struct gc_wiring *wiring;
    const struct gc_groups *groups;
    const uint16_t *order;
    unsigned size, chunks;
    uint16_t partner[GC_MAX_DEVICES];
};

static unsigned list_gpus(const struct round *round, const struct couple *couple, uint16_t *gpus)
{
    unsigned count = 0;

    for (unsigned i = 0; i < 2 * round->size; i++) {
        unsigned chunk = i < round->size ? couple->first : couple->second;
        uint16_t device = round->order[chunk * round->size + i % round->size];

        if (device != GC_NO_GPU)
            gpus[count++] = device;
    }
    return count;
}

static int compare_best_first(const void *a, const void *b)
{
    const struct couple *x = a, *y = b;

    if (x->bond.width != y->bond.width)
        return x->bond.width > y->bond.width ? -1 : 1;
    if (x->bond.nearness != y->bond.nearness)
        return x->bond.nearness > y->bond.nearness ? -1 : 1;
    if (x->gpus != y->gpus)
        return y->gpus - x->gpus;
    if (x->bond.links != y->bond.links)
        return x->bond.links > y->bond.links ? -1 : 1;
    return x->first != y->first ? x->first - y->first : x->second - y->second;
}

static size_t list_couples(const struct round *round, struct couple *couples)
{
    uint16_t gpus[GC_MAX_DEVICES];
    size_t count = 0;

    for (unsigned first = 0; first < round->chunks; first++) {
        for (unsigned second = first + 1; second < round->chunks; second++) {
            struct couple *couple = &couples[count++];

            *couple = (struct couple){.first = (uint16_t)first, .second = (uint16_t)second};
            couple->gpus = (uint16_t)list_gpus(round, couple, gpus);
            couple->bond = gc_wiring_bond(round->wiring, gpus, couple->gpus);
        }
    }
    qsort(couples, count, sizeof(*couples), compare_best_first);
    return count;
}

/* Returns how many couples it took. Links are worth cutting a NUMA node or a PCIe switch for. */
static unsigned take_couples(struct round *round, const struct couple *couples, size_t count,
                             bool cuts_loose_groups)
{
    uint16_t gpus[GC_MAX_DEVICES];
    unsigned taken = 0;

    for (const struct couple *couple = couples; couple < couples + count; couple++) {
        if (round->partner[couple->first] != NO_PARTNER ||
            round->partner[couple->second] != NO_PARTNER)
            continue;
        list_gpus(round, couple, gpus);
        if ((!cuts_loose_groups && !couple->bond.width &&
             gc_groups_cut_by(round->groups, gpus, couple->gpus)) ||
            gc_groups_unsound(round->groups, gpus, couple->gpus))
            continue;
        round->partner[couple->first] = couple->second;
        round->partner[couple->second] = couple->first;
        taken++;
    }
    return taken;
}

static void write_order(const struct round *round, struct gc_numbers *order)
{
    struct gc_numbers next = {0};

    for (unsigned chunk = 0; chunk < round->chunks; chunk++) {
        unsigned partner = round->partner[chunk];

        if (partner < chunk)
            continue;
        for (unsigned i = 0; i < round->size; i++)
            next.value[next.count++] = round->order[chunk * round->size + i];
        for (unsigned i = 0; i < round->size; i++)
            next.value[next.count++] =
                partner == NO_PARTNER ? GC_NO_GPU : round->order[partner * round->size + i];
    }
    *order = next;
}

int gc_pairing_order(const struct gc_wiring *wiring, const struct gc_groups *groups,
                     struct gc_numbers *order)
{
    unsigned most = MIN(MOST_POSITIONS_PER_GPU * wiring->count, GC_MAX_DEVICES);
    struct couple *couples = calloc(wiring->count * wiring->count / 2 + 1, sizeof(*couples));

    if (!couples)
        return -1;
    for (order->count = 0; order->count < wiring->count; order->count++)
        order->value[order->count] = (uint16_t)order->count;
    for (unsigned size = 1; size < order->count; size *= 2) {
        struct round round = {wiring, groups, order->value, size, .chunks = order->count / size};
        size_t count = list_couples(&round, couples);
        unsigned taken;

        for (unsigned chunk = 0; chunk < round.chunks; chunk++)
            round.partner[chunk] = NO_PARTNER;
        taken = take_couples(&round, couples, count, false);
        if (!taken)
            taken = take_couples(&round, couples, count, true);
        if (2 * size * (round.chunks - taken) > most)
            order->count = 0;
        else
            write_order(&round, order);
    }
    free(couples);
    return 0;
}
