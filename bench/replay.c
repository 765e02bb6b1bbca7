/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Replays the jobs on standard input, each a line "submit duration limit nodes gpus cpus memory",
 * on like nodes of two sockets that have chunks of 1, 2, 4 and so on.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "common/replay/replay.h"

static const char usage[] =
    "usage: replay plain|chunks NODES GPUS SOCKET_CORES MEMORY BF_INTERVAL [each]\n"
    "Prints the mean wait, that of whole-node jobs, and the shares of unaligned jobs and of jobs\n"
    "with remote cores; or with \"each\", the wait and the first node of each job.";

static unsigned number(const char *text)
{
    char *end;
    unsigned long value = strtoul(text, &end, 10);

    if (*end || !value || value > UINT32_MAX)
        errx(2, "%s", usage);
    return (unsigned)value;
}

static void make_node(struct gc_node_copy *room, struct gc_layout *layout, unsigned gpus,
                      unsigned cores, unsigned memory)
{
    static struct gc_listed_gpu listed[GC_MAX_DEVICES];
    static struct gc_settings settings;
    struct gc_error error;

    if (gpus > GC_MAX_DEVICES)
        errx(2, "a node has at most %d GPUs", GC_MAX_DEVICES);
    for (unsigned size = 1; gpus % size == 0; size *= 2)
        settings.sizes.value[settings.sizes.count++] = (uint16_t)size;
    for (unsigned i = 0; i < gpus; i++) {
        listed[i] = (struct gc_listed_gpu){NULL, &settings};
        room->gpus[i].sockets = 2 * i < gpus ? 1 : 2;
    }
    if (gc_layout_build(layout, listed, gpus, &error) != GC_LAYOUT_OK)
        errx(1, "%s", error.text);
    room->sockets[0].cores = room->sockets[1].cores = (uint16_t)cores;
    room->node = (struct gc_node){layout,
                                  room->gpus,
                                  room->sockets,
                                  .gpu_count = (uint16_t)gpus,
                                  .socket_count = 2,
                                  .threads = 1,
                                  .memory = memory};
    gc_node_release_all(&room->node);
}

static struct gc_replay_job *read_jobs(unsigned *count)
{
    struct gc_replay_job *jobs = NULL;
    char line[256];

    for (*count = 0; fgets(line, sizeof(line), stdin); ++*count) {
        uint32_t field[7];
        char *rest = line;

        if (!(*count & (*count + 1)) && !(jobs = reallocarray(jobs, 2 * *count + 2, sizeof(*jobs))))
            err(1, "reading jobs");
        for (unsigned i = 0; i < 7; i++)
            field[i] = (uint32_t)strtoul(rest, &rest, 10);
        if (!field[4] || (*count && field[0] < jobs[*count - 1].submit))
            errx(1, "job %u has no GPU or is out of order", *count + 1);
        jobs[*count] = (struct gc_replay_job){field[0], field[1], field[2], field[3],
                                              field[4], field[5], field[6], 0};
    }
    return jobs;
}

int main(int argc, char **argv)
{
    static struct gc_node_copy room;
    static struct gc_layout layout;
    static const struct gc_replay_kind kind = {.node = &room.node};
    static const struct gc_replay_target anywhere;
    static struct gc_history history = {&kind, .targets = &anywhere, .kind_count = 1,
                                        .target_count = 1};
    struct gc_replay_options options = {.backfill_depth = GC_BACKFILL_DEPTH};
    struct gc_replay_result result;

    if (argc < 7)
        errx(2, "%s", usage);
    options.plain = !strcmp(argv[1], "plain");
    options.backfill_every = number(argv[6]);
    make_node(&room, &layout, number(argv[3]), number(argv[4]), number(argv[5]));
    history.node_count = number(argv[2]);
    history.nodes = calloc(history.node_count, sizeof(*history.nodes));
    history.jobs = read_jobs(&history.job_count);
    if (!history.nodes || gc_replay(&history, &options, &result))
        err(1, "replaying");
    for (unsigned i = 0; argc > 7 && i < history.job_count; i++)
        printf("%u %u\n", result.jobs[i].wait, result.jobs[i].node + 1);
    if (argc == 7)
        printf("%.1f %.1f %.4f %.4f\n", result.mean_wait, result.whole_node_wait,
               (double)result.unaligned / result.judged, (double)result.remote / result.ran);
    free(result.jobs);
    return 0;
}
