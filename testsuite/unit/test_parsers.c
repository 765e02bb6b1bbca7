/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <stdio.h>
#include <stdlib.h>

#include "common/detect/backends.h"
#include "common/detect/cores.h"
#include "unit.h"

typedef int parser(struct gc_gpus *gpus, char *text, struct gc_error *err);

static int parse(parser *read, const char *text, struct gc_gpus *gpus, struct gc_error *err)
{
    char *copy = strdup(text);
    int rc;

    *gpus = (struct gc_gpus){0};
    rc = read(gpus, copy, err);
    free(copy);
    return rc;
}

#define HEADER "\tGPU0\tGPU1\n"

static const struct {
    parser *read;
    const char *text, *message;
} bad[] = {
    {gc_fake_parse, "# one\n\na|4|0-1|-1", "line 3: it needs 5 to 7 fields, not 4"},
    {gc_fake_parse, "a|4|0|-1|f|u|x|y", "not 8"},
    {gc_fake_parse, "|", "not 1"},
    {gc_fake_parse, "a|4||-1|f", "the cpu_range is empty"},
    {gc_fake_parse, "a|four|0|-1|f", "the cpu_count four is not a number"},
    {gc_fake_parse, "a|4294967300|0|-1|f", "is not a number from 0 to 65535"},
    {gc_fake_parse, "a|4|0-4|-1|f", "0-4 does not fit a cpu_count of 4"},
    {gc_fake_parse, "a|4|3-1|-1|f", "3-1 is not a list"},
    {gc_fake_parse, "a|4|0-4000000000|-1|f", "is not a list"},
    {gc_fake_parse, "a|4|0|0,1|f", "exactly one -1"},
    {gc_fake_parse, "a|4|0|-1,-1|f", "exactly one -1"},
    {gc_fake_parse, "a|4|0|-1,1024|f", "entry 2 of the links"},
    {gc_fake_parse, "a|4|0|-1,|f", "entry 2 of the links"},
    {gc_fake_parse, "a|4|0|-1,1 2|f", "entry 2 of the links"},
    {gc_fake_parse, "a\033[2J|4|0|-1|f", "the type holds a control character"},
    {gc_fake_parse, "a\xc2\x9b|4|0|-1|f", "the type holds a control character"},
    {gc_fake_parse, "a|4|0|-1|f\xff", "the file holds a control character or is not UTF-8"},
    {gc_fake_parse, "a|4|0|-1|f\nb|4|0|-1|f", "line 2: an earlier line has the file f"},
    {gc_topo_parse, "", "no line begins with GPU0"},
    {gc_topo_parse, "GPU0 X NV1\nGPU1 NV1 X", "line 1: the header"},
    {gc_topo_parse, "GPU0 GPU2", "the header on line 1 lacks GPU1"},
    {gc_topo_parse, HEADER "GPU0 X NV1", "no row for GPU1"},
    {gc_topo_parse, HEADER "GPU0 X", "line 2: the row of GPU0 ends before column GPU1"},
    {gc_topo_parse, HEADER "GPU0 NV1 X", "GPU0 needs an X"},
    {gc_topo_parse, HEADER "GPU0 - NV1", "line 2: GPU0 needs an X"},
    {gc_topo_parse, HEADER "GPU0 X LINK", "column GPU1 has LINK"},
    {gc_topo_parse, HEADER "GPU0 X NV1024", "column GPU1 has NV1024"},
    {gc_topo_parse, HEADER "GPU0 X \a", "column GPU1 has unprintable text"},
    {gc_topo_parse, HEADER "GPU0 X NV1\nGPU1 NV2 X", "line 3: the rows of GPU0 and GPU1 disagree"},
    {gc_topo_parse, HEADER "GPU0 X NV1\nGPU1 NV1 X\n" HEADER "GPU0 X NV1",
     "line 5: GPU0 comes a second time"},
    {gc_topo_parse, HEADER "GPU4000 X NV1", "GPU4000 has no column"},
};

START_TEST(bad_text_is_named)
{
    struct gc_error err;
    struct gc_gpus gpus;

    ck_assert_int_eq(parse(bad[_i].read, bad[_i].text, &gpus, &err), -1);
    unit_assert_contains(err.text, bad[_i].message);
    gc_gpus_clear(&gpus);
}
END_TEST

