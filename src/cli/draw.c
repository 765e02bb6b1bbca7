/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/draw.h"

#include "cli/describe.h"
#include "cli/tally.h"
#include "slurm/indexes.h"

enum {
    STATE_COLUMN = 15,
    FREE_COLUMN = 27,
    PICTURE_COLUMN = 33,
};

/* A terminal's numbers. */
enum {
    RED = 31,
    GREEN,
    FIRST_JOB_COLOUR,
};

static const char marks[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/* Keeps track of the column, so that lines break between words. */
struct pen {
    bool colour;
    size_t column, indent;
};

/* A node's jobs in the order of their first positions. Each gets the mark of its place. */
struct legend {
    unsigned count;
    const slurm_job_info_t *jobs[GC_MAX_DEVICES];
};

static void new_line(struct pen *pen)
{
    putchar('\n');
    pen->column = pen->indent = 0;
}

/* Moves on to a column, on the next line if this one is past it. */
static void move_to(struct pen *pen, size_t column)
{
    if (pen->column && pen->column >= column) {
        putchar('\n');
        pen->column = 0;
    }
    printf("%*s", (int)(column - pen->column), "");
    pen->column = pen->indent = column;
}

/* Writes `gap` if `length` more fits on the line, and otherwise starts the next. */
static void make_room(struct pen *pen, const char *gap, size_t length)
{
    if (pen->column > pen->indent && pen->column + strlen(gap) + length > GC_TEXT_WIDTH) {
        move_to(pen, pen->indent);
    } else {
        fputs(gap, stdout);
        pen->column += strlen(gap);
    }
}

/* Writes text that may be broken after any comma. */
static void put(struct pen *pen, const char *gap, const char *text)
{
    for (size_t length; *text; text += length, gap = "") {
        length = strcspn(text, ",");
        length += text[length] == ',';
        make_room(pen, gap, length);
        pen->column += fwrite(text, 1, length, stdout);
    }
}

static void put_number(struct pen *pen, const char *gap, const char *label, uint64_t number)
{
    char text[64];

    snprintf(text, sizeof(text), "%s%" PRIu64, label, number);
    put(pen, gap, text);
}

static void put_numbers(struct pen *pen, const char *label, const uint16_t *values, unsigned count)
{
    char *text = xstrdup(label);

    for (unsigned i = 0; i < count; i++)
        if (values[i] == GC_NO_GPU)
            xstrcat(text, i ? ",-" : "-");
        else
            xstrfmtcat(text, "%s%u", i ? "," : "", values[i]);
    put(pen, "  ", text);
    xfree(text);
}

static unsigned place_in(struct legend *legend, const slurm_job_info_t *job)
{
    unsigned place = 0;

    while (place < legend->count && legend->jobs[place] != job)
        place++;
    if (place == legend->count)
        legend->jobs[legend->count++] = job;
    return place;
}

static void put_mark(struct pen *pen, int mark, unsigned colour)
{
    if (pen->colour)
        printf("\033[%um%c\033[0m", colour, mark);
    else
        putchar(mark);
    pen->column++;
}

static void put_job_mark(struct pen *pen, unsigned place)
{
    put_mark(pen, place < strlen(marks) ? marks[place] : '#', FIRST_JOB_COLOUR + place % 4);
}

static void put_gpu(struct pen *pen, struct legend *legend, const struct gc_snapshot_node *node,
                    unsigned index)
{
    const slurm_job_info_t *job = gc_snapshot_holder(node, index);

    if (job)
        put_job_mark(pen, place_in(legend, job));
    else if (gc_held_has(&node->used, index))
        put_mark(pen, gc_set_has(&node->used.whole, index) ? '#' : '%', RED);
    else if (gc_snapshot_gpu_state(node, index) == GC_GPU_DRAINED)
        put_mark(pen, '!', RED);
    else
        put_mark(pen, '.', node->idle_state == GC_GPU_FREE ? GREEN : RED);
}

/* A blank parts the smallest chunks that have several GPUs, and a bar any larger ones. */
static void put_picture(struct pen *pen, struct legend *legend, const struct gc_snapshot_node *node,
                        const struct gc_domain *domain)
{
    const struct gc_tree *tree = domain->tree;
    unsigned level = tree->size[0] == 1 && tree->levels > 1, group = tree->size[level];
    unsigned parent = level + 1 < tree->levels ? tree->size[level + 1] : tree->positions;

    put(pen, "", "[");
    for (unsigned position = 0; position < tree->positions; position++) {
        if (position && position % group == 0)
            make_room(pen, position % parent ? " " : "|", MIN(group, GC_TEXT_WIDTH / 4) + 1);
        else
            make_room(pen, "", 2);
        if (domain->at[position] == GC_NO_GPU)
            put(pen, "", "-");
        else
            put_gpu(pen, legend, node, domain->at[position]);
    }
    put(pen, "", "]");
}

static void put_legend(struct pen *pen, struct legend *legend, const struct gc_snapshot_node *node,
                       const struct gc_domain *domain)
{
    for (unsigned place = 0; place < legend->count; place++) {
        struct gc_set held = {0};
        char *gpus, *text;

        for (unsigned i = 0; i < domain->tree->gpus; i++)
            if (gc_snapshot_holder(node, domain->devices[i]) == legend->jobs[place])
                gc_set_add(&held, domain->devices[i]);
        gpus = gc_indexes_format(&held);
        text = xstrdup_printf("=%u:%s", gc_compat_job_id(legend->jobs[place]), gpus);
        make_room(pen, place ? " " : "  ", MIN(strlen(text) + 1, GC_TEXT_WIDTH - PICTURE_COLUMN));
        put_job_mark(pen, place);
        put(pen, "", text);
        xfree(gpus);
        xfree(text);
    }
}

static void draw_jobs(struct pen *pen, const struct legend *legend)
{
    for (unsigned place = 0; place < legend->count; place++) {
        struct gc_job_words words = gc_describe_job(legend->jobs[place]);

        move_to(pen, 2);
        put_job_mark(pen, place);
        printf("  job %-12s %-12s %s%s", words.id, words.user, words.has_end ? "ends by " : "",
               words.end);
        new_line(pen);
    }
}

/* Says why GPUs that no job holds are not free, where the node's state does not. */
static void draw_hindrances(const struct gc_snapshot_node *node, const struct gc_domain *domain)
{
    struct gc_set gpus = {0};
    bool any_idle = false;

    for (unsigned i = 0; i < domain->tree->gpus; i++) {
        gc_set_add(&gpus, domain->devices[i]);
        any_idle |= gc_snapshot_gpu_state(node, domain->devices[i]) == node->idle_state;
    }
    gc_describe_drains(node, &gpus);
    if (any_idle && node->idle_state == GC_GPU_RESERVED)
        puts("  not free: reserved");
    else if (any_idle && node->idle_state == GC_GPU_NO_CPU)
        puts("  not free: no CPU or no memory is left");
}

static void draw_row(struct pen *pen, const char *names, const struct gc_snapshot_node *node,
                     const struct gc_domain *domain)
{
    char *state = xstrdup(node_state_string_compact(node->info->node_state));
    struct legend legend;

    legend.count = 0;
    xstrtolower(state);
    put(pen, "", names);
    move_to(pen, STATE_COLUMN);
    put(pen, "", state);
    move_to(pen, FREE_COLUMN);
    put_number(pen, "", "", gc_largest_free_chunk(node, domain));
    move_to(pen, PICTURE_COLUMN);
    put_picture(pen, &legend, node, domain);
    put_legend(pen, &legend, node, domain);
    new_line(pen);
    draw_jobs(pen, &legend);
    draw_hindrances(node, domain);
    xfree(state);
}

static bool is_vacant(const struct gc_snapshot_node *node, const struct gc_domain *domain)
{
    for (unsigned i = 0; i < domain->tree->gpus; i++)
        if (gc_snapshot_gpu_state(node, domain->devices[i]) != node->idle_state)
            return false;
    return true;
}

/* Nodes with no GPU in use share a row for each state. */
struct vacancy {
    const struct gc_snapshot_node *first;
    gc_hostlist_t *names;
};

static bool in_one_state(const struct gc_snapshot_node *a, const struct gc_snapshot_node *b)
{
    return a->info->node_state == b->info->node_state && a->idle_state == b->idle_state;
}

static void draw_rows(struct pen *pen, const struct gc_snapshot *snapshot,
                      const struct gc_shape *shape, const struct gc_domain *domain)
{
    struct vacancy *vacancies = NULL;
    size_t count = 0, i;

    for (const struct gc_snapshot_node *node = snapshot->nodes;
         node < snapshot->nodes + snapshot->count; node++) {
        if (node->shape != shape || !node->shown)
            continue;
        if (!is_vacant(node, domain)) {
            draw_row(pen, node->info->name, node, domain);
            continue;
        }
        for (i = 0; i < count && !in_one_state(vacancies[i].first, node);)
            i++;
        if (i == count) {
            xrecalloc(vacancies, ++count, sizeof(*vacancies));
            vacancies[i] = (struct vacancy){node, hostlist_create(NULL)};
        }
        hostlist_push_host(vacancies[i].names, node->info->name);
    }
    for (i = 0; i < count; i++) {
        char *names = hostlist_ranged_string_xmalloc(vacancies[i].names);

        draw_row(pen, names, vacancies[i].first, domain);
        xfree(names);
        hostlist_destroy(vacancies[i].names);
    }
    xfree(vacancies);
}

static void put_type(struct pen *pen, const char *type)
{
    put(pen, "", type ? "gpu:" : "gpu");
    put(pen, "", type ? type : "");
    pen->indent = 4;
}

static void draw_domain(struct pen *pen, const struct gc_snapshot *snapshot,
                        const struct gc_shape *shape, const struct gc_domain *domain)
{
    uint16_t sizes[GC_MAX_SIZES];

    put_type(pen, domain->type);
    put_numbers(pen, "sizes ", sizes, gc_tree_sizes(domain->tree, sizes));
    put(pen, "  ", domain->tree->round_up ? "rounded up" : "");
    put(pen, "  ", domain->tree->prefers ? "preferred" : "");
    put_numbers(pen, "drawn as GPUs ", domain->at, domain->tree->positions);
    new_line(pen);
    printf("%-*s%-*s%-*sCHUNKS, AND EACH JOB'S GPUS\n", STATE_COLUMN, "NODE",
           FREE_COLUMN - STATE_COLUMN - 3, "STATE", PICTURE_COLUMN - FREE_COLUMN + 3, "LARGEST");
    draw_rows(pen, snapshot, shape, domain);
    new_line(pen);
}

static void draw_summary(struct pen *pen, const struct gc_snapshot *snapshot)
{
    struct gc_tallies tallies = gc_tallies_count(snapshot, NULL);

    puts("Free on available nodes (a free chunk also counts as the smaller ones in it):");
    for (const struct gc_tally *tally = tallies.of_type; tally < tallies.of_type + tallies.count;
         tally++) {
        put_type(pen, tally->type);
        put_number(pen, "  ", "", tally->in_state[GC_GPU_FREE]);
        put_number(pen, " ", "of ", tally->gpus);
        put(pen, " ", "GPUs");
        GC_SET_EACH (size, &tally->sizes) {
            char label[32];

            snprintf(label, sizeof(label), "size %u: ", size + 1);
            put_number(pen, "  ", label, tally->chunks[size + 1]);
        }
        if (tally->in_state[GC_GPU_DRAINED])
            put_number(pen, "  ", "drained: ", tally->in_state[GC_GPU_DRAINED]);
        new_line(pen);
    }
    xfree(tallies.of_type);
}

static bool is_shown(const struct gc_snapshot *snapshot, const struct gc_shape *shape)
{
    for (size_t i = 0; i < snapshot->count; i++)
        if (snapshot->nodes[i].shown && snapshot->nodes[i].shape == shape)
            return true;
    return false;
}

void gc_draw_snapshot(const struct gc_snapshot *snapshot, bool colour)
{
    struct pen pen = {.colour = colour};

    for (size_t i = 0; i < snapshot->shape_count; i++) {
        const struct gc_shape *shape = snapshot->shapes[i];

        for (unsigned d = 0; d < shape->layout.count && is_shown(snapshot, shape); d++)
            draw_domain(&pen, snapshot, shape, &shape->layout.domains[d]);
    }
    if (snapshot->shown)
        draw_summary(&pen, snapshot);
    else
        puts("No node shows chunks.");
    if (snapshot->unchunked)
        printf("Nodes with GPUs that show no chunks: %zu\n", snapshot->unchunked);
}
