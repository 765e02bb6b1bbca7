/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cheapest busy chunk, and the advice to a refused user. */
#include <stdlib.h>

#include "common/place/advice.h"
#include "common/place/cheapest.h"
#include "unit.h"

#define NEVER GC_PRICE_NEVER

static const uint16_t identity[] = {0, 1, 2, 3, 4, 5, 6, 7};

static const struct {
    unsigned count;
    struct gc_price prices[8];
    uint32_t taken, level;
} markets[] = {
    /* The chunk whose last holder ends first, not the one with the earliest GPU. */
    {2, {{1, 0}, {9, 0}, {5, 0}, {6, 0}, {7, 0}, {2, 0}, {8, 0}, {8, 0}}, 0x0c, 6},
    /* One job of a level before two of it, and a lower level before fewer jobs. */
    {2, {{2, 1}, {2, 2}, {2, 5}, {2, 5}, {2, 3}, {2, 4}, {3, 6}, {0, 0}}, 0x0c, 2},
    {4, {{2, 1}, {2, 2}, {2, 3}, {2, 4}, {3, 5}, {0, 0}, {0, 0}, {0, 0}}, 0x0f, 2},
    {4, {{1, 0}, {1, 0}, {1, 0}, {NEVER, 0}, {9, 0}, {9, 0}, {9, 0}, {9, 0}}, 0xf0, 9},
    {8, {{1, 0}, {1, 0}, {1, 0}, {NEVER, 0}, {1, 0}, {1, 0}, {1, 0}, {1, 0}}, 0, NEVER},
    /* A rounded count needs only the cheapest GPUs of a chunk. */
    {3, {{5, 0}, {NEVER, 0}, {1, 0}, {2, 0}, {6, 0}, {6, 0}, {1, 0}, {1, 0}}, 0x0d, 5},
};

START_TEST(the_cheapest_chunk_is_taken)
{
    struct gc_tree *tree = unit_tree("1,2,4", 8, "up");
    struct gc_set wanted = {{0xff}}, taken = {0};
    uint64_t cost =
        gc_cheapest_take(tree, markets[_i].prices, identity, &wanted, markets[_i].count, &taken);

    ck_assert_uint_eq(taken.word[0], markets[_i].taken);
    ck_assert_uint_eq(gc_cost_level(cost), markets[_i].level);
    free(tree);
}
END_TEST

static const struct {
    const char *round;
    struct gc_demand demand;
    const char *advice;
} demands[] = {
    {NULL, {.count = 4}, NULL},
    {NULL,
     {.count = 1},
     "chunks of 2, 4 or 8, and 1 on a node is not one of them. The nearest count that would run is "
     "2."},
    {NULL, {.count = 6}, "are 4 and 8."},
    {NULL, {.count = UINT64_MAX}, "is 8."},
    {"up", {.count = 5}, NULL},
    {NULL, {12, true, false, 0, 1, 99, 1}, NULL},
    {NULL, {10, true, false, 0, 1, 99, 1}, "are 8 and 12."},
    {NULL, {10, true, false, 0, 5, 5, 5}, NULL},
    {NULL, {12, true, false, 0, 1, 2, 2}, "are 8 and 16."},
    {NULL, {UINT64_MAX, true, false, 0, 1, 99, 1}, "is 48."},
    {NULL, {12, true, false, 3, 1, 99, 1}, "neither one chunk nor an even split"},
};

START_TEST(advice_names_the_nearest_counts)
{
    struct gc_tree *tree = unit_tree("2,4", 8, demands[_i].round);
    const struct gc_supply supply = {tree, 6};
    char text[512] = "";
    FILE *out = fmemopen(text, sizeof(text), "w");

    ck_assert(gc_advice_print(out, &supply, 1, &demands[_i].demand) == !!demands[_i].advice);
    fclose(out);
    if (demands[_i].advice)
        unit_assert_contains(text, demands[_i].advice);
    free(tree);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_cheapest_chunk_is_taken, 0, UNIT_COUNT(markets));
    tcase_add_loop_test(tests, advice_names_the_nearest_counts, 0, UNIT_COUNT(demands));
}
