/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <stdlib.h>

#include "common/replay/replay.h"
#include "nodes.h"

enum {
    MAX_NODES = 4,
    RANDOM_JOBS = 300,
};

static struct unit_node made;
static struct gc_replay_kind kind;
static struct gc_replay_node nodes[MAX_NODES];
static struct gc_replay_target targets[2];
static struct gc_replay_result result;
static uint64_t effort;

static void make_nodes(const char *sizes, const char *round)
{
    kind.node = unit_node_open(&made, 8, sizes, NULL, round);
}

static void clean_up(void)
{
    unit_node_close(&made);
    free(result.jobs);
    result.jobs = NULL;
}

static const struct gc_replayed *run(bool plain, unsigned node_count,
                                     const struct gc_replay_job *jobs, unsigned count)
{
    const struct gc_history history = {&kind, nodes, targets, jobs, 1, node_count, 2, count};
    const struct gc_replay_options options = {plain, GC_BACKFILL_EVERY, GC_BACKFILL_DEPTH, effort};

    free(result.jobs);
    ck_assert_int_eq(gc_replay(&history, &options, &result), 0);
    return result.jobs;
}

#define RUN(plain, node_count, jobs) run(plain, node_count, jobs, UNIT_COUNT(jobs))

START_TEST(chunks_make_a_job_wait_where_plain_slurm_scatters_it)
{
    /* Each socket is left with one free GPU. */
    const struct gc_replay_job jobs[] = {
        {0, 900, 900, .gpus = 2, .cpus = 2},
        {0, 900, 900, .gpus = 2, .cpus = 7},
        {0, 900, 900, .gpus = 1, .cpus = 4},
        {0, 10, 900, .gpus = 1},
        {0, 900, 900, .gpus = 1},
        {0, 10, 900, .gpus = 1},
        {100, 50, 900, .gpus = 2},
    };

    make_nodes("1,2,4,8", NULL);
    ck_assert_uint_eq(RUN(true, 1, jobs)[6].wait, 0);
    ck_assert(result.jobs[6].unaligned);
    ck_assert_uint_eq(RUN(false, 1, jobs)[6].wait, 800);
    ck_assert_uint_eq(result.unaligned, 0);
    ck_assert_uint_eq(result.judged, 3);
    ck_assert_uint_eq(result.wait_95, 800);
    ck_assert_double_eq(result.idle_gpu_seconds, 2 * 800);
}
END_TEST

START_TEST(backfill_starts_only_what_ends_in_time)
{
    const struct gc_replay_job jobs[] = {
        {0, 1000, 1000, .gpus = 4},
        {1, 500, 500, .gpus = 8},
        {2, 10, 2000, .gpus = 1},
        {3, 100, 900, .gpus = 1},
    };
    const struct gc_replayed *ran;

    make_nodes("1,2,4,8", NULL);
    ran = RUN(_i, 1, jobs);
    ck_assert_uint_eq(ran[1].wait, 999);
    ck_assert_uint_eq(ran[2].wait, 1498);
    ck_assert_uint_eq(ran[3].wait, GC_BACKFILL_EVERY - 3);
    ck_assert_double_eq(result.whole_node_wait, 999);
    ck_assert(!result.skipped_backfill);

    /* With next to no effort allowed, the first cycle uses it up. */
    effort = 1;
    ck_assert_uint_eq(RUN(_i, 1, jobs)[3].wait, GC_BACKFILL_EVERY - 3);
    ck_assert(result.skipped_backfill);
    ck_assert_uint_eq(result.ran, 4);
    effort = 0;
}
END_TEST

START_TEST(cpus_and_memory_hold_a_job_back)
{
    const struct gc_replay_job jobs[] = {
        {0, 100, 100, .gpus = 1, .cpus = 12},
        {0, 100, 100, .gpus = 1, .cpus = 5, .memory = 10000},
        {0, 100, 200, .gpus = 1, .memory = 10000},
        {0, 100, 100, .gpus = 1, .cpus = 17},
    };
    const struct gc_replayed *ran;

    make_nodes("1,2,4,8", NULL);
    ran = RUN(_i, 1, jobs);
    ck_assert(ran[0].remote && !ran[1].remote && !ran[3].ran);
    ck_assert_uint_eq(ran[1].wait, 100);
    ck_assert_uint_eq(ran[2].wait, 200);
}
END_TEST

START_TEST(plain_slurm_takes_the_shortest_run_of_nodes)
{
    const struct gc_replay_job jobs[] = {
        {0, 10, 900, .gpus = 16},
        {0, 900, 900, .gpus = 8},
        {20, 900, 900, .gpus = 1},
        {20, 900, 900, .gpus = 16},
    };

    make_nodes("1,2,4,8", NULL);
    ck_assert_uint_eq(RUN(true, 4, jobs)[2].node, 3);
    ck_assert_uint_eq(result.jobs[3].node, 0);
    ck_assert_uint_eq(result.jobs[3].wait, 0);
}
END_TEST

