/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <errno.h>

#include "unit.h"

struct gc_tree *unit_tree(const char *sizes, unsigned count, const char *round)
{
    struct gc_settings settings;
    struct gc_error err;

    ck_assert_int_eq(gc_settings_parse(&settings, sizes, NULL, round, ',', &err), 0);
    ck_assert_int_eq(gc_settings_fit(&settings, count, &err), 0);
    return gc_tree_create(&settings, count);
}

unsigned unit_random(uint64_t *seed, unsigned limit)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return (unsigned)(*seed >> 33) % limit;
}

int main(void)
{
    Suite *suite = suite_create(program_invocation_short_name);
    TCase *tests = tcase_create("all");
    SRunner *runner = srunner_create(suite);
    int failed;

    tcase_set_timeout(tests, 300);
    unit_add_tests(tests);
    suite_add_tcase(suite, tests);
    srunner_run_all(runner, CK_ENV);
    failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}
