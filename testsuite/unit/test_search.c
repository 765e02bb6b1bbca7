/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The search, with its index and its short cuts, against a look at every node and every moment. */
#include <stdlib.h>
#include <sys/param.h>

#include "common/place/search.h"
#include "nodes.h"

enum {
    NODES = 40
};

static struct unit_node made[NODES];
static uint64_t weights[NODES]; /* 0 for a node that the job may not use */
static const struct gc_network flat;

static bool weigh(unsigned number, uint64_t *weight, void *visits)
{
    (void)visits;
    *weight = weights[number];
    return *weight;
}

/* It leaves some out, as it may. */
static uint64_t alike(unsigned number, void *visits)
{
    uint64_t nodes = 0;

    (void)visits;
    for (unsigned n = 0; n < NODES; n++)
        nodes |= (uint64_t)(n % 7 && weights[n] == weights[number]) << n;
    return nodes;
}

static const struct gc_node *read_node(unsigned number, bool ends, void *visits)
{
    (void)ends;
    ((bool *)visits)[number] = true;
    return &made[number].room.node;
}

static void open_cluster(struct gc_index *index, unsigned most_jobs, uint64_t *seed)
{
    static const char *const sizes[] = {"1,2,4,8", "1,2,4,8", "2,4", NULL};
    unsigned kinds = 1 + unit_random(seed, 4), classes = 1 + unit_random(seed, 3);
    uint32_t job = 0;

    *index = (struct gc_index){.node_count = NODES};
    for (unsigned n = 0; n < NODES; n++) {
        struct gc_node *node =
            unit_node_open(&made[n], 8, sizes[unit_random(seed, kinds)], NULL, NULL);

        unit_hold_random(node, most_jobs, &job, seed);
        weights[n] = unit_random(seed, 8) ? 1 + unit_random(seed, classes) : 0;
        ck_assert_int_eq(gc_index_update(index, n, node), 0);
    }
}

static void close_cluster(struct gc_index *index)
{
    for (unsigned n = 0; n < NODES; n++)
        unit_node_close(&made[n]);
    gc_index_clear(index);
}

/* The node's rank at the first quarter of an hour at which it has an offer, within `quarters`. */
static bool model_rank(const struct gc_query *query, unsigned n, unsigned quarters,
                       struct gc_rank *rank)
{
    for (unsigned quarter = 0; weights[n] && quarter <= quarters; quarter++) {
        struct gc_node_copy copy;
        struct gc_node *node = gc_node_copy(&copy, &made[n].room.node);
        struct gc_query then = *query;

        then.now += quarter * UNIT_HOUR / 4;
        for (unsigned h = 0; h < node->holding_count; h++)
            if (node->holdings[h].end <= then.now)
                gc_node_release(node, &node->holdings[h]);
        *rank = (struct gc_rank){
            .node = n, .optional = true, .start = quarter ? then.now : 0, .weight = weights[n]};
        if (gc_offer_make(&then, node, &rank->merit, NULL) != GC_OFFERED)
            continue;
        if (!quarters)
            gc_rank_count_jobs(rank, node);
        return true;
    }
    return false;
}

static int compare_ranks(const void *a, const void *b)
{
    return gc_rank_compare(a, b);
}

static unsigned model_ranks(const struct gc_query *query, enum gc_when when, unsigned wanted,
                            struct gc_rank *ranks)
{
    unsigned count = 0;

    for (unsigned n = 0; n < NODES; n++)
        count += model_rank(query, n, when == GC_LATER ? 8 : 0, &ranks[count]);
    qsort(ranks, count, sizeof(*ranks), compare_ranks);
    for (unsigned i = 0; count >= wanted && i < count; i++)
        ranks[i].start = MAX(ranks[i].start, ranks[wanted - 1].start);
    qsort(ranks, count, sizeof(*ranks), compare_ranks);
    return count;
}