START_TEST(plain_slurm_takes_the_node_with_the_fewest_idle_cpus)
{
    const struct gc_replay_job jobs[] = {
        {0, 900, 900, .gpus = 4, .cpus = 4},
        {0, 900, 900, .gpus = 1, .cpus = 13},
        {0, 900, 900, .gpus = 1, .cpus = 1},
    };

    make_nodes("1,2,4,8", NULL);
    ck_assert_uint_eq(RUN(true, 3, jobs)[1].node, 1);
    ck_assert_uint_eq(result.jobs[2].node, 1);
}
END_TEST

START_TEST(a_long_job_goes_beside_long_jobs)
{
    const struct gc_replay_job jobs[] = {
        {0, 90000, 90000, .gpus = 4}, {0, 10, 90000, .gpus = 4},   {0, 900, 900, .gpus = 4},
        {0, 900, 900, .gpus = 2},     {20, 900, 80000, .gpus = 2},
    };

    make_nodes("1,2,4,8", NULL);
    ck_assert_uint_eq(RUN(false, 3, jobs)[3].node, 1);
    ck_assert_uint_eq(result.jobs[4].node, 0);
}
END_TEST

START_TEST(a_refused_job_runs_with_the_next_size)
{
    const struct gc_replay_job jobs[] = {
        {0, 100, 100, .gpus = 5},
        {0, 100, 100, .gpus = 12},
        {0, 100, 100, .gpus = 1},
    };

    make_nodes("1,2,4,8", _i ? "up" : NULL);
    ck_assert_int_eq(RUN(false, 4, jobs)[0].refused, !_i);
    ck_assert(!result.jobs[1].refused);
    ck_assert_int_eq(result.jobs[0].whole, !_i);
    ck_assert_uint_eq(result.ran, 3);
    ck_assert_uint_eq(result.unaligned, 0);
}
END_TEST

START_TEST(jobs_keep_to_their_partition_and_type)
{
    static const char *const types[8] = {"a", "a", "a", "a", "b", "b", "b", "b"};
    static const bool last_node[] = {false, true};
    const struct gc_replay_job jobs[] = {
        {0, 100, 100, .gpus = 4, .target = 1},
        {0, 100, 100, .gpus = 1, .target = 1},
        {0, 100, 100, .gpus = 8},
        {0, 100, 100, .gpus = 8, .target = 1},
    };
    const struct gc_replayed *ran;

    make_nodes("1,2,4,8", NULL);
    kind.types = types;
    targets[1] = (struct gc_replay_target){last_node, "B"};
    ran = RUN(_i, 2, jobs);
    ck_assert_uint_eq(ran[0].node, 1);
    ck_assert_uint_eq(ran[1].wait, 100);
    ck_assert(ran[2].ran && !ran[2].wait && !ran[3].ran);
    kind.types = NULL;
    targets[1] = targets[0];
}
END_TEST

START_TEST(every_job_runs_and_no_gpu_runs_two)
{
    struct gc_replay_job jobs[RANDOM_JOBS];
    uint64_t seed = (unsigned)_i / 2;
    const struct gc_replayed *ran;

    for (unsigned i = 0; i < RANDOM_JOBS; i++) {
        jobs[i] = (struct gc_replay_job){i * 40, .duration = unit_random(&seed, 600)};
        jobs[i].limit = unit_random(&seed, 20) * 100;
        jobs[i].gpus = 1U << unit_random(&seed, 5);
        jobs[i].cpus = jobs[i].gpus * (1 + unit_random(&seed, 2));
    }
    make_nodes("1,2,4,8", NULL);
    ran = RUN(_i % 2, MAX_NODES, jobs);
    ck_assert_uint_eq(result.ran, RANDOM_JOBS);
    ck_assert_int_eq(result.unaligned > 0, _i % 2);
    for (unsigned i = 0; i < RANDOM_JOBS; i++) {
        unsigned moment = jobs[i].submit + ran[i].wait, busy = 0;

        for (unsigned k = 0; k < RANDOM_JOBS; k++)
            if (moment - (jobs[k].submit + ran[k].wait) < jobs[k].duration)
                busy += jobs[k].gpus;
        ck_assert_uint_le(busy, 8 * (uintmax_t)MAX_NODES);
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, clean_up);
    tcase_add_test(tests, chunks_make_a_job_wait_where_plain_slurm_scatters_it);
    tcase_add_loop_test(tests, backfill_starts_only_what_ends_in_time, 0, 2);
    tcase_add_loop_test(tests, cpus_and_memory_hold_a_job_back, 0, 2);
    tcase_add_test(tests, plain_slurm_takes_the_shortest_run_of_nodes);
    tcase_add_test(tests, plain_slurm_takes_the_node_with_the_fewest_idle_cpus);
    tcase_add_test(tests, a_long_job_goes_beside_long_jobs);
    tcase_add_loop_test(tests, a_refused_job_runs_with_the_next_size, 0, 2);
    tcase_add_loop_test(tests, jobs_keep_to_their_partition_and_type, 0, 2);
    tcase_add_loop_test(tests, every_job_runs_and_no_gpu_runs_two, 0, 10);
}
