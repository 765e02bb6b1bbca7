/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/wiring/judge.h"

#include <stdlib.h>

#include "common/wiring/pairing.h"
#include "common/wiring/search.h"

struct trial {
    const struct gc_domain *domain;
    const struct gc_merged *merged;
    const struct gc_wiring *wiring;
    const struct gc_groups *groups;
    struct gc_levels levels;
    struct gc_numbers better;
};

/* The position of the first unsound chunk of this size that has no empty position, or -1. */
static int find_unsound(const struct trial *trial, const uint16_t *order, unsigned size)
{
    const struct gc_tree *tree = trial->domain->tree;

    for (unsigned first = 0; first < tree->positions; first += size)
        if (gc_tree_gpus_in(tree, first, size) == size &&
            gc_groups_unsound(trial->groups, order + first, size))
            return (int)first;
    return -1;
}

static unsigned count_unsound_levels(const struct trial *trial, const uint16_t *order)
{
    unsigned count = 0;

    for (unsigned level = 0; level < trial->levels.count; level++)
        count += find_unsound(trial, order, trial->levels.size[level]) >= 0;
    return count;
}

static bool is_improvement(const struct trial *trial)
{
    const uint16_t *written = trial->domain->order, *found = trial->better.value;
    struct gc_score before = gc_score_order(trial->wiring, &trial->levels, written);
    struct gc_score after = gc_score_order(trial->wiring, &trial->levels, found);

    if (before.term[0] != after.term[0])
        return after.term[0] > before.term[0];
    return count_unsound_levels(trial, found) < count_unsound_levels(trial, written);
}

/* Whether the better order, all of whose chunks are sound, has a whole one of each size. */
static bool keeps_sizes(const struct trial *trial)
{
    const struct gc_tree *tree = trial->domain->tree;
    unsigned longest = 0, run = 0, largest = trial->levels.size[trial->levels.count - 1];

    for (unsigned i = 0; i < trial->better.count; i++) {
        run = trial->better.value[i] == GC_NO_GPU ? 0 : (i % largest ? run : 0) + 1;
        longest = run > longest ? run : longest;
    }
    return trial->better.count % tree->positions == 0 && longest == largest;
}

static void print_example(FILE *out, const struct trial *trial)
{
    const struct gc_domain *domain = trial->domain;
    unsigned size = 0;
    int first = -1;

    for (unsigned level = 0; first < 0; level++) {
        size = trial->levels.size[level];
        first = find_unsound(trial, domain->order, size);
    }
    fputs("the chunk of devices ", out);
    gc_numbers_print(out, domain->order + first, size, ',');
    fprintf(out, " (%s%s%s) %s", trial->merged->device[domain->at[first]].file,
            size > 2 ? " ... " : " ", trial->merged->device[domain->at[first + size - 1]].file,
            gc_wiring_bond(trial->wiring, domain->order + first, size).pieces > 1
                ? "has GPUs that no link joins"
                : "splits a group of closely joined GPUs");
}

static int warn(const struct trial *trial, struct gc_notes *warnings)
{
    const char *type = trial->domain->type;
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    int rc;

    if (!out)
        return -1;
    fprintf(out, "the chunks of gres/gpu%s%s cut across the wiring: ", type ? ":" : "",
            type ? type : "");
    print_example(out, trial);
    fputs("; ChunkOrder=", out);
    gc_numbers_print(out, trial->better.value, trial->better.count, ',');
    fputs(" follows it better. Jobs get the chunks that gres.conf gives", out);
    rc = fclose(out);
    if (!rc)
        gc_notes_add(warnings, "%s", text);
    free(text);
    return rc;
}

static int run(struct trial *trial, struct gc_notes *warnings)
{
    if (!count_unsound_levels(trial, trial->domain->order))
        return 0;
    if (trial->domain->tree->gpus < trial->domain->tree->positions) {
        if (gc_pairing_order(trial->wiring, trial->groups, &trial->better))
            return -1;
        return keeps_sizes(trial) ? warn(trial, warnings) : 0;
    }
    if (gc_search_order(trial->wiring, &trial->levels, GC_SEARCH_EFFORT, &trial->better))
        return -1;
    return is_improvement(trial) ? warn(trial, warnings) : 0;
}

static int judge_domain(const struct gc_domain *domain, const struct gc_merged *merged,
                        struct gc_notes *warnings)
{
    const struct gc_tree *tree = domain->tree;
    const struct gc_gpu *members[GC_MAX_DEVICES];
    struct gc_wiring *wiring;
    struct gc_groups *groups;
    struct trial trial = {
        .domain = domain,
        .merged = merged,
        .levels = gc_levels_of(tree->size, tree->levels, tree->gpus),
    };
    int rc;

    for (unsigned i = 0; i < tree->gpus; i++)
        members[i] = merged->device[domain->devices[i]].gpu;
    trial.wiring = wiring = gc_wiring_create(merged->gpus, members, tree->gpus);
    trial.groups = groups = wiring ? gc_groups_create(wiring) : NULL;
    rc = groups ? run(&trial, warnings) : -1;
    free(groups);
    free(wiring);
    return rc;
}

int gc_wiring_judge(const struct gc_layout *layout, const struct gc_merged *merged,
                    struct gc_notes *warnings, struct gc_error *err)
{
    if (gc_layout_extent(layout) > merged->count)
        return gc_fail(err, "the layout names more GPUs than the node has");
    for (unsigned i = 0; i < layout->count; i++)
        if (judge_domain(&layout->domains[i], merged, warnings))
            return gc_fail(err, "out of memory");
    return 0;
}
