/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <stdio.h>
#include <stdlib.h>

#include "common/detect/backends.h"
#include "common/wiring/judge.h"
#include "unit.h"

static const struct gc_shape shape = {2, 32, true};
static struct gc_gpus gpus;
static struct gc_merged merged;

static void clear(void)
{
    gc_merged_clear(&merged);
    gc_gpus_clear(&gpus);
}

/* Returns the final list, as "type:file:cores:links" for each GPU. */
static const char *merge(enum gc_source source, const char *detected,
                         const struct gc_record *records, unsigned count)
{
    static char list[1024];
    char *text = strdup(detected);
    struct gc_error err;
    int length = 0;

    clear();
    gpus.source = source;
    ck_assert_int_eq(gc_fake_parse(&gpus, text, &err), 0);
    free(text);
    ck_assert_int_eq(gc_merge(&merged, records, count, &gpus, &shape, &err), 0);
    *list = '\0';
    for (const struct gc_device *d = merged.device; d < merged.device + merged.count; d++)
        length += sprintf(list + length, "%s%s:%s:%s:%s", length ? " " : "", d->type ? d->type : "",
                          d->file, d->cores ? d->cores : "", d->links ? d->links : "");
    return list;
}

#define MERGE(source, detected, ...)                           \
    merge(source, detected, (struct gc_record[]){__VA_ARGS__}, \
          sizeof((struct gc_record[]){__VA_ARGS__}) / sizeof(struct gc_record))

START_TEST(a_type_inside_another_gets_its_own_devices)
{
    const char *list =
        MERGE(GC_SOURCE_FAKE, "NVIDIA_A100|0|(null)|(null)|g0\nnvidia_a10|0|(null)|(null)|g1",
              {.type = "a10"}, {.type = "a100"});

    ck_assert_str_eq(list, "a100:g0:: a10:g1::");
    ck_assert_uint_eq(merged.faults.count + merged.notes.count, 0);
}
END_TEST

START_TEST(what_is_left_out_is_told_with_both_names)
{
    const char *list =
        MERGE(GC_SOURCE_FAKE, "nvidia_a100_3g.39gb|0|(null)|(null)|g0", {.type = "3g.40gb"});

    ck_assert_str_eq(list, "");
    unit_assert_contains(merged.faults.text[0], "Type=3g.40gb is left out");
    unit_assert_contains(merged.faults.text[0], "Types: nvidia_a100_3g.39gb");
    unit_assert_contains(merged.notes.text[0], "Type=nvidia_a100_3g.39gb File=g0 is left out");
    unit_assert_contains(merged.notes.text[0], "Types: 3g.40gb");
}
END_TEST

#define THREE "a|64|0-15|-1,0,4|g10\na|64|32-63|0,-1,1|g2\na|64|(null)|4,1,-1|g9"

START_TEST(real_gpus_keep_their_order_and_get_links_for_the_final_list)
{
    const char *list = MERGE(GC_SOURCE_MACHINE, THREE, {.file = "g0"},
                             {.file = "g9", .cores = "32-63"}, {.file = "g10"});

    ck_assert_str_eq(list, ":g10:0-31:-1,4,0 :g9:32-63:4,-1,0 :g0::");
}
END_TEST

START_TEST(gpus_of_the_wrong_type_stand_as_written_and_sort_by_file)
{
    const char *list =
        MERGE(GC_SOURCE_MACHINE, THREE, {.type = "b", .file = "g10"}, {.type = "b", .file = "g2"});

    ck_assert_str_eq(list, "b:g2:: b:g10::");
}
END_TEST

START_TEST(cores_must_agree_as_detected_or_as_widened)
{
    static const char *const cores[] = {"0-15", "0-31", "16-31", "0-15,64-79"};
    const char *list = MERGE(GC_SOURCE_MACHINE, THREE, {.file = "g10", .cores = cores[_i]});

    ck_assert_str_eq(list, _i < 2 ? ":g10:0-31:-1" : "");
    ck_assert_uint_eq(merged.faults.count, _i >= 2);
}
END_TEST

