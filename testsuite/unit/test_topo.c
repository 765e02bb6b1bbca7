/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Saved matrices with odd affinity cells, or with other text around them. */
#include <stdio.h>

#include "common/detect/backends.h"
#include "unit.h"

#define THREE "CPU Affinity\tNUMA Affinity\tGPU NUMA ID"
#define TWO "CPU Affinity\tNUMA Affinity"
#define EMPTY "in the row of GPU1, CPU Affinity is empty"
#define UNCLEAR "the affinity cells are not"

static const struct {
    const char *headings, *cells; /* after the column of GPU1 */
    const char *cpus;
    int numa;
    const char *warning;
} affinities[] = {
    {THREE, "\t4-7,12-15\t1\t\tN/A", "4-7,12-15", 1, NULL},
    {THREE, "\t4-7\t\t1\t\t3", "4-7", 1, NULL},
    {THREE, "   4-7   1   N/A", "4-7", 1, NULL},
    {THREE, "\tN/A\t\tN/A\t\tN/A", NULL, -1, NULL},
    {THREE, "\t\t1\t\tN/A", NULL, 1, EMPTY},
    {THREE, "\t\t\t\tN/A", NULL, -1, EMPTY},
    {THREE, "         1     N/A", NULL, -1, UNCLEAR},
    {THREE, "\t4-7\t\t\t3", "4-7", -1, UNCLEAR},
    {THREE, "\t4-7\t1,9-16\t3", "4-7", -1, UNCLEAR},
    {THREE, "  4-7, 12-15  1  N/A", NULL, -1, UNCLEAR},
    {TWO, "\t\t1", NULL, 1, EMPTY},
    {TWO, "\t\t", NULL, -1, EMPTY},
    {TWO, "       1", NULL, -1, UNCLEAR},
    {TWO, "\t4-7,\t1", NULL, 1, UNCLEAR},
    {TWO, "\t7-Apr\t1", NULL, 1, UNCLEAR},
    {"NIC0\tNIC1\t" TWO, "\tPIX\tSYS\t\t1", NULL, 1, EMPTY},
    {"mlx5_10mlx5_11 " TWO, " PIX SYS 4-7 1", "4-7", 1, NULL},
    {"NUMA Affinity", "\t1", NULL, 1, NULL},
    {"CPU Affinity", "\t5", "5", -1, NULL},
    {"", "\t4-7\t1", NULL, -1, UNCLEAR},
};

START_TEST(an_affinity_cell_is_read_right_or_left_unknown_with_a_warning)
{
    const char *first = strstr(affinities[_i].headings, "ID")    ? "N/A N/A N/A"
                        : strstr(affinities[_i].headings, TWO)   ? "N/A N/A"
                        : strstr(affinities[_i].headings, "ity") ? "N/A"
                                                                 : "";
    struct gc_gpus gpus = {0};
    struct gc_error err;
    char text[512];

    snprintf(text, sizeof(text), "\tGPU0\tGPU1\t%s\nGPU0\t X \tNV2\t%s\nGPU1\tNV2\t X %s\n",
             affinities[_i].headings, first, affinities[_i].cells);
    ck_assert_msg(!gc_topo_parse(&gpus, text, &err), "%s", err.text);
    ck_assert_pstr_eq(gpus.gpu[1].cpus, affinities[_i].cpus);
    ck_assert_int_eq(gpus.gpu[1].numa, affinities[_i].numa);
    ck_assert_uint_eq(gpus.notes.count, affinities[_i].warning != NULL);
    if (affinities[_i].warning)
        unit_assert_contains(gpus.notes.text[0], affinities[_i].warning);
    gc_gpus_clear(&gpus);
}
END_TEST

#define MATRIX "\tGPU0\tGPU1\tCPU Affinity\nGPU0\t X \tNV2\t0-3\nGPU1\tNV2\t X \t4-7\n"
#define P2P " \tGPU0\tGPU1\t\n GPU0\tX\tOK\t\n GPU1\tCNS\tX\t\n\nLegend:\n  OK   = Status Ok\n"

static const char *const pasted[] = {
    MATRIX "$ nvidia-smi topo -p2p r\n" P2P,
    P2P MATRIX P2P P2P,
    "GPU 0: NVIDIA A100 (UUID: GPU-1)\nGPU 1: NVIDIA A100 (UUID: GPU-2)\n" MATRIX,
    "GPU0 and GPU1 have a bridge:\nGPU1 is the new one.\n" MATRIX "GPU1 is slow.\nGPU0 is not.\n",
};

START_TEST(text_around_the_matrix_is_skipped)
{
    struct gc_gpus gpus = {0};
    struct gc_error err;
    char text[1024];

    snprintf(text, sizeof(text), "%s", pasted[_i]);
    ck_assert_msg(!gc_topo_parse(&gpus, text, &err), "%s", err.text);
    ck_assert_uint_eq(gpus.count, 2);
    ck_assert_uint_eq(gpus.gpu[0].links[1], 2);
    ck_assert_str_eq(gpus.gpu[1].cpus, "4-7");
    ck_assert_uint_eq(gpus.notes.count, 0);
    gc_gpus_clear(&gpus);
}
END_TEST

#define WEIGHTS "  GPU0  GPU1\nGPU0  0  15\nGPU1  15  0\n"

static const struct {
    const char *text, *tool, *remedy;
} others[] = {
    {P2P, "nvidia-smi topo -p2p", "nvidia-smi topo -m"},
    {"==== Weight between two GPUs ====\n" WEIGHTS, "rocm-smi --showtopo", "--root"},
    {WEIGHTS, "rocm-smi --showtopo", "--root"},
    {"  GPU0  GPU1\nGPU0  0  XGMI\nGPU1  XGMI  0\n", "rocm-smi --showtopo", "--root"},
    {"LINK TYPE TABLE:\n  0000:0c:00.0\n0000:0c:00.0 SELF\n", "amd-smi", "--root"},
};

START_TEST(the_output_of_another_command_is_named)
{
    struct gc_gpus gpus = {0};
    struct gc_error err;
    char text[1024];

    snprintf(text, sizeof(text), "%s", others[_i].text);
    ck_assert_int_eq(gc_topo_parse(&gpus, text, &err), -1);
    unit_assert_contains(err.text, others[_i].tool);
    unit_assert_contains(err.text, others[_i].remedy);
    gc_gpus_clear(&gpus);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_affinity_cell_is_read_right_or_left_unknown_with_a_warning, 0,
                        UNIT_COUNT(affinities));
    tcase_add_loop_test(tests, text_around_the_matrix_is_skipped, 0, UNIT_COUNT(pasted));
    tcase_add_loop_test(tests, the_output_of_another_command_is_named, 0, UNIT_COUNT(others));
}
