/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A node's offer, by examples and against a naive model of the rules. */
#include <stdlib.h>
#include <sys/param.h>

#include "nodes.h"

static struct unit_node made;

/* The first 64 of the GPUs granted, or 0. */
static uint64_t granted(const struct gc_request *request, const struct gc_node *node)
{
    struct gc_query query = gc_query_make(request, (struct gc_split){0}, UNIT_NOW);
    struct gc_merit merit;
    struct gc_offer offer;

    return gc_offer_make(&query, node, &merit, &offer) == GC_OFFERED ? offer.granted.word[0] : 0;
}

static const struct {
    const char *sizes, *round;
    uint64_t busy, asked, taken;
} examples[] = {
    {"1,2,4,8", NULL, 0x30, 1, 0x40}, {"1,2,4,8", NULL, 0x01, 2, 0x0c},
    {"1,2,4,8", NULL, 0x0d, 1, 0x02}, {"1,2,4,8", NULL, 0x00, 3, 0},
    {"2", NULL, 0x00, 1, 0},          {"2", NULL, 0x00, 8, 0xff},
    {"1,2,4,8", "up", 0x00, 3, 0x07}, {"1,2,4,8", "up", 0x01, 3, 0x70},
    {"1,2,4,8", "up", 0x12, 3, 0x0d}, {"1,2,4,8", "up", 0x33, 3, 0},
    {"2,4,8", "up", 0x00, 1, 0x03},   {"2,4,8", "up", 0x00, 5, 0x3f},
    {"2,4,8", "up", 0x00, 9, 0},      {"2,4,8", "up", 0x00, UINT64_MAX, 0},
};

START_TEST(examples_on_eight_gpus)
{
    struct gc_node *node = unit_node_open(&made, 8, examples[_i].sizes, NULL, examples[_i].round);
    struct gc_request request = unit_request(examples[_i].asked, 1);

    unit_hold_gpus(node, examples[_i].busy, UNIT_HOUR);
    ck_assert_uint_eq(granted(&request, node), examples[_i].taken);
    unit_node_close(&made);
}
END_TEST

START_TEST(local_cores_come_before_a_tight_fit)
{
    struct gc_node *node = unit_node_open(&made, 8, "1,2,4", NULL, NULL);
    struct gc_request request = unit_request(1, 4);

    unit_hold_gpus(node, 0x01, UNIT_HOUR);
    unit_hold(node, 1, UNIT_HOUR, GC_HOLDS_CORES, 0, 4);
    ck_assert_uint_eq(granted(&request, node), 0x02);
    unit_hold(node, 1, UNIT_HOUR, GC_HOLDS_CORES, 0, 1);
    ck_assert_uint_eq(granted(&request, node), 0x10);

    /* With local cores nowhere the fit decides again, and a bound job waits. */
    unit_hold(node, 9, UNIT_HOUR, GC_HOLDS_CORES, 1, 5);
    ck_assert_uint_eq(granted(&request, node), 0x02);
    request.binds = true;
    ck_assert_uint_eq(granted(&request, node), 0);
    unit_node_close(&made);
}
END_TEST

START_TEST(a_long_job_goes_beside_a_long_job)
{
    struct gc_node *node = unit_node_open(&made, 8, "1,2,4", NULL, NULL);
    struct gc_request request = unit_request(1, 1);

    unit_hold_gpus(node, 0x01, UNIT_HOUR / 4);
    unit_hold_gpus(node, 0x40, UNIT_HOUR);
    ck_assert_uint_eq(granted(&request, node), 0x80);
    request.seconds = UNIT_HOUR / 4;
    ck_assert_uint_eq(granted(&request, node), 0x02);
    unit_node_close(&made);
}
END_TEST

START_TEST(a_count_for_each_socket_must_suit_the_chunk)
{
    struct gc_request request = {.sockets_per_node = 1};

    gc_request_add(&request, &(struct gc_want){.per_socket = 2});
    gc_request_complete(&request);
    /* Only the last pair lies on one socket. */
    ck_assert_uint_eq(granted(&request, unit_node_open(&made, 8, "2", "0,4,1,5,6,7,2,3", NULL)),
                      0xc0);
    request.wants[0] = (struct gc_want){.per_socket = 2};
    request.sockets_per_node = 2;
    gc_request_complete(&request);
    ck_assert_uint_eq(granted(&request, &made.room.node), 0);
    unit_node_close(&made);
    ck_assert_uint_eq(granted(&request, unit_node_open(&made, 8, "4", "0,4,1,5,6,7,2,3", NULL)),
                      0x33);
    unit_node_close(&made);
}
END_TEST

