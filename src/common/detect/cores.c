/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/detect/cores.h"

#include <ctype.h>
#include <hwloc.h>
#include <stdlib.h>
#include <string.h>

/* Slurm lets brackets stand around a list. */
static bool take_number(const char **text, unsigned long *number)
{
    char *end;

    *text += strspn(*text, " [");
    if (!isdigit((unsigned char)**text))
        return false;
    *number = strtoul(*text, &end, 10);
    *text = end + strspn(end, " ]");
    return *number < GC_MAX_CPUS;
}

static bool take_range(const char **text, hwloc_bitmap_t set)
{
    unsigned long first, last;

    if (!take_number(text, &first))
        return false;
    last = first;
    if (**text == '-') {
        ++*text;
        if (!take_number(text, &last) || last < first)
            return false;
    }
    return !hwloc_bitmap_set_range(set, (unsigned)first, (int)last);
}

/* hwloc's own parser reads 010 as octal and takes ranges with no end. NULL if it is no list. */
static hwloc_bitmap_t parse(const char *list)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();

    while (set && list && *list) {
        if (!take_range(&list, set) || (*list && *list++ != ',')) {
            hwloc_bitmap_free(set);
            return NULL;
        }
    }
    return set;
}

int gc_cores_extent(const char *list)
{
    hwloc_bitmap_t set = parse(list);
    int extent = set ? hwloc_bitmap_last(set) + 1 : -1;

    hwloc_bitmap_free(set);
    return extent;
}

bool gc_cores_equal(const char *a, const char *b)
{
    hwloc_bitmap_t first = parse(a), second = parse(b);
    bool equal = first && second && hwloc_bitmap_isequal(first, second);

    hwloc_bitmap_free(first);
    hwloc_bitmap_free(second);
    return equal;
}

int gc_cores_check(const char *cores, const struct gc_shape *shape, struct gc_error *err)
{
    int last = (int)(shape->sockets * shape->cores_per_socket) - 1;
    hwloc_bitmap_t set = parse(cores);
    char outside[256];
    int rc = 0;

    if (!set)
        return gc_fail(err, "Cores=%s is not a list of cores, such as 0-3,8", cores);
    if (last >= 0 && hwloc_bitmap_last(set) > last) {
        hwloc_bitmap_clr_range(set, 0, last);
        hwloc_bitmap_list_snprintf(outside, sizeof(outside), set);
        rc = gc_fail(err,
                     "Cores=%s: %s is out of range, as the node has cores 0-%d; list Slurm's core "
                     "numbers, not thread numbers",
                     cores, outside, last);
    }
    hwloc_bitmap_free(set);
    return rc;
}

char *gc_cores_widen(const char *cores, const struct gc_shape *shape)
{
    hwloc_bitmap_t set = shape->whole_sockets ? parse(cores) : NULL;
    int before = set ? hwloc_bitmap_weight(set) : 0;
    char *text = NULL;

    for (unsigned socket = 0; set && socket < shape->sockets; socket++) {
        int first = (int)(socket * shape->cores_per_socket);
        int last = first + (int)shape->cores_per_socket - 1;
        int found = hwloc_bitmap_next(set, first - 1);

        if (found >= 0 && found <= last)
            hwloc_bitmap_set_range(set, (unsigned)first, last);
    }
    if (set && hwloc_bitmap_weight(set) != before)
        hwloc_bitmap_list_asprintf(&text, set);
    else
        text = strdup(cores);
    hwloc_bitmap_free(set);
    return text;
}