/* Each has /dev/nvidia1 second, near CPUs 4-7 and with two links to the first. */
static const struct {
    parser *read;
    const char *text;
} typed[] = {
    {gc_fake_parse, "a|8|0-3|-1,2|/dev/nvidia0\na|8|4-7|2,-1|/dev/nvidia1\n"},
    {gc_fake_parse, "a|8|4-7|2,-1|/dev/nvidia1|(null)|amd_gpu_env\na|8|0-3|-1|/dev/nvidia9"},
    {gc_fake_parse, "\xef\xbb\xbf# GPUs\r\n \r\n a | 8 | 0-3 | -1 , 2 | /dev/nvidia0 |\r\n"
                    "  # more\r\n(NULL)|8\t|4 - 7|2, -1|/dev/nvidia1\r\n\r\n"},
    {gc_topo_parse, "GPU0 GPU1 CPU Affinity\nGPU0 X NV2 0-3\nGPU1 NV2 X 4-7"},
    {gc_topo_parse,
     "$ nvidia-smi topo -m\r\n"
     "\t\033[4mGPU0\tGPU1\tNIC0\tNIC1\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\033[0m\r\n"
     "GPU0\t X \tNV2\tPIX\tSYS\t0-3\t0\t\tN/A\r\n"
     "GPU1\tNV2\t X \tSYS\tPIX\t4-7\t1\t\tN/A\r\n"
     "NIC0\tPIX\tSYS\t X \tSYS\r\nNIC1\tSYS\tPIX\tSYS\t X \r\n\r\n"
     "Legend:\r\n\r\n  X    = Self\r\n  NV#  = Bonded links\r\n"
     "NIC Legend:\r\n\r\n  NIC0: mlx5_0\r\n"},
    {gc_topo_parse, "\xef\xbb\xbf [4mGPU0\xc2\xa0GPU1 mlx5_0 CPU Affinity[0m\n"
                    "GPU1 NV2 X PHB 4-7\nGPU0 X\xc2\xa0NV2 PHB N/A\nmlx5_0 PHB PHB X"},
};

START_TEST(text_as_people_save_it_gives_the_same_gpus)
{
    struct gc_error err;
    struct gc_gpus gpus;

    ck_assert_msg(!parse(typed[_i].read, typed[_i].text, &gpus, &err), "%s", err.text);
    ck_assert_uint_eq(gpus.count, 2);
    ck_assert_str_eq(gpus.gpu[1].file, "/dev/nvidia1");
    ck_assert_str_eq(gpus.gpu[1].cpus, "4-7");
    ck_assert_uint_eq(gpus.gpu[0].links[1], 2);
    ck_assert_uint_eq(gpus.gpu[1].links[0], 2);
    gc_gpus_clear(&gpus);
}
END_TEST

static const struct {
    parser *read;
    const char *before, *after;
} repeated[] = {
    {gc_fake_parse, "a|1|0|(null)|/dev/gpu", "\n"},
    {gc_topo_parse, "GPU", " "},
};

START_TEST(more_than_1024_gpus_are_refused)
{
    static char text[64 * 1024];
    struct gc_error err;
    struct gc_gpus gpus;

    for (int i = 0, length = 0; i <= GC_MAX_DEVICES; i++)
        length += sprintf(text + length, "%s%d%s", repeated[_i].before, i, repeated[_i].after);
    ck_assert_int_eq(parse(repeated[_i].read, text, &gpus, &err), -1);
    unit_assert_contains(err.text, "more GPUs than the limit of 1024");
    ck_assert_uint_eq(gpus.count, GC_MAX_DEVICES);
    gc_gpus_clear(&gpus);
}
END_TEST

START_TEST(a_mig_capability_matches_in_full)
{
    const char *minors = "config 1\ngpu1/gi1/access2 9\ngpu1/gi1/access 147\ngpu1/gi2/access x\n"
                         "gpu1/gi3/access \n5";

    ck_assert_int_eq(gc_mig_minor(minors, "gpu1/gi1/access"), 147);
    ck_assert_int_eq(gc_mig_minor(minors, "gpu1/gi2/access"), -1);
    ck_assert_int_eq(gc_mig_minor(minors, "gpu1/gi3/access"), -1);
    ck_assert_int_eq(gc_mig_minor(minors, "pu1/gi1/access"), -1);
}
END_TEST

START_TEST(cores_are_compared_and_checked_as_numbers)
{
    const struct gc_shape shape = {2, 64, true};
    struct gc_error err;

    ck_assert(gc_cores_equal("[8-10]", "010,9,8"));
    ck_assert(!gc_cores_equal("0-3", "0-4"));
    ck_assert_int_eq(gc_cores_check("0-127", &shape, &err), 0);
    ck_assert_int_eq(gc_cores_check("48-63,120-128,176-191", &shape, &err), -1);
    unit_assert_contains(err.text, ": 128,176-191 is out of range");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, bad_text_is_named, 0, UNIT_COUNT(bad));
    tcase_add_loop_test(tests, text_as_people_save_it_gives_the_same_gpus, 0, UNIT_COUNT(typed));
    tcase_add_loop_test(tests, more_than_1024_gpus_are_refused, 0, UNIT_COUNT(repeated));
    tcase_add_test(tests, a_mig_capability_matches_in_full);
    tcase_add_test(tests, cores_are_compared_and_checked_as_numbers);
}
