/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The splits of a total, and the advice to a refused user, on six nodes of 8 GPUs and 16 cores. */
#include <stdlib.h>

#include "common/place/advice.h"
#include "nodes.h"

enum {
    NODES = 6
};

static struct unit_node made;

static struct gc_request completed(struct gc_request request, struct gc_want want)
{
    gc_request_add(&request, &want);
    gc_request_complete(&request);
    return request;
}

/* The node counts that a job is offered if every one of them `runs`, as a bit for each. */
static unsigned offered(const struct gc_request *request, struct gc_supply *supplies,
                        unsigned count, bool runs)
{
    struct gc_splits splits = {.request = request, .supplies = supplies, .supply_count = count};
    struct gc_split split;
    unsigned nodes = 0;

    while (gc_splits_next(&splits, &split)) {
        nodes |= 1U << split.nodes;
        gc_splits_settle(&splits, split, runs);
    }
    return nodes;
}

static const struct {
    struct gc_request request;
    struct gc_want want;
    bool runs;
    unsigned nodes;
} totals[] = {
    {{0}, {.total = 4}, true, 1 << 1},
    {{0}, {.total = 12}, true, 1 << 3},
    {{0}, {.total = 6}, true, 0},
    {{0}, {.total = 11}, true, 0},
    {{0}, {.total = 4}, false, 1 << 1 | 1 << 2 | 1 << 4},
    {{0}, {.total = 4, .cpus_per_gpu = 8}, true, 1 << 2},
    {{.tasks = 1}, {.total = 16}, true, 0},
    {{.tasks = 1, .tasks_per_node = 1}, {.total = 16}, true, 1 << 2},
    {{.tasks = 3, .max_nodes = 3, .asked_nodes = 3}, {.total = 6, .per_task = 2}, true, 1 << 3},
    {{.max_nodes = 4, .asked_nodes = 4}, {.total = 8}, true, 1 << 1 | 1 << 2 | 1 << 4},
    {{.tasks = 3, .min_nodes = 2, .max_nodes = 2}, {.total = 6, .per_task = 2}, true, 0},
};

START_TEST(splits_of_a_total)
{
    struct gc_supply supply = {unit_node_open(&made, 8, "1,2,4", NULL, NULL), .count = NODES};
    struct gc_request request = completed(totals[_i].request, totals[_i].want);

    ck_assert_uint_eq(offered(&request, &supply, 1, totals[_i].runs), totals[_i].nodes);
    unit_node_close(&made);
}
END_TEST

START_TEST(smaller_nodes_add_a_wider_split)
{
    static struct unit_node small;
    struct gc_supply supplies[] = {{unit_node_open(&made, 8, "1,2,4", NULL, NULL), .count = 1},
                                   {unit_node_open(&small, 4, "2", NULL, NULL), .count = 2}};
    struct gc_request request = completed((struct gc_request){0}, (struct gc_want){.total = 8});

    ck_assert_uint_eq(offered(&request, supplies, 2, true), 1 << 1 | 1 << 2);
    supplies[0].settled = supplies[1].settled = 0;
    supplies[1].count = 1;
    ck_assert_uint_eq(offered(&request, supplies, 2, true), 1 << 1);
    unit_node_close(&made);
    unit_node_close(&small);
}
END_TEST

/* The fewest nodes over which the rules let a total go, or 0. */
static unsigned model_nodes(const struct gc_request *request, const struct gc_tree *tree)
{
    const struct gc_want *want = &request->wants[0];
    bool needs_more = false;

    for (unsigned nodes = request->min_nodes; nodes <= NODES && nodes <= request->max_nodes;
         nodes++) {
        uint64_t share = want->total / nodes;

        if (want->total % nodes || !gc_tree_grant(tree, share) ||
            (nodes > request->asked_nodes && 2 * share < tree->gpus && !needs_more))
            continue;
        if (share * want->cpus_per_gpu <= 2 * UNIT_SOCKET_CORES)
            return nodes;
        needs_more = true;
    }
    return 0;
}

