/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counts, and the sets of positions, that a domain's sizes allow. */
#include <stdlib.h>

#include "unit.h"

static const struct {
    const char *sizes, *round;
    uint64_t asked, granted;
} grants[] = {
    {"1,2,4,8", NULL, 4, 4},
    {"1,2,4,8", NULL, 3, 0},
    {"1,2,4,8", NULL, 0, 0},
    {"2", NULL, 1, 0},
    {"2", NULL, 8, 8},
    {"1,2,4,8", "up", 3, 3},
    {"2,4,8", "up", 1, 2},
    {"2,4,8", "up", 5, 6},
    {"2,4,8", "up", 9, 0},
    {"2,4,8", "up", UINT64_MAX, 0},
    {"2,4,8", "up", UINT64_C(0x100000002), 0},
};

START_TEST(counts_on_eight_gpus)
{
    struct gc_tree *tree = unit_tree(grants[_i].sizes, 8, grants[_i].round);

    ck_assert_uint_eq(gc_tree_grant(tree, grants[_i].asked), grants[_i].granted);
    free(tree);
}
END_TEST

START_TEST(only_chunks_are_allowed)
{
    struct gc_tree *tree = unit_tree("2,4", 8, NULL);

    for (struct gc_set held = {0}; held.word[0] < 0x400; held.word[0]++) {
        uint64_t bits = held.word[0];

        ck_assert(gc_tree_allows(tree, &held) == (bits == 0x03 || bits == 0x0c || bits == 0x30 ||
                                                  bits == 0xc0 || bits == 0x0f || bits == 0xf0 ||
                                                  bits == 0xff));
    }
    free(tree);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, counts_on_eight_gpus, 0, UNIT_COUNT(grants));
    tcase_add_test(tests, only_chunks_are_allowed);
}