START_TEST(a_job_for_all_memory_needs_a_node_with_none_in_use)
{
    struct gc_node *node = unit_node_open(&made, 8, "1,2,4", NULL, NULL);
    struct gc_request request = unit_request(1, 1);

    request.all_memory = true;
    unit_hold_gpus(node, 0x01, UNIT_HOUR);
    ck_assert_uint_eq(granted(&request, node), 0x02);
    unit_hold(node, 1, UNIT_HOUR, GC_HOLDS_MEMORY, 0, 1);
    ck_assert_uint_eq(granted(&request, node), 0);
    unit_node_close(&made);
}
END_TEST

START_TEST(a_failed_choice_leaves_no_offer)
{
    struct gc_node *node = unit_node_open(&made, 8, "1,2,4", NULL, NULL);
    struct gc_request request = unit_request(2, 17);
    struct gc_query query = gc_query_make(&request, (struct gc_split){0}, UNIT_NOW);
    struct gc_offer offer = {.sockets = 99};
    struct gc_merit merit = {.idle_cpus = 99};

    ck_assert_int_eq(gc_offer_make(&query, node, &merit, &offer), GC_NO_CPUS);
    unit_hold_gpus(node, 0x55, UNIT_HOUR);
    ck_assert_int_eq(gc_offer_make(&query, node, &merit, &offer), GC_NO_CHUNK);
    ck_assert(offer.sockets == 99 && merit.idle_cpus == 99);
    unit_node_close(&made);
}
END_TEST

/* When the chunk of this size around the position is whole: 0 now, and UINT32_MAX never. */
static uint32_t whole_at(const struct gc_node *node, unsigned position, unsigned size)
{
    uint32_t latest = 0;

    for (unsigned p = position / size * size, left = size; left; p++, left--) {
        const struct gc_gpu *gpu = &node->gpus[node->layout->domains[0].at[p]];

        latest = MAX(latest, gpu->withheld ? UINT32_MAX : gpu->holders ? gpu->end : 0);
    }
    return latest;
}

static struct gc_fit model_fit(const struct gc_node *node, const struct gc_request *request,
                               unsigned first, unsigned size)
{
    const struct gc_domain *domain = &node->layout->domains[0];
    struct gc_chunk_need need = {.start = UNIT_NOW, .end = UNIT_NOW + request->seconds};
    struct gc_fit fit = {0};
    unsigned idle = 0;

    for (unsigned s = 0; s < 2; s++) {
        bool is_on = false;

        for (unsigned p = first; p < first + size; p++)
            is_on |= node->gpus[domain->at[p]].sockets >> s & 1;
        idle += is_on ? node->sockets[s].idle : 0;
    }
    fit.remote = idle < request->cpus_per_task;
    for (unsigned level = 0; level < domain->tree->levels; level++) {
        unsigned around = domain->tree->size[level];

        if (around >= size && !whole_at(node, first, around))
            fit.broken = (uint16_t)around;
        if (around > size)
            fit.delay += gc_chunk_delay(&need, around, whole_at(node, first, around));
    }
    return fit;
}

static void compare_with_model(const struct gc_node *node, const struct gc_request *request)
{
    const struct gc_domain *domain = &node->layout->domains[0];
    struct gc_query query = gc_query_make(request, (struct gc_split){0}, UNIT_NOW);
    unsigned size = (unsigned)request->wants[0].per_node;
    struct gc_set expected = {0};
    struct gc_fit best = {0};
    struct gc_merit merit;
    struct gc_offer offer;
    bool offered;

    for (unsigned first = 0; first < node->gpu_count; first += size) {
        struct gc_fit fit = model_fit(node, request, first, size);

        if (!fit.broken || (fit.remote && request->binds) ||
            (best.broken && gc_fit_compare(&fit, &best) >= 0))
            continue;
        best = fit;
        expected = (struct gc_set){0};
        for (unsigned p = first; p < first + size; p++)
            gc_set_add(&expected, domain->at[p]);
    }
    offered = gc_offer_make(&query, node, &merit, &offer) == GC_OFFERED;
    /* Without asserting each time, which is slow. */
    if (offered != (best.broken && gc_node_idle_cores(node, 0) >= request->cpus_per_task) ||
        (offered && (memcmp(&offer.granted, &expected, sizeof(expected)) != 0 ||
                     gc_fit_compare(&merit.fit, &best))))
        ck_abort_msg("%u of %u GPUs: the offer differs from the model's", size, node->gpu_count);
}

