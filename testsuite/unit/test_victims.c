/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The choice of jobs to preempt, against every set of the jobs of small random clusters. */
#include <sys/param.h>

#include "common/place/victims.h"
#include "nodes.h"

enum {
    NODES = 5,
    JOBS = 11,
    ROOM = 128,
};

static struct {
    struct unit_node made[NODES];
    struct gc_victim jobs[JOBS]; /* a level of 0 marks one that cannot be preempted */
    struct gc_victim *holders[NODES][ROOM], *lists[NODES][ROOM];
    struct gc_target targets[NODES];
} cluster;

static void open_cluster(void)
{
    for (unsigned n = 0; n < NODES; n++)
        cluster.targets[n] =
            (struct gc_target){n, unit_node_open(&cluster.made[n], 8, "1,2,4,8", NULL, NULL),
                               cluster.holders[n], .victims = cluster.lists[n]};
    for (unsigned j = 0; j < JOBS; j++)
        cluster.jobs[j] = (struct gc_victim){.level = 1, .order = j + 1};
}

static void close_cluster(void)
{
    for (unsigned n = 0; n < NODES; n++)
        unit_node_close(&cluster.made[n]);
}

/* Gives the job a chunk and cores on the node, if it has them. */
static void run_job(unsigned job, unsigned n, unsigned gpus, unsigned cores)
{
    struct gc_node *node = &cluster.made[n].room.node;
    struct gc_request request = unit_request(MAX(gpus, 1), cores);
    struct gc_query query = gc_query_make(&request, (struct gc_split){0}, UNIT_NOW);
    struct gc_merit merit;
    struct gc_offer offer;

    if (gc_offer_make(&query, node, &merit, &offer) != GC_OFFERED)
        return;
    GC_SET_EACH (index, &offer.granted)
        if (gpus)
            unit_hold(node, job, UNIT_HOUR, GC_HOLDS_GPU, index, 1);
    for (unsigned s = 0; s < 2; s++) {
        unsigned here = MIN(cores, node->sockets[s].idle);

        if (here)
            unit_hold(node, job, UNIT_HOUR, GC_HOLDS_CORES, s, here);
        cores -= here;
    }
}

/* Returns a bit for each job that is chosen, or -1. */
static int choose(const struct gc_query *query, unsigned wanted)
{
    int chosen = 0;

    for (unsigned n = 0; n < NODES; n++) {
        const struct gc_node *node = cluster.targets[n].node;

        for (unsigned h = 0; h < node->holding_count; h++) {
            struct gc_victim *job = &cluster.jobs[node->holdings[h].job];

            cluster.holders[n][h] = job->level ? job : NULL;
        }
        gc_target_price(query, &cluster.targets[n]);
    }
    if (!gc_victims_choose(query, cluster.targets, NODES, wanted))
        return -1;
    for (unsigned j = 0; j < JOBS; j++)
        chosen |= cluster.jobs[j].chosen << j;
    return chosen;
}

/* The oracle, which knows only that a chunk is an aligned run of free GPUs. */
static bool starts_without(const struct gc_request *request, unsigned wanted, unsigned gone)
{
    unsigned size = (unsigned)request->wants[0].per_node, ready = 0;

    for (unsigned n = 0; n < NODES; n++) {
        const struct gc_node *node = cluster.targets[n].node;
        unsigned busy = 0, idle = 2 * UNIT_SOCKET_CORES;
        bool has_chunk = false;

        for (const struct gc_holding *held = node->holdings;
             held < node->holdings + node->holding_count; held++) {
            if (gone >> held->job & 1)
                continue;
            if (held->resource == GC_HOLDS_GPU)
                busy |= 1U << held->index;
            else
                idle -= held->amount;
        }
        for (unsigned first = 0; first < 8; first += size)
            has_chunk |= !(busy >> first & ((1U << size) - 1));
        if (has_chunk && idle >= request->cpus_per_task)
            ready++;
        else if (cluster.targets[n].required)
            return false;
    }
    return ready >= wanted;
}

static unsigned jobs_up_to(uint32_t level)
{
    unsigned jobs = 0;

    for (unsigned j = 0; j < JOBS; j++)
        jobs |= (unsigned)(cluster.jobs[j].level && cluster.jobs[j].level <= level) << j;
    return jobs;
}

