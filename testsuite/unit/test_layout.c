/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <stdlib.h>

#include "common/chunk/layout.h"
#include "unit.h"

static struct gc_settings settings_of(const char *sizes, const char *order)
{
    struct gc_settings settings;
    struct gc_error err;

    ck_assert_int_eq(gc_settings_parse(&settings, sizes, order, NULL, ',', &err), 0);
    return settings;
}

static void assert_text(const struct gc_layout *layout, bool brief, const char *expected)
{
    char *text = gc_layout_format(layout, brief);

    ck_assert_str_eq(text, expected);
    free(text);
}

START_TEST(domains_are_built_by_type)
{
    struct gc_settings pairs = settings_of("2", "0,2,1,3"), ones = settings_of("1", NULL);
    const struct gc_listed_gpu gpus[] = {
        {"t4", NULL},     {"t4", NULL},     {"t4", NULL},     {"a100", &pairs},
        {"a100", &pairs}, {"A100", &pairs}, {"a100", &pairs}, {"l4", &ones},
    };
    struct gc_layout layout;
    struct gc_error err;

    ck_assert_int_eq(gc_layout_build(&layout, gpus, UNIT_COUNT(gpus), &err), GC_LAYOUT_OK);
    ck_assert_uint_eq(layout.domains[0].at[1], 5);
    assert_text(&layout, true, "gpu:a100:sizes=2;order=0/2/1/3,gpu:l4:sizes=1;order=0");
    assert_text(&layout, false,
                "gpu:a100:sizes=2;order=0/2/1/3;devices=3/4/5/6,gpu:l4:sizes=1;order=0;devices=7");
    ck_assert(gc_layout_follows_gres(&layout, "gpu:t4:3(S:0,1),shard:8,gpu:a100:4(S:1),gpu:l4"));
    ck_assert(!gc_layout_follows_gres(&layout, "gpu:a100:4,gpu:t4:3,gpu:l4:1"));
    gc_layout_clear(&layout);
}
END_TEST

START_TEST(a_conflict_outranks_a_misfit)
{
    struct gc_settings pairs = settings_of("2", NULL);
    const struct gc_listed_gpu gpus[] = {{"a", &pairs}, {"b", &pairs}, {"b", NULL}};
    struct gc_layout layout;
    struct gc_error err;

    ck_assert_int_eq(gc_layout_build(&layout, gpus, 1, &err), GC_LAYOUT_MISFIT);
    unit_assert_contains(err.text, "gres/gpu:a: ChunkSizes value (2) is larger");
    ck_assert_int_eq(gc_layout_build(&layout, gpus, 3, &err), GC_LAYOUT_CONFLICT);
    unit_assert_contains(err.text, "gres/gpu:b: ChunkSizes and ChunkOrder must match");
    ck_assert_uint_eq(layout.count, 0);
}
END_TEST

START_TEST(a_node_has_at_most_1024_gpus)
{
    static struct gc_listed_gpu gpus[GC_MAX_DEVICES + 1];
    struct gc_settings ones = settings_of("1", NULL);
    struct gc_layout layout, again;
    struct gc_error err;
    char *text;

    for (int i = 0; i < UNIT_COUNT(gpus); i++)
        gpus[i].settings = &ones;
    ck_assert_int_eq(gc_layout_build(&layout, gpus, GC_MAX_DEVICES + 1, &err), GC_LAYOUT_MISFIT);
    ck_assert_int_eq(gc_layout_build(&layout, gpus, GC_MAX_DEVICES, &err), GC_LAYOUT_OK);
    text = gc_layout_format(&layout, false);
    ck_assert_int_eq(gc_layout_parse(&again, text, &err), 0);
    assert_text(&again, false, text);
    free(text);
    gc_layout_clear(&layout);
    gc_layout_clear(&again);
}
END_TEST

START_TEST(the_brief_form_is_placed_by_gres)
{
    struct gc_layout layout;
    struct gc_error err;

    ck_assert_int_eq(gc_layout_parse(&layout, "gpu:a10:sizes=2;order=1/0;round=up", &err), 0);
    ck_assert_int_eq(gc_layout_place_by_gres(&layout, "gpu:a100:4(S:0),gpu:a10:2", &err), 0);
    assert_text(&layout, false, "gpu:a10:sizes=2;order=1/0;round=up;devices=4/5");
    ck_assert_int_eq(gc_layout_place_by_gres(&layout, "gpu:a100:1023,gpu:a10:2", &err), -1);
    gc_layout_clear(&layout);
}
END_TEST

static const struct {
    const char *text, *message;
} nonsense[] = {
    {"", "entry 1 is not"},
    {"nic:sizes=1;order=0", "entry 1 is not"},
    {"gpu:sizes=1", "entry 1 is not"},
    {"gpu:sizes=1;order=0;more=1", "entry 1 is not"},
    {"gpu:sizes=1;order=0,", "entry 2 is not"},
    {"gpu:sizes=1;order=0,gpu:sizes=1;order=0", "repeats a Type"},
    {"gpu:sizes=1;order=0,gpu:a:sizes=1;order=0", "with and without a Type"},
    {"gpu::sizes=1;order=0", "1 to 128 characters"},
    {"gpu:a\033b:sizes=1;order=0", "cannot hold"},
    {"gpu:sizes=2;order=0", "larger than the 1 devices"},
    {"gpu:sizes=1;order=0;devices=0/1", "has 1 entries but 2 devices"},
    {"gpu:sizes=1;order=0/1;devices=1/0", "out of order"},
    {"gpu:sizes=1;order=0;devices=1024", "out of range"},
    {"gpu:a:sizes=1;order=0;devices=1,gpu:b:sizes=1;order=0;devices=1", "repeated"},
};

START_TEST(nonsense_is_refused)
{
    struct gc_layout layout;
    struct gc_error err;

    ck_assert_int_eq(gc_layout_parse(&layout, nonsense[_i].text, &err), -1);
    unit_assert_contains(err.text, nonsense[_i].message);
    ck_assert_uint_eq(layout.count, 0);
}
END_TEST

START_TEST(a_text_past_the_limit_is_refused)
{
    static char text[GC_MAX_LAYOUT_TEXT + 1];
    struct gc_layout layout;
    struct gc_error err;

    memset(text, '1', GC_MAX_LAYOUT_TEXT);
    ck_assert_int_eq(gc_layout_parse(&layout, text, &err), -1);
    unit_assert_contains(err.text, "longer than");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, domains_are_built_by_type);
    tcase_add_test(tests, a_conflict_outranks_a_misfit);
    tcase_add_test(tests, a_node_has_at_most_1024_gpus);
    tcase_add_test(tests, the_brief_form_is_placed_by_gres);
    tcase_add_loop_test(tests, nonsense_is_refused, 0, UNIT_COUNT(nonsense));
    tcase_add_test(tests, a_text_past_the_limit_is_refused);
}
