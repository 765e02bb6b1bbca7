/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/typegroup.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-"

/* A file name that may end in a number. */
struct numbered {
    int stem;    /* the length of what comes before the number */
    long number; /* or -1 */
};

/* As in t4 or mi250x. */
static bool has_model_number(const char *part, size_t length)
{
    return length > 1 && strcspn(part, DIGITS) < length;
}

static bool is_better_part(const char *part, size_t length, const char *best)
{
    if (has_model_number(part, length) != has_model_number(best, strlen(best)))
        return has_model_number(part, length);
    return length > strlen(best);
}

/*
 * A Type need only be part of the detected name. It is the longest part that gres.conf, slurm.conf
 * and --gres all take as it is, and if it can be, one with the model's number.
 */
static void make_type(char type[static GC_MAX_TYPE_LENGTH + 1], const char *name)
{
    *type = '\0';
    while (name && *(name += strspn(name, "_"))) {
        size_t run = strspn(name, WORD), length = run;

        while (length && name[length - 1] == '_')
            length--;
        if (is_better_part(name, length, type))
            snprintf(type, GC_MAX_TYPE_LENGTH + 1, "%.*s", (int)length, name);
        name += run ? run : 1;
    }
}

void gc_typegroup_take(struct gc_typegroup *group, const struct gc_gpus *gpus, struct gc_set *left)
{
    char type[sizeof(group->type)];

    make_type(group->type, gpus->gpu[gc_set_next(left, 0)].type);
    group->count = 0;
    GC_SET_EACH (index, left) {
        make_type(type, gpus->gpu[index].type);
        if (strcasecmp(type, group->type) != 0)
            continue;
        group->member[group->count++] = &gpus->gpu[index];
        gc_set_remove(left, index);
    }
}

bool gc_typegroup_can_name(const char *file)
{
    return file && !strpbrk(file, " \"#\\[]");
}

/* A number with a leading zero keeps it in the stem. */
static struct numbered split_number(const char *file)
{
    size_t end = strlen(file), stem = end;

    while (stem && end - stem < 6 && isdigit((unsigned char)file[stem - 1]))
        stem--;
    while (stem + 1 < end && file[stem] == '0')
        stem++;
    return (struct numbered){(int)stem, stem < end ? strtol(file + stem, NULL, 10) : -1};
}

long gc_typegroup_file_number(const char *file)
{
    return split_number(file).number;
}

/* How many members from `first` on differ only in their numbers. */
static unsigned count_alike(const struct gc_typegroup *group, unsigned first)
{
    const char *file = group->member[first]->file;
    struct numbered name = split_number(file);
    unsigned count = 1;

    for (; name.number >= 0 && !strchr(file, ',') && first + count < group->count; count++) {
        const char *other = group->member[first + count]->file;
        struct numbered next = split_number(other);

        if (next.number < 0 || next.stem != name.stem || strncmp(file, other, name.stem) != 0)
            break;
    }
    return count;
}

/* The ranges keep the device order, so the chunks are the same with AutoDetect and without. */
static void print_files(const struct gc_gpu *const *members, unsigned count)
{
    const char *file = members[0]->file;

    if (count == 1) {
        printf(" %s=%s", strchr(file, ',') ? "MultipleFiles" : "File", file);
        return;
    }
    printf(" File=%.*s[", split_number(file).stem, file);
    for (unsigned i = 0; i < count; i++) {
        long first = split_number(members[i]->file).number, last = first;

        printf("%s%ld", i ? "," : "", first);
        for (; i + 1 < count && split_number(members[i + 1]->file).number == last + 1; i++)
            last++;
        if (last > first)
            printf("-%ld", last);
    }
    putchar(']');
}

void gc_typegroup_print(const struct gc_typegroup *group, const char *prefix,
                        const struct gc_suggestion *suggestion)
{
    for (unsigned first = 0, count; first < group->count; first += count) {
        count = count_alike(group, first);
        printf("%sName=gpu%s%s", prefix, *group->type ? " Type=" : "", group->type);
        print_files(group->member + first, count);
        fputs(" ChunkSizes=", stdout);
        gc_numbers_print(stdout, suggestion->sizes.value, suggestion->sizes.count, ',');
        if (suggestion->reordered) {
            fputs(" ChunkOrder=", stdout);
            gc_numbers_print(stdout, suggestion->order.value, suggestion->order.count, ',');
        }
        puts(suggestion->round_up ? " ChunkRound=up" : "");
    }
}
