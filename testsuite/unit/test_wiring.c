/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <stdio.h>
#include <stdlib.h>

#include "common/wiring/search.h"
#include "common/wiring/suggest.h"
#include "unit.h"

enum {
    MOST = 64,
    MOST_EXHAUSTIVE = 9,
};

static struct gc_wiring *wiring;

static void start(unsigned count)
{
    free(wiring);
    wiring = calloc(1, sizeof(*wiring) + count * count * sizeof(struct gc_pair));
    wiring->count = count;
}

static void join(unsigned a, unsigned b, unsigned links, unsigned nearness)
{
    wiring->pair[a * wiring->count + b] = wiring->pair[b * wiring->count + a] =
        (struct gc_pair){links, nearness};
}

static void shuffle(uint16_t *numbers, unsigned count, uint64_t *seed)
{
    for (unsigned i = 0; i < count; i++) {
        unsigned other = unit_random(seed, i + 1);

        numbers[i] = numbers[other];
        numbers[other] = (uint16_t)i;
    }
}

/* The score as wiring.h defines it, by other means: the widest paths between all pairs. */
static void add_chunk(struct gc_score *score, const uint16_t *chunk, const struct gc_levels *levels,
                      unsigned level)
{
    unsigned size = levels->size[level], narrowest = GC_MAX_LINKS;
    unsigned path[MOST_EXHAUSTIVE][MOST_EXHAUSTIVE];

    for (unsigned a = 0; a < size; a++)
        for (unsigned b = 0; b < size; b++)
            path[a][b] = gc_wiring_pair(wiring, chunk[a], chunk[b]).links;
    for (unsigned via = 0; via < size; via++) {
        for (unsigned a = 0; a < size; a++) {
            for (unsigned b = 0; b < size; b++) {
                unsigned width = path[a][via] < path[via][b] ? path[a][via] : path[via][b];

                path[a][b] = width > path[a][b] ? width : path[a][b];
            }
        }
    }
    for (unsigned a = 0; a < size; a++) {
        bool first_of_piece = true;

        for (unsigned b = 0; b < a; b++) {
            struct gc_pair pair = gc_wiring_pair(wiring, chunk[a], chunk[b]);

            first_of_piece = first_of_piece && !path[a][b];
            narrowest = path[a][b] < narrowest ? path[a][b] : narrowest;
            score->term[2 + 2 * level] += pair.links;
            score->term[1 + 2 * levels->count + level] += gc_closeness(pair.nearness);
        }
        score->term[0] -= first_of_piece;
    }
    score->term[1 + 2 * level] += narrowest;
}

static struct gc_score score_of(const struct gc_levels *levels, const uint16_t *order)
{
    struct gc_score score = {0};

    for (unsigned level = 0; level < levels->count; level++)
        for (unsigned first = 0; first < wiring->count; first += levels->size[level])
            add_chunk(&score, order + first, levels, level);
    return score;
}

static bool beats(struct gc_score a, struct gc_score b)
{
    return gc_score_beats(a.term, b.term, UNIT_COUNT(a.term));
}

/* Tries every order, but for those that only rearrange one of the smallest chunks. */
static void try_all(const struct gc_levels *levels, uint16_t *order, unsigned filled, unsigned used,
                    struct gc_score *best)
{
    if (filled == wiring->count && beats(score_of(levels, order), *best))
        *best = score_of(levels, order);
    for (unsigned next = filled % levels->size[0] ? order[filled - 1] : 0; next < wiring->count;
         next++) {
        if (used >> next & 1)
            continue;
        order[filled] = (uint16_t)next;
        try_all(levels, order, filled + 1, used | 1U << next, best);
    }
}

static void assert_permutation(const struct gc_numbers *order)
{
    struct gc_set seen = {0};

    ck_assert_uint_eq(order->count, wiring->count);
    for (unsigned i = 0; i < order->count; i++) {
        ck_assert(order->value[i] < order->count && !gc_set_has(&seen, order->value[i]));
        gc_set_add(&seen, order->value[i]);
    }
}

static void assert_best(const struct gc_levels *levels, const struct gc_numbers *order)
{
    static const uint16_t plain[MOST_EXHAUSTIVE] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    struct gc_score best = score_of(levels, plain);
    uint16_t scratch[MOST_EXHAUSTIVE] = {0};

    assert_permutation(order);
    if (levels->count)
        try_all(levels, scratch, 0, 0, &best);
    ck_assert(!beats(best, score_of(levels, order->value)));
    if (!beats(best, score_of(levels, plain)))
        ck_assert_mem_eq(order->value, plain, order->count * sizeof(*plain));
}

