/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/metrics.h"

#include "cli/emit.h"
#include "cli/stranded.h"
#include "common/wordlist.h"

/* A label's name and value. A list of them ends with one that has no name. */
struct label {
    const char *name, *value;
};

#define LABELS(...) ((const struct label[]){__VA_ARGS__, {0}})

/* Returns `name`. */
static const char *declare(const char *name, const char *help)
{
    printf("# HELP gpu_chunk_%s %s\n# TYPE gpu_chunk_%s gauge\n", name, help, name);
    return name;
}

static void print_sample(const char *name, const struct label *labels, uint64_t value)
{
    printf("gpu_chunk_%s", name);
    for (const struct label *label = labels; label->name; label++) {
        char *text = gc_emit_clean(xstrdup(label->value));

        printf("%c%s=\"", label == labels ? '{' : ',', label->name);
        for (const char *c = text; c && *c; c++)
            printf("%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
        putchar('"');
        xfree(text);
    }
    printf("} %" PRIu64 "\n", value);
}

static void print_nodes(const struct gc_snapshot *snapshot)
{
    const char *name = declare("nodes", "Nodes with GPUs, by whether they show chunks.");

    print_sample(name, LABELS({"chunked", "true"}), snapshot->shown);
    print_sample(name, LABELS({"chunked", "false"}), snapshot->unchunked);
}

static void print_gpus(const struct gc_tallies *tallies)
{
    const char *name = declare("gpus", "Chunked GPUs, each in one state.");

    for (const struct gc_tally *tally = tallies->of_type; tally < tallies->of_type + tallies->count;
         tally++)
        for (enum gc_gpu_state state = 0; state < GC_GPU_STATES; state++)
            print_sample(name, LABELS({"type", tally->type}, {"state", gc_gpu_state_name(state)}),
                         tally->in_state[state]);
}

static void print_free_chunks(const struct gc_snapshot *snapshot, const char *partitions)
{
    const char *name = declare("free_chunks", "Free chunks. One also counts as the smaller ones "
                                              "in it, and in each partition of its node.");
    char size[16];

    for (uint32_t p = 0; p < snapshot->partitions->record_count; p++) {
        const partition_info_t *partition = &snapshot->partitions->partition_array[p];
        struct gc_tallies tallies;

        if (partitions && !gc_list_has_word(partitions, partition->name, strlen(partition->name)))
            continue;
        tallies = gc_tallies_count(snapshot, partition);
        for (const struct gc_tally *tally = tallies.of_type;
             tally < tallies.of_type + tallies.count; tally++) {
            GC_SET_EACH (less_one, &tally->sizes) {
                snprintf(size, sizeof(size), "%u", less_one + 1);
                print_sample(
                    name,
                    LABELS({"partition", partition->name}, {"type", tally->type}, {"size", size}),
                    tally->chunks[less_one + 1]);
            }
        }
        xfree(tallies.of_type);
    }
}

static void print_drains(const struct gc_snapshot *snapshot)
{
    const char *name =
        declare("drained_since_seconds", "When a GPU was drained, in seconds since the epoch.");
    char index[16];

    for (const struct gc_snapshot_node *node = snapshot->nodes;
         node < snapshot->nodes + snapshot->count; node++) {
        for (unsigned i = 0; node->shown && i < node->drains.count; i++) {
            const struct gc_drain *drain = &node->drains.gpu[i];

            snprintf(index, sizeof(index), "%u", drain->index);
            print_sample(
                name, LABELS({"node", node->info->name}, {"gpu", index}, {"reason", drain->reason}),
                (uint64_t)drain->since);
        }
    }
}

static void print_stranded(const struct gc_snapshot *snapshot, const struct gc_tallies *tallies)
{
    const char *name = declare("stranded_gpus", "Free GPUs, on nodes that jobs wait for, that are "
                                                "in no free chunk that one of those jobs needs.");
    uint64_t *stranded = gc_stranded_count(snapshot, tallies);

    for (size_t i = 0; i < tallies->count; i++)
        print_sample(name, LABELS({"type", tallies->of_type[i].type}), stranded[i]);
    xfree(stranded);
}

/* A job is as bad as its worst node. */
enum alignment {
    UNCHUNKED,
    ALIGNED,
    UNALIGNED,
    ALIGNMENTS,
};

static enum alignment alignment_of(const struct gc_layout *layout, const struct gc_set *gpus)
{
    enum alignment worst = UNCHUNKED;

    for (unsigned d = 0; d < layout->count; d++) {
        struct gc_holding_place place = gc_client_place(&layout->domains[d], gpus);

        if (place.gpus)
            worst = MAX(worst, place.is_aligned ? ALIGNED : UNALIGNED);
    }
    return worst;
}

static void print_running(const struct gc_snapshot *snapshot)
{
    const char *name = declare("running_jobs", "Running jobs with chunked GPUs, by whether those "
                                               "are a chunk on each of their nodes.");
    const job_info_msg_t *jobs = snapshot->jobs;
    enum alignment *of_job = xcalloc(jobs->record_count + 1, sizeof(*of_job));
    uint64_t counts[ALIGNMENTS] = {0};

    for (const struct gc_snapshot_node *node = snapshot->nodes;
         node < snapshot->nodes + snapshot->count; node++) {
        for (unsigned a = 0; node->shown && a < node->allocation_count; a++) {
            const struct gc_allocation *allocation = &node->allocations[a];
            enum alignment here = alignment_of(&node->shape->layout, &allocation->held.whole);
            enum alignment *worst = &of_job[allocation->job - jobs->job_array];

            *worst = MAX(*worst, here);
        }
    }
    for (uint32_t i = 0; i < jobs->record_count; i++)
        counts[of_job[i]] += IS_JOB_RUNNING((&jobs->job_array[i]));
    print_sample(name, LABELS({"aligned", "true"}), counts[ALIGNED]);
    print_sample(name, LABELS({"aligned", "false"}), counts[UNALIGNED]);
    xfree(of_job);
}

void gc_metrics_print(const struct gc_snapshot *snapshot, const char *partitions)
{
    struct gc_tallies tallies = gc_tallies_count(snapshot, NULL);

    print_nodes(snapshot);
    print_gpus(&tallies);
    print_free_chunks(snapshot, partitions);
    print_drains(snapshot);
    if (snapshot->jobs) {
        print_stranded(snapshot, &tallies);
        print_running(snapshot);
    }
    xfree(tallies.of_type);
}
