/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/wiring/suggest.h"

#include <stdlib.h>
#include <string.h>

#include "common/wiring/groups.h"
#include "common/wiring/search.h"

struct plan {
    struct gc_levels levels;
    struct gc_numbers order;
    int64_t damage;
};

struct choice {
    const struct gc_wiring *wiring;
    const struct gc_groups *groups;
    unsigned chains; /* that share the effort */
    struct plan best;
};

/* Orders the devices, and gives up the smallest size that stays unsound until none does. */
static int settle(const struct choice *choice, struct plan *plan)
{
    struct gc_levels *levels = &plan->levels;

    for (long effort = GC_SEARCH_EFFORT / choice->chains;; effort /= 2) {
        unsigned level = 0;

        if (gc_search_order(choice->wiring, levels, effort, &plan->order))
            return -1;
        while (level < levels->count &&
               gc_groups_find_unsound(choice->groups, plan->order.value, levels->size[level]) < 0)
            level++;
        if (level == levels->count)
            return 0;
        levels->count--;
        memmove(levels->size + level, levels->size + level + 1,
                (levels->count - level) * sizeof(levels->size[0]));
    }
}

/* Chains come with the smaller sizes first, which so win a tie. */
static int try_chain(struct choice *choice, const struct gc_levels *levels)
{
    struct plan plan = {.levels = *levels}, *best = &choice->best;

    if (best->order.count && levels->count < best->levels.count + !best->damage)
        return 0;
    if (settle(choice, &plan))
        return -1;
    for (unsigned level = 0; level < plan.levels.count; level++)
        plan.damage += gc_groups_damage(choice->groups, plan.order.value, plan.levels.size[level]);
    if (!best->order.count || plan.levels.count > best->levels.count ||
        (plan.levels.count == best->levels.count && plan.damage < best->damage))
        *best = plan;
    return 0;
}

static int count_chain(struct choice *choice, const struct gc_levels *levels)
{
    (void)levels;
    choice->chains++;
    return 0;
}

static bool is_prime(unsigned number)
{
    for (unsigned factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0)
            return false;
    return true;
}

/* Visits each way from `size` to the whole domain in prime steps, less the hopeless sizes. */
static int each_chain(struct choice *choice, struct gc_levels levels, unsigned size,
                      int (*visit)(struct choice *, const struct gc_levels *))
{
    unsigned left = choice->wiring->count / size;

    if (left == 1)
        return visit(choice, &levels);
    if (size > 1 && gc_groups_allow(choice->groups, size))
        levels.size[levels.count++] = size;
    for (unsigned step = 2; step <= left; step++)
        if (left % step == 0 && is_prime(step) && each_chain(choice, levels, size * step, visit))
            return -1;
    return 0;
}

static void write_out(struct gc_suggestion *suggestion, const struct plan *plan)
{
    struct gc_numbers *sizes = &suggestion->sizes;

    *sizes = (struct gc_numbers){1, {1}};
    for (unsigned level = 0; level < plan->levels.count; level++)
        sizes->value[sizes->count++] = (uint16_t)plan->levels.size[level];
    if (plan->order.count > 1)
        sizes->value[sizes->count++] = (uint16_t)plan->order.count;
    suggestion->order = plan->order;
    suggestion->reordered = false;
    for (unsigned i = 0; i < plan->order.count; i++)
        suggestion->reordered |= plan->order.value[i] != i;
}

int gc_suggest(struct gc_suggestion *suggestion, const struct gc_wiring *wiring,
               struct gc_error *err)
{
    struct gc_groups *groups = gc_groups_create(wiring);
    struct choice choice = {.wiring = wiring, .groups = groups};
    const struct gc_levels none = {0};

    if (!groups || each_chain(&choice, none, 1, count_chain) ||
        each_chain(&choice, none, 1, try_chain)) {
        free(groups);
        return gc_fail(err, "out of memory");
    }
    write_out(suggestion, &choice.best);
    suggestion->uneven = gc_groups_regular(groups, &suggestion->regular);
    free(groups);
    return 0;
}