static void assert_serves_2_and_4(const struct gc_suggestion *suggestion)
{
    struct gc_settings settings = {suggestion->sizes, suggestion->order,
                                   .round_up = suggestion->round_up};
    struct gc_set devices = {0};
    struct gc_error err;
    struct gc_tree *tree;

    for (unsigned i = 0; i < settings.order.count; i++)
        if (settings.order.value[i] < wiring->count)
            gc_set_add(&devices, settings.order.value[i]);
    ck_assert_uint_eq(gc_set_count(&devices), wiring->count);
    ck_assert_int_eq(gc_settings_fit(&settings, wiring->count, &err), 0);
    tree = gc_tree_create(&settings, wiring->count);
    for (unsigned count = 1; count <= 4 && count <= wiring->count; count *= 2)
        ck_assert_uint_eq(gc_tree_grant(tree, count), count);
    free(tree);
}

START_TEST(no_order_of_a_random_wiring_is_better)
{
    static const struct {
        unsigned count;
        struct gc_levels levels;
    } shapes[] = {{4, {1, {2}}},    {6, {1, {2}}}, {6, {1, {3}}}, {8, {2, {2, 4}}},
                  {8, {2, {2, 4}}}, {8, {1, {4}}}, {8, {1, {2}}}, {9, {1, {3}}}};
    const struct gc_levels *given = &shapes[_i % UNIT_COUNT(shapes)].levels;
    uint64_t seed = (uint64_t)_i * 977 + 1;
    unsigned density = unit_random(&seed, 6), widest = 1 + unit_random(&seed, 4);
    struct gc_suggestion suggestion;
    struct gc_levels chosen;
    struct gc_numbers order;
    struct gc_error err;

    start(shapes[_i % UNIT_COUNT(shapes)].count);
    for (unsigned a = 0; a < wiring->count; a++) {
        for (unsigned b = 0; b < a; b++) {
            unsigned links = unit_random(&seed, 5) < density ? 1 + unit_random(&seed, widest) : 0;

            join(a, b, links, unit_random(&seed, GC_NEAR_PACKAGE));
        }
    }
    ck_assert_int_eq(gc_search_order(wiring, given, GC_SEARCH_EFFORT, &order), 0);
    assert_best(given, &order);
    ck_assert_int_eq(gc_suggest(&suggestion, wiring, &err), 0);
    assert_serves_2_and_4(&suggestion);
    chosen = gc_levels_of(suggestion.sizes.value, suggestion.sizes.count, wiring->count);
    if (suggestion.order.count == wiring->count)
        assert_best(&chosen, &suggestion.order);
}
END_TEST

static void assert_sizes(const struct gc_suggestion *suggestion, const char *expected)
{
    char text[64] = "";
    FILE *out = fmemopen(text, sizeof(text), "w");

    gc_numbers_print(out, suggestion->sizes.value, suggestion->sizes.count, ',');
    fputs(suggestion->round_up ? " up" : "", out);
    fclose(out);
    ck_assert_str_eq(text, expected);
    assert_serves_2_and_4(suggestion);
}

/* Runs of devices are groups, written as their sizes. Inner groups have wider links, or are nearer.
 */
static const struct {
    const char *inner, *outer;
    bool linked;
    const char *sizes;
} planted[] = {
    {"1", "1", true, "1"},
    {"33", "6", true, "1,3,6 up"},
    {"222", "222", true, "1,2,4,8"},
    {"422", "422", true, "1,2,4,8"},
    {"2111111", "2111111", true, "1,2,4,8"},
    {"62", "62", true, "1,2,4,8,16"},
    {"332", "332", true, "1,2,4,8,16 up"},
    {"43", "7", true, "1,2,4,8"},
    {"21", "21", true, "1,2,4"},
    {"2112", "33", false, "1,2,4,8 up"},
    {"42", "42", false, "1,2,4,8"},
    {"1111111", "7", true, "1,2,4,8"},
    {"2122", "34", false, "1,2,4,8"},
    {"88888887", "88888887", true, "1,2,4,8,16,32,64"},
    {"55", "55", false, "1,5,10 up"},
    {"3333", "66", false, "1,3,6,12 up"},
    {"222222", "444", true, "1,2,4,12"},
    {"222222222", "666", true, "1,2,6,18 up"},
    {"333333333", "999", true, "1,3,9,27 up"},
    {"84422444", "84422444", true, "1,2,4,8,16,32"},
    {"666666", "666666", false, "1,2,6,12,36 up"},
    {"4444444444444444", "88888888", true, "1,2,4,8,16,32,64"},
};

static unsigned label(const char *sizes, unsigned labels[MOST])
{
    unsigned count = 0;

    for (unsigned group = 0; sizes[group]; group++)
        for (int i = 0; i < sizes[group] - '0'; i++)
            labels[count++] = group;
    return count;
}

