/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <stdlib.h>

#include "common/chunk/drains.h"
#include "common/chunk/layout.h"
#include "unit.h"

static void assert_text(const struct gc_drains *drains, const char *expected)
{
    char *text = gc_drains_format(drains);

    ck_assert_str_eq(text, expected);
    free(text);
}

START_TEST(a_second_drain_keeps_the_time_and_takes_the_reason)
{
    struct gc_drains drains = {0};
    struct gc_set resumed = {0};
    struct gc_error err;

    ck_assert_int_eq(gc_drains_add(&drains, 5, 100, "ECC errors", &err), 0);
    ck_assert_int_eq(gc_drains_add(&drains, 3, 200, "a", &err), 0);
    ck_assert_int_eq(gc_drains_add(&drains, 3, 300, "b,c", &err), 0);
    assert_text(&drains, "3;since=200;reason=b%2Cc,5;since=100;reason=ECC%20errors");
    gc_set_add(&resumed, 3);
    gc_drains_remove(&drains, &resumed);
    assert_text(&drains, "5;since=100;reason=ECC%20errors");
    gc_drains_clear(&drains);
}
END_TEST

START_TEST(any_reason_is_one_word_and_comes_back_as_one_line)
{
    uint64_t seed = 1;

    for (unsigned round = 0; round < 1000; round++) {
        char reason[2 * GC_MAX_REASON] = "", *text;
        struct gc_drains drains = {0}, read;
        struct gc_error err;

        for (unsigned i = unit_random(&seed, sizeof(reason)); i--;)
            reason[i] = (char)(1 + unit_random(&seed, 255));
        ck_assert_int_eq(gc_drains_add(&drains, 1, 2, reason, &err), 0);
        text = gc_drains_format(&drains);
        ck_assert_ptr_null(strpbrk(text, " \n\t\"'\\,"));
        ck_assert_msg(!gc_drains_parse(&read, text, &err), "%s", err.text);
        ck_assert_str_eq(read.gpu[0].reason, drains.gpu[0].reason);
        ck_assert_ptr_null(strpbrk(read.gpu[0].reason, "\n\r\033"));
        free(text);
        gc_drains_clear(&drains);
        gc_drains_clear(&read);
    }
}
END_TEST

static const char *const bad_texts[] = {
    "",
    "3",
    "-1;since=1;reason=a",
    "1024;since=1;reason=a",
    "1;since=99999999999999999999;reason=a",
    "1;since=1;reason=%2",
    "1;since=1;reason=a,",
};

START_TEST(bad_text_is_refused)
{
    struct gc_drains drains;
    struct gc_error err;

    ck_assert_int_eq(gc_drains_parse(&drains, bad_texts[_i], &err), -1);
    ck_assert_uint_eq(drains.count, 0);
}
END_TEST

START_TEST(a_comment_that_an_admin_added_to_is_theirs)
{
    const char *ours = "GresDrained=3;since=1;reason=a GresChunks=gpu:sizes=1;order=0";

    ck_assert_str_eq(gc_layout_unlabel(ours), "gpu:sizes=1;order=0");
    ck_assert_ptr_eq(gc_drains_unlabel(ours), ours + strlen(GC_DRAINS_LABEL));
    ck_assert_ptr_null(gc_drains_unlabel("GresChunks=gpu:sizes=1;order=0"));
    ck_assert_ptr_null(gc_drains_unlabel("GresDrained=3 see ticket 7"));
}
END_TEST

#define FOUR "gpu:sizes=1/2/4;order="

/* GPU 2 is drained. Its new index is -1 if it is gone, and -2 if that cannot be told. */
static const struct {
    const char *from, *to;
    int index;
} edits[] = {
    {FOUR "0/1/2/3", FOUR "3/1/0/2", 2},
    {FOUR "0/1/2/3", FOUR "0/-/1/2", 1},
    {FOUR "0/1/2/3", FOUR "0/1/-/2", -1},
    {FOUR "0/2/1/3", FOUR "0/1/-/2", 1},
    {FOUR "0/-/1/2", FOUR "0/1/2/3", 3},
    {FOUR "0/1/2/3", FOUR "2/-/1/0", -2},
    {FOUR "0/-/1/2", FOUR "0/1/-/2", -2},
    {FOUR "0/1/2/3", "gpu:sizes=1;order=0/1/2", -2},
    {"gpu:a:sizes=1;order=0/1,gpu:b:sizes=1;order=0/1",
     "gpu:a:sizes=1;order=0,gpu:b:sizes=1;order=0/1", 1},
    {"gpu:a:sizes=1;order=0/1", "gpu:a:sizes=2;order=1/0", 2},
    {"gpu:a:sizes=1;order=0/1", "gpu:a:sizes=1;order=0", -2},
};

START_TEST(a_drain_follows_its_gpu_through_an_edit)
{
    struct gc_drains drains = {0}, moved;
    struct gc_layout from, to;
    struct gc_error err;

    ck_assert_msg(!gc_layout_parse(&from, edits[_i].from, &err), "%s", err.text);
    ck_assert_msg(!gc_layout_parse(&to, edits[_i].to, &err), "%s", err.text);
    ck_assert_int_eq(gc_drains_add(&drains, 2, 100, "why", &err), 0);
    ck_assert_int_eq(gc_drains_renumber(&moved, &drains, &from, &to), edits[_i].index != -2);
    ck_assert_uint_eq(moved.count, edits[_i].index >= 0);
    if (moved.count)
        ck_assert_int_eq(moved.gpu[0].index, edits[_i].index);
    gc_drains_clear(&drains);
    gc_drains_clear(&moved);
    gc_layout_clear(&from);
    gc_layout_clear(&to);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_second_drain_keeps_the_time_and_takes_the_reason);
    tcase_add_test(tests, any_reason_is_one_word_and_comes_back_as_one_line);
    tcase_add_loop_test(tests, bad_text_is_refused, 0, sizeof(bad_texts) / sizeof(bad_texts[0]));
    tcase_add_loop_test(tests, a_drain_follows_its_gpu_through_an_edit, 0,
                        sizeof(edits) / sizeof(edits[0]));
    tcase_add_test(tests, a_comment_that_an_admin_added_to_is_theirs);
}
