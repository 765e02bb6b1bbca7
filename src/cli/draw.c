/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/draw.h"

enum {
    WIDTH = 80,
    STATE_COLUMN = 15,
    FREE_COLUMN = 27,
    PICTURE_COLUMN = 33,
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
    uint32_t jobs[GC_MAX_DEVICES];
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
    if (pen->column > pen->indent && pen->column + strlen(gap) + length > WIDTH) {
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

static unsigned place_in(struct legend *legend, uint32_t job)
{
    unsigned place = 0;

    while (place < legend->count && legend->jobs[place] != job)
        place++;
    if (place == legend->count)
        legend->jobs[legend->count++] = job;
    return place;
}

static void put_mark(struct pen *pen, struct legend *legend, uint32_t holder)
{
    int mark = holder == GC_HOLDER_NONE ? '.' : holder == GC_HOLDER_SHARES ? '%' : '#';
    unsigned colour = holder == GC_HOLDER_NONE ? 32 : 31;

    if (holder != GC_HOLDER_NONE && holder < GC_HOLDER_SHARES) {
        unsigned place = place_in(legend, holder);

        mark = place < strlen(marks) ? marks[place] : '#';
        colour = 33 + place % 4;
    }
    if (pen->colour)
        printf("\033[%um%c\033[0m", colour, mark);
    else
        putchar(mark);
    pen->column++;
}

/* A blank parts the smallest chunks that have several GPUs, and a bar any larger ones. */
static void put_picture(struct pen *pen, struct legend *legend, const struct gc_counted *node,
                        const struct gc_domain *domain)
{
    const struct gc_tree *tree = domain->tree;
    unsigned level = tree->size[0] == 1 && tree->levels > 1, group = tree->size[level];
    unsigned parent = level + 1 < tree->levels ? tree->size[level + 1] : tree->positions;

    put(pen, "", "[");
    for (unsigned position = 0; position < tree->positions; position++) {
        if (position && position % group == 0)
            make_room(pen, position % parent ? " " : "|", MIN(group, WIDTH / 4) + 1);
        else
            make_room(pen, "", 2);
        if (domain->at[position] == GC_NO_GPU)
            put(pen, "", "-");
        else
            put_mark(pen, legend, node->holders[domain->at[position]]);
    }
    put(pen, "", "]");
}

static void put_legend(struct pen *pen, struct legend *legend, const struct gc_counted *node,
                       const struct gc_domain *domain)
{
    for (unsigned place = 0; place < legend->count; place++) {
        struct gc_set held = {0};
        char *gpus, *text;

        for (unsigned i = 0; i < domain->tree->gpus; i++)
            if (node->holders[domain->devices[i]] == legend->jobs[place])
                gc_set_add(&held, domain->devices[i]);
        gpus = gc_client_format_set(&held);
        text = xstrdup_printf("=%u:%s", legend->jobs[place], gpus);
        make_room(pen, place ? " " : "  ", MIN(strlen(text) + 1, WIDTH - PICTURE_COLUMN));
        put_mark(pen, legend, legend->jobs[place]);
        put(pen, "", text);
        xfree(gpus);
        xfree(text);
    }
}

static void draw_row(struct pen *pen, const char *names, const struct gc_counted *node,
                     const struct gc_domain *domain)
{
    unsigned chunks[GC_MAX_SIZES], largest = gc_counted_free_chunks(node, domain, chunks);
    char *state = xstrdup(node_state_string_compact(node->info->node_state));
    struct legend legend;

    legend.count = 0;
    xstrtolower(state);
    put(pen, "", names);
    move_to(pen, STATE_COLUMN);
    put(pen, "", state);
    move_to(pen, FREE_COLUMN);
    put_number(pen, "", "", node->available ? largest : 0);
    move_to(pen, PICTURE_COLUMN);
    put_picture(pen, &legend, node, domain);
    put_legend(pen, &legend, node, domain);
    new_line(pen);
    xfree(state);
}

static bool is_vacant(const struct gc_counted *node, const struct gc_domain *domain)
{
    for (unsigned i = 0; i < domain->tree->gpus; i++)
        if (node->holders[domain->devices[i]])
            return false;
    return true;
}

/* Nodes with no GPU in use share a row for each state. */
struct vacancy {
    const struct gc_counted *first;
    gc_hostlist_t *names;
};

static void draw_rows(struct pen *pen, const struct gc_census *census, const struct gc_kind *kind,
                      const struct gc_domain *domain)
{
    struct vacancy *vacancies = NULL;
    size_t count = 0, i;

    for (const struct gc_counted *node = census->nodes; node < census->nodes + census->count;
         node++) {
        if (node->kind != kind)
            continue;
        if (!is_vacant(node, domain)) {
            draw_row(pen, node->info->name, node, domain);
            continue;
        }
        for (i = 0; i < count && vacancies[i].first->info->node_state != node->info->node_state;)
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

static void draw_domain(struct pen *pen, const struct gc_census *census, const struct gc_kind *kind,
                        const struct gc_domain *domain)
{
    uint16_t sizes[GC_MAX_SIZES];

    put_type(pen, domain->type);
    put_numbers(pen, "sizes ", sizes, gc_tree_sizes(domain->tree, sizes));
    put(pen, "  ", domain->tree->round_up ? "rounded up" : "");
    put_numbers(pen, "drawn as GPUs ", domain->at, domain->tree->positions);
    new_line(pen);
    printf("%-*s%-*s%-*sCHUNKS, AND EACH JOB'S GPUS\n", STATE_COLUMN, "NODE",
           FREE_COLUMN - STATE_COLUMN - 3, "STATE", PICTURE_COLUMN - FREE_COLUMN + 3, "LARGEST");
    draw_rows(pen, census, kind, domain);
    new_line(pen);
}

static void draw_summary(struct pen *pen, const struct gc_census *census)
{
    size_t count;
    struct gc_tally *tallies = gc_census_tally(census, &count);

    puts("Free on available nodes (a free chunk also counts as the smaller ones in it):");
    for (const struct gc_tally *tally = tallies; tally < tallies + count; tally++) {
        put_type(pen, tally->type);
        put_number(pen, "  ", "", tally->free_gpus);
        put_number(pen, " ", "of ", tally->gpus);
        put(pen, " ", "GPUs");
        GC_SET_EACH (size, &tally->sizes) {
            char label[32];

            snprintf(label, sizeof(label), "size %u: ", size + 1);
            put_number(pen, "  ", label, tally->chunks[size + 1]);
        }
        new_line(pen);
    }
    xfree(tallies);
}

void gc_draw_census(const struct gc_census *census, bool colour)
{
    struct pen pen = {.colour = colour};

    for (size_t i = 0; i < census->kind_count; i++)
        for (unsigned d = 0; d < census->kinds[i]->layout.count; d++)
            draw_domain(&pen, census, census->kinds[i], &census->kinds[i]->layout.domains[d]);
    if (census->count)
        draw_summary(&pen, census);
    else
        puts("No node shows chunks.");
    if (census->unchunked)
        printf("Nodes with GPUs that show no chunks: %zu\n", census->unchunked);
}
