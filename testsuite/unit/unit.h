/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each unit test program is main.c plus one file that defines unit_add_tests(). */
#ifndef GC_TESTSUITE_UNIT_H
#define GC_TESTSUITE_UNIT_H

#include <check.h>
#include <stdint.h>
#include <string.h>

#include "common/chunk/tree.h"

#define UNIT_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define unit_assert_contains(text, part) \
    ck_assert_msg(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)

void unit_add_tests(TCase *tests);

/* Returns a tree to free(). */
struct gc_tree *unit_tree(const char *sizes, unsigned count, const char *round);

/* A number below `limit`. The same seed gives the same sequence on every machine. */
unsigned unit_random(uint64_t *seed, unsigned limit);

#endif
