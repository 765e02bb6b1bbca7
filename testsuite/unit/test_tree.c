/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The allocator against a model that looks at one position at a time. */
#include <stdlib.h>

#include "common/chunk/tree.h"
#include "unit.h"

static bool whole(const struct gc_set *set, unsigned position, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        if (!gc_set_has(set, position / size * size + i))
            return false;
    return true;
}

static bool model_pick(const struct gc_tree *tree, const struct gc_set *vacant,
                       const struct gc_set *wanted, unsigned level, struct gc_pick *best)
{
    bool found = false;

    for (unsigned first = 0; first < tree->count; first += tree->size[level]) {
        unsigned fit = level;

        if (!whole(wanted, first, tree->size[level]))
            continue;
        while (fit + 1 < tree->levels && whole(vacant, first, tree->size[fit + 1]))
            fit++;
        if (!found || fit < best->fit)
            *best = (struct gc_pick){first, fit};
        found = true;
    }
    return found;
}

/* Each passing ck_assert() costs a system call, so the loops call check only to fail. */
static void compare(const struct gc_tree *tree, const struct gc_set *vacant,
                    const struct gc_set *wanted)
{
    for (unsigned level = 0; level < tree->levels; level++) {
        struct gc_pick got = {0}, expected = {0};
        bool found = gc_tree_pick(tree, vacant, wanted, tree->size[level], &got);

        if (found != model_pick(tree, vacant, wanted, level, &expected) ||
            got.first != expected.first || got.fit != expected.fit)
            ck_abort_msg("%u of %u: got %u (fit %u), expected %u (fit %u)", tree->size[level],
                         tree->count, got.first, got.fit, expected.first, expected.fit);
    }
}

/* Compares every busy set under `settings` and under each way to continue its sizes. */
static unsigned compare_all(struct gc_settings *settings, unsigned count)
{
    struct gc_numbers *sizes = &settings->sizes;
    unsigned last = sizes->count ? sizes->value[sizes->count - 1] : 0, layouts = 0;

    if (last) {
        struct gc_tree *tree = gc_tree_create(settings, count);

        for (struct gc_set vacant = {0}; vacant.word[0] >> count == 0; vacant.word[0]++)
            compare(tree, &vacant, &vacant);
        free(tree);
        layouts++;
    }
    for (unsigned size = last + 1; size <= count; size++) {
        if (count % size || (last && size % last))
            continue;
        sizes->value[sizes->count++] = (uint16_t)size;
        layouts += compare_all(settings, count);
        sizes->count--;
    }
    return layouts;
}

START_TEST(every_layout_and_busy_set_up_to_16)
{
    struct gc_settings settings = {0};

    ck_assert_uint_gt(compare_all(&settings, (unsigned)_i), 0);
}
END_TEST

static struct gc_tree *random_tree(uint64_t *seed, bool round_up)
{
    struct gc_settings settings = {.round_up = round_up};
    unsigned size = 1 + unit_random(seed, 2) * unit_random(seed, 70), count;

    do {
        settings.sizes.value[settings.sizes.count++] = (uint16_t)size;
        count = size;
        size *= 2 + unit_random(seed, 2) * unit_random(seed, 4);
    } while (size <= GC_MAX_DEVICES && unit_random(seed, 12));
    return gc_tree_create(&settings, count * (1 + unit_random(seed, GC_MAX_DEVICES / count)));
}

static void remove_random_runs(const struct gc_tree *tree, struct gc_set *set, uint64_t *seed)
{
    for (unsigned runs = unit_random(seed, 8); runs; runs--) {
        unsigned first = unit_random(seed, tree->count);
        unsigned end = first + 1 + unit_random(seed, tree->size[unit_random(seed, tree->levels)]);

        for (unsigned i = first; i < end && i < tree->count; i++)
            gc_set_remove(set, i);
    }
}

static struct gc_set random_vacancy(const struct gc_tree *tree, uint64_t *seed)
{
    struct gc_set vacant = {0};

    for (unsigned i = 0; i < tree->count; i++)
        gc_set_add(&vacant, i);
    remove_random_runs(tree, &vacant, seed);
    return vacant;
}

