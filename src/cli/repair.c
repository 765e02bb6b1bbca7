/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/repair.h"

#include <sys/param.h>
#include <unistd.h>

#include "cli/typegroup.h"
#include "common/detect/lookup.h"

struct gpu {
    const char *file, *type;
    const struct gc_line *line; /* NULL if only detection has it */
    bool is_lost;
};

struct repair {
    const node_record_t *node;
    const struct gc_load *load;
    struct gpu gpus[GC_MAX_DEVICES]; /* in slurmd's order */
    unsigned count;

    FILE *out; /* the new lines */
    char *gres;
    bool has_missing, has_guess;
};

/* The GPUs of one Type. */
struct domain {
    const struct gpu *gpus[GC_MAX_DEVICES];
    unsigned count, left;
};

/*
 * Finds which of `all` devices each GPU was, where some are no longer in the list. A gap in the
 * numbers of the files tells; without one, the last are taken to be gone.
 */
static void guess_numbers(const struct domain *domain, unsigned all, unsigned *numbers)
{
    long first = gc_typegroup_file_number(domain->gpus[0]->file);
    long base = first - first % all;
    bool tells = first >= 0 && domain->count < all;

    for (unsigned i = 0; tells && i < domain->count; i++) {
        long number = gc_typegroup_file_number(domain->gpus[i]->file) - base;

        tells = number >= 0 && number < all && (!i || number > numbers[i - 1]);
        numbers[i] = (unsigned)number;
    }
    for (unsigned i = 0; !tells && i < domain->count; i++)
        numbers[i] = i;
}

/* Keeps each GPU that is left at its position. False if the settings were never for these GPUs. */
static bool empty_positions(struct repair *repair, const struct domain *domain,
                            const struct gc_settings *settings, struct gc_numbers *order)
{
    unsigned largest = settings->sizes.value[settings->sizes.count - 1];
    unsigned all = settings->order.count ? gc_numbers_devices(&settings->order)
                                         : roundup(domain->count, largest);
    unsigned numbers[GC_MAX_DEVICES];
    uint16_t renumbered[GC_MAX_DEVICES], next = 0;

    if (all < domain->count || all >= 2 * domain->count || all > GC_MAX_DEVICES)
        return false;
    repair->has_guess |= all > domain->count;
    repair->has_missing |= all > domain->left;
    guess_numbers(domain, all, numbers);
    for (unsigned i = 0; i < all; i++)
        renumbered[i] = GC_NO_GPU;
    for (unsigned i = 0; i < domain->count; i++)
        if (!domain->gpus[i]->is_lost)
            renumbered[numbers[i]] = next++;

    order->count = settings->order.count ? settings->order.count : all;
    for (unsigned position = 0; position < order->count; position++) {
        unsigned device = settings->order.count ? settings->order.value[position] : position;

        order->value[position] = device == GC_NO_GPU ? GC_NO_GPU : renumbered[device];
    }
    return order->count % largest == 0;
}

static void print_key(FILE *out, const char *key, const char *value)
{
    const char *quote = value && strpbrk(value, " \t") ? "\"" : "";

    if (value)
        fprintf(out, " %s=%s%s%s", key, quote, value, quote);
}

/* The line's files that are left, to xfree(); NULL if there are none. */
static char *files_left(const struct domain *domain, const struct gc_line *line)
{
    gc_hostlist_t *files = hostlist_create(NULL);
    char *text = NULL;

    for (unsigned i = 0; i < domain->count; i++) {
        const struct gpu *gpu = domain->gpus[i];
        /* A reader may have added other files to the one that File names. */
        char *first = xstrndup(gpu->file, strcspn(gpu->file, ","));

        if (gpu->line == line && !gpu->is_lost)
            hostlist_push_host(files, first);
        xfree(first);
    }
    if (hostlist_count(files))
        text = line->multiple_files ? xstrdup(line->file) : hostlist_ranged_string_xmalloc(files);
    hostlist_destroy(files);
    return text;
}

/* Count follows from the files, and Links would have an entry too many. */
static void print_line(const struct repair *repair, const struct domain *domain,
                       const struct gc_line *line, const struct gc_numbers *order)
{
    char *files = files_left(domain, line);
    FILE *out = repair->out;

    if (!files)
        return;
    fprintf(out, "NodeName=%s", repair->node->name);
    print_key(out, "AutoDetect", line->autodetect);
    print_key(out, "Name", line->name);
    print_key(out, "Type", line->type);
    print_key(out, line->multiple_files ? "MultipleFiles" : "File", files);
    print_key(out, "Cores", line->cores);
    print_key(out, "Flags", line->flags);
    print_key(out, "ChunkSizes", line->sizes);
    if (line->sizes) {
        fputs(" ChunkOrder=", out);
        gc_numbers_print(out, order->value, order->count, ',');
    }
    print_key(out, "ChunkRound", line->round);
    print_key(out, "ChunkMode", line->mode);
    fputc('\n', out);
    xfree(files);
}

