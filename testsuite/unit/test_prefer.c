/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Domains that only prefer chunks. */
#include "nodes.h"

static struct unit_node made;

static struct gc_node *open_preferring(unsigned gpus, const char *layout)
{
    struct gc_node *node = unit_node_open(&made, gpus, NULL, NULL, NULL);
    struct gc_error err;

    ck_assert_int_eq(gc_layout_parse(&made.layout, layout, &err), 0);
    node->layout = &made.layout;
    gc_node_count_gpus(node);
    return node;
}

static struct gc_offer offer_of(const struct gc_node *node, unsigned asked, bool is_plain,
                                struct gc_merit *merit)
{
    struct gc_request request = unit_request(asked, 1);
    struct gc_query query =
        gc_query_make(&request, (struct gc_split){.is_plain = is_plain}, UNIT_NOW);
    struct gc_offer offer;

    return gc_offer_make(&query, node, merit, &offer) == GC_OFFERED ? offer : (struct gc_offer){0};
}

#define EIGHT "gpu:sizes=2/4/8;order=0/1/2/3/4/5/6/7;mode=prefer"

static const struct {
    unsigned asked, spread;
    uint64_t busy, taken;
} examples[] = {
    {1, 0, 0x10, 0x20}, {2, 0, 0x15, 0xc0}, {3, 0, 0x00, 0x07}, {3, 0, 0x20, 0xd0},
    {2, 1, 0x5d, 0xa0}, {2, 2, 0x7d, 0x82}, {4, 1, 0x11, 0x2e}, {5, 0, 0x11, 0x6e},
};

START_TEST(examples_on_eight_gpus)
{
    struct gc_node *node = open_preferring(8, EIGHT);
    struct gc_merit merit;

    unit_hold_gpus(node, examples[_i].busy, UNIT_HOUR);
    ck_assert_uint_eq(offer_of(node, examples[_i].asked, false, &merit).granted.word[0],
                      examples[_i].taken);
    ck_assert_uint_eq(merit.fit.spread, examples[_i].spread);
    unit_node_close(&made);
}
END_TEST

START_TEST(any_count_of_free_gpus_is_offered_and_no_withheld_one)
{
    struct gc_node *node = open_preferring(7, "gpu:sizes=2/4;order=0/1/2/-/3/4/5/6;mode=prefer");
    const struct gc_domain *domain = &node->layout->domains[0];

    node->gpus[5].withheld = true;
    for (uint64_t busy = 0; busy < 1 << 7; busy++) {
        uint64_t vacant = ~busy & 0x5f;

        gc_node_release_all(node);
        unit_hold_gpus(node, busy, UNIT_HOUR);
        for (unsigned asked = 1; asked <= 8; asked++) {
            bool fits = asked <= (unsigned)__builtin_popcountll(vacant);
            struct gc_merit merit, plain;
            struct gc_set taken = offer_of(node, asked, false, &merit).granted, positions;

            gc_domain_positions(domain, &taken, &positions);
            if (gc_set_count(&taken) != (fits ? asked : 0) || (taken.word[0] & ~vacant) ||
                (fits && gc_tree_allows(domain->tree, &positions) != !merit.fit.spread) ||
                offer_of(node, asked, true, &plain).shown.word[0] != (fits ? 0x5f : 0))
                ck_abort_msg("%u GPUs with %#x busy", asked, (unsigned)busy);
        }
    }
    unit_node_close(&made);
}
END_TEST

START_TEST(scattered_gpus_are_moved_together_and_aligned_ones_stay)
{
    struct gc_node *node = open_preferring(8, EIGHT);
    struct gc_set gpus = {{0x06}};

    unit_hold_gpus(node, 0x01, UNIT_HOUR);
    gc_choose_closer(node, &gpus);
    ck_assert_uint_eq(gpus.word[0], 0x0c);
    gpus.word[0] = 0xc0;
    gc_choose_closer(node, &gpus);
    ck_assert_uint_eq(gpus.word[0], 0xc0);
    unit_node_close(&made);
}
END_TEST

START_TEST(a_count_for_each_socket_is_taken_from_one_socket)
{
    struct gc_node *node = open_preferring(8, "gpu:sizes=4;order=0/4/1/5/2/6/3/7;mode=prefer");
    struct gc_chunk_need need = {.gpus = 4, .per_socket = 4, .sockets = 1};
    struct gc_choice choice;

    unit_hold_gpus(node, 0x02, UNIT_HOUR);
    ck_assert(gc_choose_chunk(node, node->layout->domains, &need, &choice));
    ck_assert_mem_eq(choice.gpus, ((uint16_t[]){4, 5, 6, 7}), 4 * sizeof(uint16_t));
    unit_node_close(&made);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_count_for_each_socket_is_taken_from_one_socket);
    tcase_add_loop_test(tests, examples_on_eight_gpus, 0, UNIT_COUNT(examples));
    tcase_add_test(tests, any_count_of_free_gpus_is_offered_and_no_withheld_one);
    tcase_add_test(tests, scattered_gpus_are_moved_together_and_aligned_ones_stay);
}