START_TEST(random_layouts_up_to_1024)
{
    uint64_t seed = 1;

    for (int round = 0; round < 5000; round++) {
        struct gc_tree *tree = random_tree(&seed, false);
        struct gc_set vacant = random_vacancy(tree, &seed), wanted = vacant;

        compare(tree, &vacant, &vacant);
        remove_random_runs(tree, &wanted, &seed);
        compare(tree, &vacant, &wanted);
        free(tree);
    }
}
END_TEST

static bool model_has_room(const struct gc_tree *tree, const struct gc_set *vacant, unsigned count)
{
    unsigned span = gc_tree_span(tree, count), room = 0;

    for (unsigned i = 0; i < tree->count; i++) {
        room = (i % span ? room : 0) + whole(vacant, i, tree->size[0]);
        if (room >= count)
            return true;
    }
    return false;
}

START_TEST(rounded_counts_run_whenever_one_chunk_has_room)
{
    uint64_t seed = 2;

    for (int round = 0; round < 2000; round++) {
        struct gc_tree *tree = random_tree(&seed, true);
        struct gc_set vacant = random_vacancy(tree, &seed), taken;
        unsigned count = gc_tree_grant(tree, 1 + unit_random(&seed, tree->count));
        bool found = gc_tree_take(tree, &vacant, &vacant, count, &taken) >= 0;

        ck_assert(found == model_has_room(tree, &vacant, count));
        if (found) {
            ck_assert(gc_set_count(&taken) == count && gc_tree_allows(tree, &taken));
            GC_SET_EACH (position, &taken)
                if (!gc_set_has(&vacant, position))
                    ck_abort_msg("took busy position %u", position);
        }
        free(tree);
    }
}
END_TEST

static const struct {
    const char *sizes, *round;
    uint64_t busy, asked, taken;
} examples[] = {
    {"1,2,4,8", NULL, 0x30, 1, 0x40},
    {"1,2,4,8", NULL, 0x01, 2, 0x0c},
    {"1,2,4,8", NULL, 0x0d, 1, 0x02},
    {"1,2,4,8", NULL, 0x00, 3, 0},
    {"2", NULL, 0x00, 1, 0},
    {"2", NULL, 0x00, 8, 0xff},
    {"1,2,4,8", "up", 0x00, 3, 0x07},
    {"1,2,4,8", "up", 0x01, 3, 0x70},
    {"1,2,4,8", "up", 0x12, 3, 0x0d},
    {"1,2,4,8", "up", 0x33, 3, 0},
    {"2,4,8", "up", 0x00, 1, 0x03},
    {"2,4,8", "up", 0x00, 5, 0x3f},
    {"2,4,8", "up", 0x00, 9, 0},
    {"2,4,8", "up", 0x00, UINT64_MAX, 0},
    {"2,4,8", "up", 0x00, UINT64_C(0x100000002), 0},
};

START_TEST(examples_on_eight_gpus)
{
    struct gc_tree *tree = unit_tree(examples[_i].sizes, 8, examples[_i].round);
    struct gc_set vacant = {{0xff & ~examples[_i].busy}}, taken = {0};
    unsigned count = gc_tree_grant(tree, examples[_i].asked);

    if (count)
        gc_tree_take(tree, &vacant, &vacant, count, &taken);
    ck_assert_uint_eq(taken.word[0], examples[_i].taken);
    free(tree);
}
END_TEST

START_TEST(only_chunks_are_allowed)
{
    struct gc_tree *tree = unit_tree("2,4", 8, NULL);

    for (struct gc_set held = {0}; held.word[0] < 0x400; held.word[0]++) {
        uint64_t bits = held.word[0];

        ck_assert(gc_tree_allows(tree, &held) == (bits == 0x03 || bits == 0x0c || bits == 0x30 ||
                                                  bits == 0xc0 || bits == 0x0f || bits == 0xf0 ||
                                                  bits == 0xff));
    }
    free(tree);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_layout_and_busy_set_up_to_16, 1, 17);
    tcase_add_test(tests, random_layouts_up_to_1024);
    tcase_add_test(tests, rounded_counts_run_whenever_one_chunk_has_room);
    tcase_add_loop_test(tests, examples_on_eight_gpus, 0, UNIT_COUNT(examples));
    tcase_add_test(tests, only_chunks_are_allowed);
}