/* Tries each list of sizes that starts with `sizes` and goes on from `last`. Returns how many. */
static unsigned compare_all(char *sizes, unsigned last, unsigned gpus)
{
    size_t length = strlen(sizes);
    unsigned layouts = last > 0;

    for (uint64_t busy = 0; last && busy < UINT64_C(1) << gpus; busy++) {
        struct gc_node *node =
            busy ? &made.room.node : unit_node_open(&made, gpus, sizes, NULL, NULL);
        const struct gc_tree *tree = node->layout->domains[0].tree;

        gc_node_release_all(node);
        unit_hold_gpus(node, busy, UNIT_HOUR / 2);
        for (unsigned level = 0; level < tree->levels; level++) {
            struct gc_request request = unit_request(tree->size[level], 1);

            compare_with_model(node, &request);
        }
    }
    if (last)
        unit_node_close(&made);
    for (unsigned next = last + 1; next <= gpus; next++) {
        if (gpus % next || (last && next % last))
            continue;
        sprintf(sizes + length, last ? ",%u" : "%u", next);
        layouts += compare_all(sizes, next, gpus);
    }
    return layouts;
}

START_TEST(every_layout_and_busy_set_up_to_12)
{
    char sizes[64] = "";

    ck_assert_uint_gt(compare_all(sizes, 0, (unsigned)_i), 0);
}
END_TEST

/* Returns the count of GPUs. */
static unsigned random_layout(uint64_t *seed, char *sizes, char *order)
{
    unsigned size = 1 + unit_random(seed, 3), devices[GC_MAX_DEVICES];

    sizes += sprintf(sizes, "%u", size);
    for (unsigned factor;
         unit_random(seed, 5) && size * (factor = 2 + unit_random(seed, 3)) <= GC_MAX_DEVICES;)
        sizes += sprintf(sizes, ",%u", size *= factor);
    for (unsigned i = 0; i < size; i++) {
        unsigned other = unit_random(seed, i + 1);

        devices[i] = i;
        devices[i] = devices[other];
        devices[other] = i;
    }
    for (unsigned i = 0; i < size; i++)
        order += sprintf(order, i ? ",%u" : "%u", devices[i]);
    return size;
}

START_TEST(random_nodes_of_up_to_1024_gpus)
{
    static char order[8 * GC_MAX_DEVICES];
    uint64_t seed = 1;

    for (unsigned round = 0; round < 3000; round++) {
        char sizes[128];
        unsigned gpus = random_layout(&seed, sizes, order);
        struct gc_node *node = unit_node_open(&made, gpus, sizes, order, NULL);
        const struct gc_tree *tree = node->layout->domains[0].tree;
        uint32_t job = 0;

        unit_hold_random(node, MIN(gpus / 3 + 1, 30), &job, &seed);
        node->gpus[unit_random(&seed, gpus)].withheld = !unit_random(&seed, 4);
        gc_node_count_gpus(node);
        for (unsigned level = 0; level < tree->levels; level++) {
            struct gc_request request = unit_request(tree->size[level], 1 + unit_random(&seed, 9));

            request.binds =
                node->sockets[0].idle && node->sockets[1].idle && !unit_random(&seed, 3);
            compare_with_model(node, &request);
        }
        unit_node_close(&made);
    }
}
END_TEST

START_TEST(rounded_counts_run_whenever_one_chunk_has_room)
{
    struct gc_node *node = unit_node_open(&made, 12, "2,6", NULL, "up");
    const struct gc_tree *tree = node->layout->domains[0].tree;

    for (uint64_t busy = 0; busy < 1 << 12; busy++) {
        gc_node_release_all(node);
        unit_hold_gpus(node, busy, UNIT_HOUR);
        for (unsigned asked = 1; asked <= 12; asked++) {
            struct gc_request request = unit_request(asked, 1);
            struct gc_set taken = {{granted(&request, node)}};
            unsigned count = (asked + 1) / 2 * 2, span = gc_tree_span(tree, count);
            bool has_room = false;

            for (unsigned first = 0, room = 0; first < 12; first += 2) {
                room = (first % span ? room : 0) + (busy >> first & 3 ? 0 : 2);
                has_room |= room >= count;
            }
            if (gc_set_count(&taken) != (has_room ? count : 0) || (taken.word[0] & busy) ||
                (has_room && !gc_tree_allows(tree, &taken)))
                ck_abort_msg("%u GPUs with %#x busy", asked, (unsigned)busy);
        }
    }
    unit_node_close(&made);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, examples_on_eight_gpus, 0, UNIT_COUNT(examples));
    tcase_add_test(tests, local_cores_come_before_a_tight_fit);
    tcase_add_test(tests, a_long_job_goes_beside_a_long_job);
    tcase_add_test(tests, a_count_for_each_socket_must_suit_the_chunk);
    tcase_add_test(tests, a_job_for_all_memory_needs_a_node_with_none_in_use);
    tcase_add_test(tests, a_failed_choice_leaves_no_offer);
    tcase_add_loop_test(tests, every_layout_and_busy_set_up_to_12, 1, 13);
    tcase_add_test(tests, random_nodes_of_up_to_1024_gpus);
    tcase_add_test(tests, rounded_counts_run_whenever_one_chunk_has_room);
}
