/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Layouts with empty positions, by examples and against a naive model of the rules. */
#include <stdlib.h>

#include "common/place/index.h"
#include "nodes.h"

#define SEVEN "0,1,2,-,3,4,5,6"

static struct unit_node made;

static uint64_t granted(const struct gc_node *node, unsigned asked)
{
    struct gc_request request = unit_request(asked, 1);
    struct gc_query query = gc_query_make(&request, (struct gc_split){0}, UNIT_NOW);
    struct gc_merit merit;
    struct gc_offer offer;

    return gc_offer_make(&query, node, &merit, &offer) == GC_OFFERED ? offer.granted.word[0] : 0;
}

static const struct {
    const char *sizes, *order, *round;
    unsigned gpus, asked;
    uint64_t busy, taken;
} examples[] = {
    {"1,2,4,8", SEVEN, NULL, 7, 1, 0x00, 0x04},
    {"1,2,4,8", SEVEN, NULL, 7, 2, 0x00, 0x03},
    {"1,2,4,8", SEVEN, NULL, 7, 2, 0x01, 0x18},
    {"1,2,4,8", SEVEN, NULL, 7, 2, 0x29, 0},
    {"1,2,4,8", SEVEN, NULL, 7, 3, 0x00, 0},
    {"1,2,4,8", SEVEN, NULL, 7, 4, 0x00, 0x78},
    {"1,2,4,8", SEVEN, NULL, 7, 7, 0x00, 0x7f},
    {"1,2,4,8", SEVEN, NULL, 7, 8, 0x00, 0},
    {"1,2,4,8", "0,1,2,3,4,5,-,6", NULL, 7, 1, 0x00, 0x40},
    {"1,2,4,8", "0,1,2,3,4,5,-,6", NULL, 7, 2, 0x00, 0x30},
    {"1,2,4,8", SEVEN, "up", 7, 3, 0x00, 0x07},
    {"2,4,8", SEVEN, "up", 7, 5, 0x00, 0x7b},
    {"2,4,8", SEVEN, "up", 7, 7, 0x00, 0x7f},
    {"1,2", "0,1,2,-", NULL, 3, 2, 0x01, 0},
    {"1,2", "0,1,2,-", NULL, 3, 3, 0x00, 0x07},
    {"1,2,4", "0,1,2,-,3,4,5,-", NULL, 6, 4, 0x00, 0},
    {"1,2,4", "0,1,2,-,3,4,5,-", "up", 6, 4, 0x00, 0x0f},
    {"1,2,4", "0,1,-,-,2,3,-,-", NULL, 4, 4, 0x00, 0x0f},
};

START_TEST(examples_with_empty_positions)
{
    struct gc_node *node = unit_node_open(&made, examples[_i].gpus, examples[_i].sizes,
                                          examples[_i].order, examples[_i].round);

    unit_hold_gpus(node, examples[_i].busy, UNIT_HOUR);
    ck_assert_uint_eq(granted(node, examples[_i].asked), examples[_i].taken);
    unit_node_close(&made);
}
END_TEST

START_TEST(the_text_keeps_empty_positions)
{
    const char *brief = "gpu:a:sizes=1/2;order=-/2/1/0,gpu:b:sizes=2;order=0/1";
    struct gc_layout layout, again;
    struct gc_error err;
    char *text;

    ck_assert_int_eq(gc_layout_parse(&layout, brief, &err), 0);
    ck_assert(gc_layout_follows_gres(&layout, "gpu:a:3,gpu:b:2"));
    text = gc_layout_format(&layout, false);
    ck_assert_str_eq(text, "gpu:a:sizes=1/2;order=-/2/1/0;devices=0/1/2,"
                           "gpu:b:sizes=2;order=0/1;devices=3/4");
    ck_assert_int_eq(gc_layout_parse(&again, text, &err), 0);
    free(text);
    text = gc_layout_format(&again, true);
    ck_assert_str_eq(text, brief);
    free(text);
    gc_layout_clear(&layout);
    gc_layout_clear(&again);
    ck_assert_int_eq(gc_layout_parse(&layout, "gpu:sizes=1;order=0/1;devices=0/-", &err), -1);
}
END_TEST

/* Whether the free GPUs hold a chunk of `count` with no empty position, or are all the GPUs. */
static bool model_has_chunk(const struct gc_domain *domain, uint64_t busy, unsigned count)
{
    const struct gc_tree *tree = domain->tree;

    for (unsigned level = 0; level < tree->levels; level++) {
        for (unsigned first = 0; tree->size[level] == count && first < 8; first += count) {
            unsigned vacant = 0;

            for (unsigned p = first; p < first + count; p++)
                vacant += domain->at[p] != GC_NO_GPU && !(busy >> domain->at[p] & 1);
            if (vacant == count)
                return true;
        }
    }
    return count == tree->gpus && !busy;
}

static void compare_with_model(const struct gc_node *node, uint64_t busy)
{
    const struct gc_domain *domain = &node->layout->domains[0];
    struct gc_index index = {.node_count = 1};
    unsigned filed;

    (void)gc_index_update(&index, 0, node);
    filed = index.bucket_count ? index.buckets[index.bucket_count - 1].size : 0;
    gc_index_clear(&index);
    for (unsigned asked = 1; asked <= 8; asked++) {
        struct gc_set taken = {{granted(node, asked)}}, positions;
        unsigned count = gc_set_count(&taken);
        bool expected = model_has_chunk(domain, busy, asked);

        gc_domain_positions(domain, &taken, &positions);
        if (domain->tree->round_up)
            expected |= asked <= node->gpu_count && (!busy || count);
        if (expected != (count > 0) || (taken.word[0] & busy) || count > filed ||
            (count && (count < asked || !gc_tree_allows(domain->tree, &positions))))
            ck_abort_msg("%s: %u GPUs with %#x busy", gc_layout_format(node->layout, true), asked,
                         (unsigned)busy);
    }
}

START_TEST(every_way_to_empty_eight_positions)
{
    static const char *const sizes[] = {"1,2,4,8", "2,4", "4", "8"};

    for (unsigned present = 1; present < 256; present++) {
        char order[32], *end = order;
        unsigned gpus = 0;
        struct gc_node *node;

        for (unsigned p = 0; p < 8; p++)
            end += present >> p & 1 ? sprintf(end, "%u,", gpus++) : sprintf(end, "-,");
        end[-1] = '\0';
        node = unit_node_open(&made, gpus, sizes[_i / 2], order, _i % 2 ? "up" : NULL);
        for (uint64_t busy = 0; busy < UINT64_C(1) << gpus; busy++) {
            gc_node_release_all(node);
            unit_hold_gpus(node, busy, UNIT_HOUR);
            compare_with_model(node, busy);
        }
        unit_node_close(&made);
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, examples_with_empty_positions, 0, UNIT_COUNT(examples));
    tcase_add_test(tests, the_text_keeps_empty_positions);
    tcase_add_loop_test(tests, every_way_to_empty_eight_positions, 0, 8);
}
