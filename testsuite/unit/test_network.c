/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The choice of switches, against every set of nodes of small random trees. */
#include "common/place/network.h"
#include "nodes.h"

enum {
    NODES = 12,
    LEVELS = 3,
};

static unsigned switch_of[LEVELS][NODES];

struct spread {
    uint64_t weight; /* in all */
    unsigned height; /* of the lowest switch above them all */
    unsigned leaves;
};

static struct spread spread_of(const struct gc_rank *ranks, unsigned count, unsigned chosen)
{
    struct spread spread = {0};
    unsigned used[LEVELS] = {0};

    for (unsigned i = 0; i < count; i++) {
        if (!(chosen >> i & 1))
            continue;
        spread.weight += ranks[i].weight;
        for (unsigned level = 0; level < LEVELS; level++)
            used[level] |= 1U << switch_of[level][ranks[i].node];
    }
    while (__builtin_popcount(used[spread.height]) > 1)
        spread.height++;
    spread.leaves = (unsigned)__builtin_popcount(used[0]);
    return spread;
}

static bool is_tighter(struct spread a, struct spread b)
{
    if (a.weight != b.weight)
        return a.weight < b.weight;
    return a.height != b.height ? a.height < b.height : a.leaves < b.leaves;
}

START_TEST(a_job_takes_the_lowest_switch_and_the_fewest_leaves)
{
    const struct gc_network network = {
        false, LEVELS, {{6, switch_of[0]}, {3, switch_of[1]}, {1, switch_of[2]}}};
    uint64_t seed = 3;

    for (unsigned round = 0; round < 2000; round++) {
        struct gc_rank ranks[NODES], taken[NODES];
        unsigned count = 0, weights = 1 + unit_random(&seed, 3), wanted, left;
        struct spread ours;

        for (unsigned n = 0; n < NODES; n++) {
            switch_of[0][n] = 1 + unit_random(&seed, 6);
            switch_of[1][n] = (switch_of[0][n] + 1) / 2;
            switch_of[2][n] = 1;
            if (n < 2 || unit_random(&seed, 5))
                ranks[count++] =
                    (struct gc_rank){.node = n,
                                     .optional = true,
                                     .weight = unit_random(&seed, weights),
                                     .merit.fit.broken = (uint16_t)unit_random(&seed, 4)};
        }
        wanted = 2 + unit_random(&seed, count - 1);
        ck_assert(gc_network_route(&network, ranks, count, wanted));
        gc_rank_heapify(ranks, count);
        left = count;
        for (unsigned i = 0; i < count; i++)
            taken[i] = gc_rank_pop(ranks, &left);
        ours = spread_of(taken, count, (1U << wanted) - 1);
        for (unsigned chosen = 0; chosen < 1U << count; chosen++)
            if ((unsigned)__builtin_popcount(chosen) == wanted &&
                is_tighter(spread_of(taken, count, chosen), ours))
                ck_abort_msg("round %u: %#x is tighter", round, chosen);
    }
}
END_TEST

START_TEST(with_no_switches_a_job_takes_the_shortest_run_that_holds_it)
{
    static const unsigned idle[] = {0, 1, 2, 3, 5, 7, 8, 9, 11, 12};
    const struct gc_network flat = {0};
    struct gc_rank ranks[NODES];
    unsigned count = 0;

    for (; count < UNIT_COUNT(idle); count++)
        ranks[count] = (struct gc_rank){.node = idle[count]};
    ck_assert(gc_network_route(&flat, ranks, count, 3));
    gc_rank_heapify(ranks, count);
    for (unsigned node = 7; node <= 9; node++)
        ck_assert_uint_eq(gc_rank_pop(ranks, &count).node, node);
}
END_TEST

START_TEST(a_block_that_holds_the_job_comes_before_weight)
{
    /* The lightest node is alone in its block, and the next lightest is in the third. */
    static unsigned blocks[] = {1, 2, 2, 2, 3, 3, 3, 3}, pairs[] = {1, 1, 1, 1, 2, 2, 2, 2};
    static const unsigned weights[] = {0, 5, 5, 5, 5, 5, 1, 5}, expected[] = {6, 4, 5};
    const struct gc_network network = {true, 2, {{3, blocks}, {2, pairs}}};
    struct gc_rank ranks[NODES];
    unsigned count = 0;

    for (; count < UNIT_COUNT(weights); count++)
        ranks[count] = (struct gc_rank){.node = count, .optional = true, .weight = weights[count]};
    ck_assert(gc_network_route(&network, ranks, count, 3));
    gc_rank_heapify(ranks, count);
    for (int i = 0; i < UNIT_COUNT(expected); i++)
        ck_assert_uint_eq(gc_rank_pop(ranks, &count).node, expected[i]);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_block_that_holds_the_job_comes_before_weight);
    tcase_add_test(tests, a_job_takes_the_lowest_switch_and_the_fewest_leaves);
    tcase_add_test(tests, with_no_switches_a_job_takes_the_shortest_run_that_holds_it);
}