static bool print_domain(struct repair *repair, const struct gpu *first,
                         const struct domain *domain)
{
    const struct gc_settings *settings = gc_nodeconf_settings(repair->load->lines, first->file);
    struct gc_numbers order = {0};

    if (settings && !empty_positions(repair, domain, settings, &order))
        return false;
    for (size_t i = 0; i < repair->load->file->count; i++)
        print_line(repair, domain, repair->load->file->lines[i], &order);
    if (domain->left)
        xstrfmtcat(repair->gres, "%sgpu:%s%s%u", repair->gres ? "," : "",
                   first->type ? first->type : "", first->type ? ":" : "", domain->left);
    return true;
}

static bool print_domains(struct repair *repair)
{
    struct gc_set left;

    for (gc_set_fill(&left, repair->count); gc_set_count(&left);) {
        const struct gpu *first = &repair->gpus[gc_set_next(&left, 0)];
        struct domain domain = {0};

        GC_SET_EACH (index, &left) {
            if (xstrcasecmp(repair->gpus[index].type, first->type))
                continue;
            domain.gpus[domain.count++] = &repair->gpus[index];
            domain.left += !repair->gpus[index].is_lost;
            gc_set_remove(&left, index);
        }
        if (!print_domain(repair, first, &domain))
            return false;
    }
    return repair->has_missing && repair->gres;
}

static void report(struct gc_findings *findings, struct repair *repair)
{
    char *lines = NULL;
    size_t length;
    bool is_repaired;

    repair->out = open_memstream(&lines, &length);
    if (!repair->out)
        return;
    is_repaired = print_domains(repair);
    if (!fclose(repair->out) && is_repaired) {
        gc_find(findings, GC_WARNING,
                "to run on the GPUs that are left, wait until the node has no jobs, give it "
                "Gres=%s in slurm.conf, put the lines below in place of its Name=gpu lines in "
                "gres.conf, restart slurmctld and its slurmd, and resume it%s",
                repair->gres,
                repair->has_guess ? ". Each - is placed by the numbers of the device files, so see "
                                    "that it is where the missing GPU was"
                                  : "");
        gc_findings_add_lines(findings, lines);
    }
    free(lines);
    xfree(repair->gres);
}

static void add_gpu(struct repair *repair, const char *file, const char *type, bool is_lost)
{
    if (repair->count < GC_MAX_DEVICES)
        repair->gpus[repair->count++] =
            (struct gpu){file, type, gc_nodeconf_line_of(repair->load->lines, file), is_lost};
}

void gc_repair_by_devices(struct gc_findings *findings, const node_record_t *node,
                          const struct gc_load *load, const struct gc_devices *devices)
{
    struct repair repair = {.node = node, .load = load};

    for (unsigned i = 0; i < devices->list.count; i++) {
        const struct gc_device *device = &devices->list.device[i];

        add_gpu(&repair, device->file, device->type,
                gc_lookup_fault(&devices->detected, device->file) != NULL);
    }
    report(findings, &repair);
}

static bool lacks_a_file(const char *files)
{
    char *copy = xstrdup(files), *rest = copy, *file;
    bool lacks = false;

    while ((file = strsep(&rest, ",")))
        lacks |= access(file, F_OK) && errno == ENOENT;
    xfree(copy);
    return lacks;
}

void gc_repair_by_files(struct gc_findings *findings, const node_record_t *node,
                        const struct gc_load *load)
{
    struct repair repair = {.node = node, .load = load};
    unsigned count;
    char **files = gc_gresconf_gpu_files(load->file, &count);

    for (unsigned i = 0; i < count; i++) {
        const struct gc_line *line = gc_nodeconf_line_of(load->lines, files[i]);
        /* Slurm drops a Type that slurm.conf does not have. */
        bool has_type = line && line->type && xstrcasestr(node->config_ptr->gres, line->type);

        add_gpu(&repair, files[i], has_type ? line->type : NULL, lacks_a_file(files[i]));
    }
    report(findings, &repair);
    xfree_array(files);
}