START_TEST(the_best_nodes_are_those_of_the_model)
{
    enum gc_when when = _i ? GC_LATER : GC_NOW;
    unsigned found = 0;
    uint64_t seed = 2;

    for (unsigned round = 0; round < 1500; round++) {
        struct gc_request request =
            unit_request(1U << unit_random(&seed, 4), 1 + unit_random(&seed, 10));
        struct gc_query query = gc_query_make(&request, (struct gc_split){0}, UNIT_NOW);
        unsigned wanted = unit_random(&seed, 2) ? 1 : 1 + unit_random(&seed, 12), count;
        struct gc_rank expected[NODES + 1];
        bool visits[NODES];
        struct gc_index index;
        struct gc_pool pool = {&index,         .network = &flat,
                               .weigh = weigh, .node = read_node,
                               .arg = visits,  .alike = round % 2 ? alike : NULL};
        struct gc_search search = {&query, &pool, when, .window = {.until = UINT32_MAX}};

        open_cluster(&index, 1 + unit_random(&seed, 16), &seed);
        count = model_ranks(&query, when, wanted, expected);
        gc_search_best(&search, wanted);
        ck_assert_uint_eq(MIN(search.count, wanted), MIN(count, wanted));
        for (unsigned i = 0; i < wanted && count >= wanted; i++, found++) {
            struct gc_rank rank = gc_search_pop(&search);

            ck_assert_msg(!gc_rank_compare_offers(&rank, &expected[i]), "round %u, node %u", round,
                          i);
        }
        gc_search_all(&search, wanted);
        ck_assert_uint_eq(search.count, count);
        gc_search_clear(&search);
        close_cluster(&index);
    }
    ck_assert_uint_gt(found, 3000);
}
END_TEST

/* The node that a request gets, or NODES. */
static unsigned best_node(struct gc_index *index, const struct gc_request *request, bool *visits)
{
    struct gc_query query = gc_query_make(request, (struct gc_split){0}, UNIT_NOW);
    struct gc_pool pool = {index, .network = &flat, .weigh = weigh, .node = read_node,
                           .arg = visits};
    struct gc_search search = {.query = &query, .pool = &pool};
    unsigned best;

    for (unsigned n = 0; n < NODES; n++)
        ck_assert_int_eq(gc_index_update(index, n, &made[n].room.node), 0);
    gc_search_best(&search, 1);
    best = search.count ? gc_search_pop(&search).node : NODES;
    gc_search_clear(&search);
    return best;
}

static void open_idle_nodes(unsigned gpus)
{
    for (unsigned n = 0; n < NODES; n++) {
        unit_node_open(&made[n], gpus, "1,2,4", NULL, NULL);
        weights[n] = 1;
    }
}

START_TEST(a_single_leaves_a_free_four_whole_and_visits_no_idle_node)
{
    struct gc_index index = {.node_count = NODES};
    struct gc_request request = unit_request(1, 1);
    bool visits[NODES] = {0};

    open_idle_nodes(8);
    unit_hold_gpus(&made[0].room.node, 0x0f, UNIT_HOUR);
    unit_hold_gpus(&made[1].room.node, 0x15, UNIT_HOUR);
    ck_assert_uint_eq(best_node(&index, &request, visits), 1);
    for (unsigned n = 2; n < NODES; n++)
        ck_assert(!visits[n]);
    weights[1] = 2;
    ck_assert_uint_eq(best_node(&index, &request, visits), 0);
    close_cluster(&index);
}
END_TEST

START_TEST(of_equal_chunks_a_job_takes_the_one_beside_more_jobs)
{
    struct gc_index index = {.node_count = NODES};
    struct gc_request request = unit_request(2, 1);
    bool visits[NODES] = {0};

    open_idle_nodes(8);
    for (unsigned gpu = 0; gpu < 4; gpu++)
        unit_hold(&made[0].room.node, 1, UNIT_HOUR, GC_HOLDS_GPU, gpu, 1);
    unit_hold_gpus(&made[1].room.node, 0x0f, UNIT_HOUR);
    ck_assert_uint_eq(best_node(&index, &request, visits), 1);
    close_cluster(&index);
}
END_TEST

/* Node 0 has one job and a free single. Node 1 has a job on every GPU but those of its last pair.
 */
START_TEST(a_lone_job_is_left_alone_only_on_a_large_node)
{
    unsigned gpus = _i ? 16 : 8;
    struct gc_index index = {.node_count = NODES};
    struct gc_request request = unit_request(1, 1);
    bool visits[NODES] = {0};

    open_idle_nodes(gpus);
    unit_hold_gpus(&made[0].room.node, 0x01, UNIT_HOUR);
    unit_hold_gpus(&made[1].room.node, (1U << (gpus - 2)) - 1, UNIT_HOUR);
    ck_assert_uint_eq(best_node(&index, &request, visits), gpus == 16 ? 1 : 0);
    close_cluster(&index);
}
END_TEST