/* Each chunk lies in one group or holds whole groups. */
static void assert_uncut(const struct gc_suggestion *suggestion, const char *groups,
                         const unsigned *labels, const uint16_t *place)
{
    for (unsigned level = 0; level < suggestion->sizes.count; level++) {
        unsigned size = suggestion->sizes.value[level];

        for (unsigned first = 0; first < suggestion->order.count; first += size) {
            unsigned held[MOST] = {0}, gpus = 0;

            for (unsigned i = first; i < first + size; i++) {
                if (suggestion->order.value[i] == GC_NO_GPU)
                    continue;
                held[labels[place[suggestion->order.value[i]]]]++;
                gpus++;
            }
            for (unsigned group = 0; groups[group]; group++)
                ck_assert(!held[group] || held[group] == gpus ||
                          (int)held[group] == groups[group] - '0');
        }
    }
}

START_TEST(shuffled_groups_are_found_again)
{
    int machine = _i % UNIT_COUNT(planted);
    unsigned inner[MOST] = {0}, outer[MOST] = {0};
    struct gc_suggestion suggestion;
    uint64_t seed = (uint64_t)_i;
    uint16_t place[MOST] = {0};
    struct gc_error err;

    label(planted[machine].inner, inner);
    start(label(planted[machine].outer, outer));
    shuffle(place, wiring->count, &seed);
    for (unsigned a = 0; a < wiring->count; a++) {
        for (unsigned b = 0; b < a; b++) {
            unsigned shared =
                (inner[place[a]] == inner[place[b]]) + (outer[place[a]] == outer[place[b]]);

            join(a, b, planted[machine].linked ? shared : 0, planted[machine].linked ? 0 : shared);
        }
    }
    ck_assert_int_eq(gc_suggest(&suggestion, wiring, &err), 0);
    assert_sizes(&suggestion, planted[machine].sizes);
    assert_uncut(&suggestion, planted[machine].inner, inner, place);
    assert_uncut(&suggestion, planted[machine].outer, outer, place);
}
END_TEST

static unsigned ring(unsigned a, unsigned b)
{
    return (a + 1) % MOST == b || (b + 1) % MOST == a;
}

static unsigned hypercube(unsigned a, unsigned b)
{
    return __builtin_popcount(a ^ b) == 1;
}

/* Packages of four links; two links make fours and one link eights, each by a single pair. */
static unsigned sparse_tree(unsigned a, unsigned b)
{
    return (a ^ b) == 1 ? 4 : (a ^ b) == 2 && a % 2 ? 2 : (a ^ b) == 4 && a % 4 == 0;
}

START_TEST(a_large_shuffled_wiring_scores_as_well_as_its_natural_order)
{
    static unsigned (*const wirings[])(unsigned, unsigned) = {ring, hypercube, sparse_tree};
    const struct gc_levels levels = {5, {2, 4, 8, 16, 32}};
    uint16_t natural[MOST] = {0};
    struct gc_suggestion suggestion;
    uint64_t seed = (uint64_t)_i;
    struct gc_error err;

    start(MOST);
    shuffle(natural, MOST, &seed);
    for (unsigned a = 0; a < MOST; a++)
        for (unsigned b = 0; b < a; b++)
            join(natural[a], natural[b], wirings[_i % 3](a, b), 0);
    ck_assert_int_eq(gc_suggest(&suggestion, wiring, &err), 0);
    assert_sizes(&suggestion, "1,2,4,8,16,32,64");
    ck_assert(!beats(gc_score_order(wiring, &levels, natural),
                     gc_score_order(wiring, &levels, suggestion.order.value)));
}
END_TEST

START_TEST(no_unlinked_pair_is_a_chunk)
{
    const uint16_t order[] = {0, 1, 2, GC_NO_GPU, 3, GC_NO_GPU, GC_NO_GPU, GC_NO_GPU};
    struct gc_suggestion suggestion;
    struct gc_error err;

    start(4);
    for (unsigned spoke = 1; spoke < 4; spoke++)
        join(0, spoke, 1, 0);
    ck_assert_int_eq(gc_suggest(&suggestion, wiring, &err), 0);
    assert_sizes(&suggestion, "1,2,4,8");
    ck_assert(!memcmp(suggestion.order.value, order, sizeof(order)));
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, no_order_of_a_random_wiring_is_better, 0, 400);
    tcase_add_loop_test(tests, shuffled_groups_are_found_again, 0, 3 * UNIT_COUNT(planted));
    tcase_add_loop_test(tests, a_large_shuffled_wiring_scores_as_well_as_its_natural_order, 0, 6);
    tcase_add_test(tests, no_unlinked_pair_is_a_chunk);
}