START_TEST(links_must_agree)
{
    const char *list = MERGE(GC_SOURCE_FAKE, THREE, {.file = "g2", .links = "0,-1,1"},
                             {.file = "g9", .links = "-1"});

    ck_assert_str_eq(list, ":g2:32-63:0,-1,1");
    unit_assert_contains(merged.faults.text[0], "g9 is left out: gres.conf has Links=-1");
}
END_TEST

START_TEST(too_many_records_are_refused)
{
    static struct gc_record records[GC_MAX_DEVICES + 1];
    struct gc_error err;

    ck_assert_int_eq(gc_merge(&merged, records, GC_MAX_DEVICES + 1, &gpus, &shape, &err), -1);
    unit_assert_contains(err.text, "limit of 1024");
}
END_TEST

#define BRIDGES                                                                                    \
    "a|0|(null)|-1,0,2,0|g0\na|0|(null)|0,-1,0,2|g1\na|0|(null)|2,0,-1,0|g2\na|0|(null)|0,2,0,-1|" \
    "g3"
#define ONE_BRIDGE \
    "a|0|(null)|-1,2|g0\na|0|(null)|2,-1|g1\na|0|(null)|(null)|g2\na|0|(null)|(null)|g3"
#define STAR \
    "a|0|(null)|-1,1,1,1|g0\na|0|(null)|1,-1|g1\na|0|(null)|1,0,-1|g2\na|0|(null)|1,0,0,-1|g3"

static const struct {
    const char *detected, *layout, *warning;
} judged[] = {
    {BRIDGES, "gpu:sizes=2;order=0/1/2/3",
     "devices 0,1 (g0 g1) has GPUs that no link joins; ChunkOrder=0,2,1,3 follows"},
    {BRIDGES, "gpu:sizes=2;order=3/1/2/0", NULL},
    {BRIDGES, "gpu:sizes=1/4;order=0/1/2/3", NULL},
    {ONE_BRIDGE, "gpu:sizes=2;order=0/1/2/3", NULL},
    {ONE_BRIDGE, "gpu:a:sizes=2;order=0/2/1/3", "of gres/gpu:a cut across the wiring"},
    {STAR, "gpu:sizes=2;order=0/2/1/3", NULL},
};

START_TEST(a_warning_needs_a_better_order)
{
    struct gc_notes warnings = {0};
    struct gc_layout layout;
    struct gc_error err;

    MERGE(GC_SOURCE_FAKE, judged[_i].detected, {0}, {0}, {0}, {0});
    ck_assert_int_eq(gc_layout_parse(&layout, judged[_i].layout, &err), 0);
    ck_assert_int_eq(gc_wiring_judge(&layout, &merged, &warnings, &err), 0);
    ck_assert_uint_eq(warnings.count, judged[_i].warning != NULL);
    if (judged[_i].warning)
        unit_assert_contains(warnings.text[0], judged[_i].warning);
    gc_notes_clear(&warnings);
    gc_layout_clear(&layout);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, clear);
    tcase_add_test(tests, a_type_inside_another_gets_its_own_devices);
    tcase_add_test(tests, what_is_left_out_is_told_with_both_names);
    tcase_add_test(tests, real_gpus_keep_their_order_and_get_links_for_the_final_list);
    tcase_add_test(tests, gpus_of_the_wrong_type_stand_as_written_and_sort_by_file);
    tcase_add_loop_test(tests, cores_must_agree_as_detected_or_as_widened, 0, 4);
    tcase_add_test(tests, links_must_agree);
    tcase_add_test(tests, too_many_records_are_refused);
    tcase_add_loop_test(tests, a_warning_needs_a_better_order, 0, UNIT_COUNT(judged));
}