/* Node 0 has free GPUs on its first socket alone, and idle cores on its second alone. */
START_TEST(local_cores_open_an_idle_node_unless_it_is_large)
{
    unsigned gpus = _i ? 16 : 8;
    struct gc_index index = {.node_count = NODES};
    struct gc_request request = unit_request(1, 1);
    bool visits[NODES] = {0};

    open_idle_nodes(gpus);
    unit_hold_gpus(&made[0].room.node, (1U << gpus) - 2, UNIT_HOUR);
    unit_hold(&made[0].room.node, 2, UNIT_HOUR, GC_HOLDS_CORES, 0, UNIT_SOCKET_CORES);
    ck_assert_uint_eq(best_node(&index, &request, visits), gpus == 16 ? 0 : 1);
    /* On a busy node they are worth a chunk of any size. */
    unit_hold_gpus(&made[2].room.node, 0x0f, UNIT_HOUR);
    ck_assert_uint_eq(best_node(&index, &request, visits), 2);
    close_cluster(&index);
}
END_TEST

/* Every node of a large cluster is the first made one, which is idle. Node 3 and 6 are not to be
 * had. */
static bool weigh_large(unsigned number, uint64_t *weight, void *visited)
{
    (void)visited;
    *weight = 1;
    return number != 3 && number != 6;
}

static const struct gc_node *read_large(unsigned number, bool ends, void *visited)
{
    (void)ends;
    *(unsigned *)visited = MAX(*(unsigned *)visited, number);
    return &made[0].room.node;
}

START_TEST(several_free_nodes_come_from_the_tightest_run_with_no_look_at_all)
{
    static const unsigned first_for[] = {[2] = 4, [3] = 0, [4] = 7};
    struct gc_index index = {.node_count = 10000};
    struct gc_request request = unit_request(8, 1);
    struct gc_query query = gc_query_make(&request, (struct gc_split){0}, UNIT_NOW);
    unsigned visited = 0, wanted = (unsigned)_i;
    struct gc_pool pool = {&index, .network = &flat, .weigh = weigh_large, .node = read_large,
                           .arg = &visited};
    struct gc_search search = {.query = &query, .pool = &pool};

    unit_node_open(&made[0], 8, "1,2,4", NULL, NULL);
    for (unsigned n = 0; n < index.node_count; n++)
        ck_assert_int_eq(gc_index_update(&index, n, &made[0].room.node), 0);
    gc_search_best(&search, wanted);
    for (unsigned i = 0; i < wanted; i++)
        ck_assert_uint_eq(gc_search_pop(&search).node, first_for[wanted] + i);
    ck_assert_uint_lt(visited, 2 * GC_SEARCH_DEPTH);
    gc_search_clear(&search);
    gc_index_clear(&index);
    unit_node_close(&made[0]);
}
END_TEST

START_TEST(a_window_bounds_the_start)
{
    struct gc_node *node = unit_node_open(&made[0], 8, "1,2,4", NULL, NULL);
    struct gc_request request = unit_request(8, 1);
    struct gc_query query = gc_query_make(&request, (struct gc_split){0}, UNIT_NOW);
    struct gc_window window = {.until = UNIT_NOW + UNIT_HOUR - 1};
    struct gc_merit merit;
    uint32_t start;

    unit_hold_gpus(node, 0x01, UNIT_HOUR);
    ck_assert(!gc_offer_later(&query, node, &window, &start, &merit, NULL));
    window.until++;
    ck_assert(gc_offer_later(&query, node, &window, &start, &merit, NULL));
    ck_assert_uint_eq(start, UNIT_NOW + UNIT_HOUR);
    window = (struct gc_window){.from = UNIT_NOW + UNIT_HOUR + 1, .until = UINT32_MAX};
    ck_assert(gc_offer_later(&query, node, &window, &start, &merit, NULL));
    ck_assert_uint_eq(start, 0);
    unit_node_close(&made[0]);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_best_nodes_are_those_of_the_model, 0, 2);
    tcase_add_test(tests, a_single_leaves_a_free_four_whole_and_visits_no_idle_node);
    tcase_add_test(tests, of_equal_chunks_a_job_takes_the_one_beside_more_jobs);
    tcase_add_loop_test(tests, a_lone_job_is_left_alone_only_on_a_large_node, 0, 2);
    tcase_add_loop_test(tests, local_cores_open_an_idle_node_unless_it_is_large, 0, 2);
    tcase_add_loop_test(tests, several_free_nodes_come_from_the_tightest_run_with_no_look_at_all, 2,
                        5);
    tcase_add_test(tests, a_window_bounds_the_start);
}
