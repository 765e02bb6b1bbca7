/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/detect/lookup.h"
#include "common/detect/reader.h"
#include "unit.h"

#define INSTANCE "/x/nvidia0,/x/nvidia-cap12,/x/nvidia-cap13"

static struct gc_gpus gpus;

static void add(const char *file, uint8_t bus)
{
    struct gc_error err;
    struct gc_gpu *gpu = gc_gpus_add(&gpus, &err);

    ck_assert_int_eq(gc_gpu_copy(&gpu->file, file, &err), 0);
    gpu->vendor = GC_VENDOR_NVIDIA;
    gpu->pci = (struct gc_pci){.known = true, .bus = bus};
    gpu->nvidia.mig = strchr(file, ',') != NULL;
    gpu->nvidia.mig_read = true;
}

static void set_up(void)
{
    add(INSTANCE, 1);
    add("/x/nvidia10", 2);
    add("/x/nvidia2", 3);
    gc_gpus_link(&gpus, 1, 2, 4);
    gpus.has_driver[GC_VENDOR_NVIDIA] = true;
}

static void tear_down(void)
{
    gc_gpus_clear(&gpus);
}

static const struct {
    const char *files, *fault;
} devices[] = {
    {"/x/nvidia2", NULL},
    {"/x/nvidia0", NULL},
    {"/x/nvidia-cap13,/x/nvidia0,/x/nvidia-cap12", NULL},
    {"/x/nvidia1", "driver's GPUs"},
    {"/x/nvidia0,/x/nvidia-cap21,/x/nvidia-cap22", "MIG instances"},
    {"/x/nvidiactl", NULL},
    {"/x/renderD128", NULL},
};

START_TEST(only_a_file_of_a_driver_that_was_read_can_be_lost)
{
    const char *fault = gc_lookup_fault(&gpus, devices[_i].files);

    if (devices[_i].fault)
        unit_assert_contains(fault, devices[_i].fault);
    else
        ck_assert_ptr_null(fault);
}
END_TEST

START_TEST(sorting_keeps_the_links_between_the_same_gpus)
{
    struct gc_error err;

    ck_assert_int_eq(gc_reader_sort(&gpus, &(struct gc_reading){0}, &err), 0);
    ck_assert_int_eq(gc_reader_write_links(&gpus, &err), 0);
    ck_assert_str_eq(gpus.gpu[0].file, "/x/nvidia10");
    ck_assert_str_eq(gpus.gpu[0].links_row, "-1,4");
    ck_assert_str_eq(gpus.gpu[1].links_row, "4,-1");
    ck_assert_str_eq(gpus.gpu[2].file, INSTANCE);
    ck_assert_ptr_null(gpus.gpu[2].links_row);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, only_a_file_of_a_driver_that_was_read_can_be_lost, 0,
                        UNIT_COUNT(devices));
    tcase_add_test(tests, sorting_keeps_the_links_between_the_same_gpus);
}
