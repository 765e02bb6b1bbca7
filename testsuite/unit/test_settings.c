/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/chunk/settings.h"
#include "unit.h"

static const struct {
    const char *sizes, *order, *round, *message;
} bad[] = {
    {"", NULL, NULL, "invalid ChunkSizes : it must be whole numbers"},
    {"two", NULL, NULL, "invalid ChunkSizes two"},
    {"2x", NULL, NULL, "invalid ChunkSizes 2x"},
    {"-2", NULL, NULL, "invalid ChunkSizes -2"},
    {"1,,2", NULL, NULL, "invalid ChunkSizes 1,,2"},
    {"1,2,", NULL, NULL, "invalid ChunkSizes 1,2,"},
    {"0", NULL, NULL, "from 1 to 1024"},
    {"1025", NULL, NULL, "from 1 to 1024"},
    {"65538", NULL, NULL, "from 1 to 1024"},
    {"18446744073709551618", NULL, NULL, "from 1 to 1024"},
    {"4,2", NULL, NULL, "2 cannot follow 4"},
    {"2,2", NULL, NULL, "2 cannot follow 2"},
    {"2,3", NULL, NULL, "3 cannot follow 2"},
    {"2", "0,0", NULL, "invalid ChunkOrder 0,0: entry 2 is repeated"},
    {"2", "1,2", NULL, "invalid ChunkOrder 1,2: entry 2 is out of range"},
    {"2", "0-3", NULL, "invalid ChunkOrder 0-3"},
    {"1,-", NULL, NULL, "invalid ChunkSizes 1,-"},
    {"2", "-,-", NULL, "invalid ChunkOrder -,-: every position is empty"},
    {"2", "0,-1", NULL, "invalid ChunkOrder 0,-1"},
    {"2", "0,65535", NULL, "entry 2 is out of range"},
    {"2", "0,1,-,3", NULL, "entry 4 is out of range: it must name each of 0 to 2 once"},
    {NULL, "0,1", NULL, "ChunkOrder requires ChunkSizes"},
    {NULL, NULL, "up", "ChunkRound requires ChunkSizes"},
    {"2", NULL, "down", "invalid ChunkRound down"},
};

START_TEST(bad_values_are_named)
{
    struct gc_settings settings;
    struct gc_error err;

    ck_assert_int_eq(
        gc_settings_parse(&settings, bad[_i].sizes, bad[_i].order, bad[_i].round, ',', &err), -1);
    unit_assert_contains(err.text, bad[_i].message);
}
END_TEST

START_TEST(blanks_and_case_change_nothing)
{
    struct gc_settings clean, typed;
    struct gc_error err;

    ck_assert_int_eq(gc_settings_parse(&clean, "1,2,6", "1,0", "up", ',', &err), 0);
    ck_assert_int_eq(gc_settings_parse(&typed, " 1, 2 ,06 ", "1,\t0", "UP", ',', &err), 0);
    ck_assert(gc_settings_equal(&clean, &typed));
    ck_assert_uint_eq(typed.sizes.value[2], 6);
    ck_assert_int_eq(gc_settings_parse(&typed, "1,2,6", "1,0", NULL, ',', &err), 0);
    ck_assert(!gc_settings_equal(&clean, &typed));
}
END_TEST

START_TEST(an_order_has_at_most_1024_entries)
{
    struct gc_settings settings;
    struct gc_error err;
    char order[8192] = "0";
    int length = 1;

    for (int i = 1; i < 1024; i++)
        length += sprintf(order + length, ",%d", i);
    ck_assert_int_eq(gc_settings_parse(&settings, "2", order, NULL, ',', &err), 0);
    ck_assert_int_eq(gc_settings_fit(&settings, 4, &err), -1);
    unit_assert_contains(err.text, "...) has 1024 entries but 4 devices");
    sprintf(order + length, ",1024");
    ck_assert_int_eq(gc_settings_parse(&settings, "2", order, NULL, ',', &err), -1);
    unit_assert_contains(err.text, "has too many entries");
}
END_TEST

static const struct {
    const char *sizes, *order;
    unsigned devices;
    const char *message;
} misfits[] = {
    {"2,8", NULL, 4, "ChunkSizes value (2,8) is larger than the 4 devices configured"},
    {"1,2", NULL, 3, "chunk size 2 does not divide the count of 3"},
    {"2", "0,1", 4, "ChunkOrder value (0,1) has 2 entries but 4 devices"},
    {"2", "0,1,2,-", 4, "ChunkOrder value (0,1,2,-) has 3 entries but 4 devices"},
    {"4", "0,1,2,3,-", 4, "4 does not divide the count of 5 positions; add - to ChunkOrder"},
};

START_TEST(misfits_are_named)
{
    struct gc_settings settings;
    struct gc_error err;

    ck_assert_int_eq(
        gc_settings_parse(&settings, misfits[_i].sizes, misfits[_i].order, NULL, ',', &err), 0);
    ck_assert_int_eq(gc_settings_fit(&settings, misfits[_i].devices, &err), -1);
    unit_assert_contains(err.text, misfits[_i].message);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, bad_values_are_named, 0, UNIT_COUNT(bad));
    tcase_add_test(tests, blanks_and_case_change_nothing);
    tcase_add_test(tests, an_order_has_at_most_1024_entries);
    tcase_add_loop_test(tests, misfits_are_named, 0, UNIT_COUNT(misfits));
}