static void fill_at_random(uint64_t *seed)
{
    unsigned levels = 1 + unit_random(seed, 3);

    for (unsigned j = 0; j < JOBS; j++) {
        unsigned gpus = (1U << unit_random(seed, 5)) / 2, cores = 1 + unit_random(seed, 6);
        unsigned nodes =
            unit_random(seed, 2) ? 1U << unit_random(seed, NODES) : unit_random(seed, 1 << NODES);

        cluster.jobs[j].level = unit_random(seed, 10) ? 1 + unit_random(seed, levels) : 0;
        for (unsigned n = 0; n < NODES; n++)
            if (nodes >> n & 1)
                run_job(j, n, gpus, cores);
    }
    cluster.targets[0].required = !unit_random(seed, 5);
}

START_TEST(no_victim_could_be_spared_and_none_is_of_a_needless_class)
{
    unsigned ours = 0, fewest = 0;
    uint64_t seed = 4;

    for (unsigned round = 0; round < 3000; round++) {
        struct gc_request request =
            unit_request(1U << unit_random(&seed, 4), 1 + unit_random(&seed, 16));
        struct gc_query query = gc_query_make(&request, (struct gc_split){0}, UNIT_NOW);
        unsigned wanted = 1 + unit_random(&seed, NODES), level = 0, least = JOBS;
        int chosen;

        open_cluster();
        fill_at_random(&seed);
        chosen = choose(&query, wanted);
        ck_assert_int_eq(chosen >= 0, starts_without(&request, wanted, jobs_up_to(UINT32_MAX)));
        if (chosen >= 0) {
            ck_assert(starts_without(&request, wanted, (unsigned)chosen));
            while (!starts_without(&request, wanted, jobs_up_to(level)))
                level++;
            ck_assert_uint_eq((unsigned)chosen & ~jobs_up_to(level), 0);
            for (unsigned j = 0; j < JOBS; j++)
                if (chosen >> j & 1)
                    ck_assert(!starts_without(&request, wanted, (unsigned)chosen & ~(1U << j)));
            for (unsigned gone = 0; gone < 1 << JOBS; gone++)
                if ((unsigned)__builtin_popcount(gone) < least && !(gone & ~jobs_up_to(level)) &&
                    starts_without(&request, wanted, gone))
                    least = (unsigned)__builtin_popcount(gone);
            ours += (unsigned)__builtin_popcount((unsigned)chosen);
            fewest += least;
        }
        close_cluster();
    }
    /* The fewest victims of all is a hard problem, so this bounds how far off we are. */
    ck_assert_uint_gt(fewest, 3000);
    ck_assert_msg(ours * 100 <= fewest * 110, "%u victims where %u would do", ours, fewest);
}
END_TEST

/* Job 0 has the first `wide` nodes, and each other node has a job of its own. */
static const struct {
    unsigned wide, wanted;
    int chosen;
} spans[] = {{2, 2, 0x1}, {4, 4, 0x1}, {2, 3, 0x1 | 0x4}, {2, 5, 0x1d}};

START_TEST(a_victim_frees_chunks_on_all_its_nodes)
{
    struct gc_request request = unit_request(8, 1);
    struct gc_query query = gc_query_make(&request, (struct gc_split){0}, UNIT_NOW);

    open_cluster();
    cluster.jobs[0].order = JOBS + 1;
    for (unsigned n = 0; n < NODES; n++)
        run_job(n < spans[_i].wide ? 0 : n, n, 8, 1);
    ck_assert_int_eq(choose(&query, spans[_i].wanted), spans[_i].chosen);
    close_cluster();
}
END_TEST

START_TEST(a_suspended_job_gives_up_its_cores_but_not_its_gpus)
{
    struct gc_request request = unit_request(4, 16);
    struct gc_query query = gc_query_make(&request, (struct gc_split){0}, UNIT_NOW);

    open_cluster();
    cluster.jobs[0].suspends = cluster.targets[0].required = true;
    run_job(0, 0, 4, 8);
    ck_assert_int_eq(choose(&query, 1), 0x1);
    cluster.jobs[0].chosen = false;
    request = unit_request(8, 1);
    query = gc_query_make(&request, (struct gc_split){0}, UNIT_NOW);
    ck_assert_int_eq(choose(&query, 1), -1);
    close_cluster();
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, no_victim_could_be_spared_and_none_is_of_a_needless_class);
    tcase_add_loop_test(tests, a_victim_frees_chunks_on_all_its_nodes, 0, UNIT_COUNT(spans));
    tcase_add_test(tests, a_suspended_job_gives_up_its_cores_but_not_its_gpus);
}
