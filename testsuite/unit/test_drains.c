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

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_second_drain_keeps_the_time_and_takes_the_reason);
    tcase_add_test(tests, any_reason_is_one_word_and_comes_back_as_one_line);
    tcase_add_loop_test(tests, bad_text_is_refused, 0, sizeof(bad_texts) / sizeof(bad_texts[0]));
    tcase_add_test(tests, a_comment_that_an_admin_added_to_is_theirs);
}