START_TEST(random_totals_follow_the_rules_and_advice_runs)
{
    static const char *const sizes[] = {"1,2,4", "2,4", "1,8", "4"};
    unsigned advised = 0;
    uint64_t seed = 5;

    for (unsigned round = 0; round < 3000; round++) {
        struct gc_supply supply = {unit_node_open(&made, 8, sizes[unit_random(&seed, 4)], NULL,
                                                  unit_random(&seed, 4) ? NULL : "up"),
                                   .count = NODES};
        const struct gc_tree *tree = made.layout.domains[0].tree;
        const struct gc_stock stock = {&supply, 1, false};
        unsigned least = 1 + unit_random(&seed, 3);
        unsigned most = unit_random(&seed, 2) ? least + unit_random(&seed, 3) : 0;
        struct gc_want want = {.total = 1 + unit_random(&seed, 50),
                               .cpus_per_gpu = unit_random(&seed, 6)};
        struct gc_request request = completed(
            (struct gc_request){.min_nodes = least, .max_nodes = most, .asked_nodes = most}, want);
        struct gc_split split = {0};
        char text[512] = "", *at;
        FILE *out = fmemopen(text, sizeof(text), "w");

        ck_assert_uint_eq(gc_chunks_serve(&stock, &request, &split) ? split.nodes : 0,
                          model_nodes(&request, tree));
        if (gc_chunks_refuse(&stock, &request)) {
            ck_assert_uint_eq(model_nodes(&request, tree), 0);
            gc_advice_print(out, &stock, &request);
        }
        fclose(out);
        for (at = strstr(text, "would run"); at && (at = strpbrk(at, "123456789")); advised++) {
            request.wants[0].total = strtoul(at, &at, 10);
            ck_assert_msg(model_nodes(&request, tree), "%s", text);
        }
        unit_node_close(&made);
    }
    ck_assert_uint_gt(advised, 1000);
}
END_TEST

static const struct {
    const char *round;
    struct gc_request request;
    struct gc_want want;
    const char *advice;
} demands[] = {
    {NULL, {0}, {.per_node = 4}, NULL},
    {NULL,
     {0},
     {.per_node = 1},
     "chunks of 2, 4 or 8, and 1 on a node is not one of them. The nearest count that would run is "
     "2."},
    {NULL, {0}, {.per_node = 6}, "are 4 and 8."},
    {NULL, {0}, {.per_node = 6, .cpus_per_gpu = 3}, "is 4."},
    {NULL, {0}, {.per_node = UINT64_MAX}, "is 8."},
    {"up", {0}, {.per_node = 5}, NULL},
    {NULL, {0}, {.total = 12}, NULL},
    {NULL, {0}, {.total = 10}, "are 8 and 12."},
    {NULL,
     {.tasks = 1},
     {.total = 11},
     "11 on one node is not one of them. The nearest count that would run is 8."},
    {NULL, {.min_nodes = 5, .max_nodes = 5}, {.total = 10}, NULL},
    {NULL, {.max_nodes = 2, .asked_nodes = 2}, {.total = 12}, "are 8 and 16."},
    {NULL, {0}, {.total = UINT64_MAX}, "is 48."},
    {NULL, {.tasks = 4}, {.total = 12, .per_task = 3}, "neither one chunk nor an even split"},
    {NULL, {.sockets_per_node = 2}, {.per_socket = 2}, "none has 2 on each of 2 sockets."},
};

START_TEST(advice_names_the_nearest_counts)
{
    struct gc_supply supply = {unit_node_open(&made, 8, "2,4", NULL, demands[_i].round),
                               .count = NODES};
    struct gc_request request = completed(demands[_i].request, demands[_i].want);
    const struct gc_stock stock = {&supply, 1, false};
    char text[512] = "";
    FILE *out = fmemopen(text, sizeof(text), "w");

    ck_assert(gc_chunks_refuse(&stock, &request) == !!demands[_i].advice);
    gc_advice_print(out, &stock, &request);
    fclose(out);
    if (demands[_i].advice)
        unit_assert_contains(text, demands[_i].advice);
    unit_node_close(&made);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, splits_of_a_total, 0, UNIT_COUNT(totals));
    tcase_add_test(tests, smaller_nodes_add_a_wider_split);
    tcase_add_test(tests, random_totals_follow_the_rules_and_advice_runs);
    tcase_add_loop_test(tests, advice_names_the_nearest_counts, 0, UNIT_COUNT(demands));
}
