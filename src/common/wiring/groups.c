/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/wiring/groups.h"

#include <stdlib.h>

enum {
    MAX_WIDTHS = 32, /* that get a division of their own, besides the islands */
};

/* All devices, divided by one least width or nearness. A group is named by its lowest device. */
struct division {
    int64_t weight;
    uint16_t group[GC_MAX_DEVICES], size[GC_MAX_DEVICES];
    struct gc_set firm;
};

/* The last division is that into islands. */
struct gc_groups {
    const struct gc_wiring *wiring;
    unsigned count;
    struct division division[GC_NEAR_PACKAGE + MAX_WIDTHS + 1];
};

static bool joins(struct gc_pair pair, struct gc_pair least)
{
    return pair.links >= least.links && pair.nearness >= least.nearness;
}

/* Collects the group of `first`, and says whether all its pairs are joined. */
static bool flood(const struct gc_wiring *wiring, struct division *division, unsigned first,
                  struct gc_pair least, struct gc_set *seen)
{
    uint16_t queue[GC_MAX_DEVICES] = {(uint16_t)first};
    unsigned size = 1, joined = 0;

    gc_set_add(seen, first);
    for (unsigned done = 0; done < size; done++) {
        division->group[queue[done]] = (uint16_t)first;
        for (unsigned other = 0; other < wiring->count; other++) {
            if (!joins(gc_wiring_pair(wiring, queue[done], other), least))
                continue;
            joined++;
            if (!gc_set_has(seen, other))
                queue[size++] = (uint16_t)other;
            gc_set_add(seen, other);
        }
    }
    division->size[first] = (uint16_t)size;
    return joined == size * (size - 1);
}

static void divide(struct gc_groups *groups, struct gc_pair least)
{
    struct division *division = &groups->division[groups->count++];
    bool all_firm = least.links == 1 || least.nearness == GC_NEAR_PACKAGE;
    struct gc_set seen = {0};

    division->weight = gc_closeness(least.links ? GC_NEAR_PACKAGE : least.nearness);
    for (unsigned first = 0; first < groups->wiring->count; first++) {
        bool complete;

        if (gc_set_has(&seen, first))
            continue;
        complete = flood(groups->wiring, division, first, least, &seen);
        if (all_firm || (least.links && complete && division->size[first] >= 3))
            gc_set_add(&division->firm, first);
    }
}

struct gc_groups *gc_groups_create(const struct gc_wiring *wiring)
{
    struct gc_groups *groups = calloc(1, sizeof(*groups));
    bool occurs[GC_MAX_LINKS + 1] = {0};

    if (!groups)
        return NULL;
    groups->wiring = wiring;
    for (unsigned i = 0; i < wiring->count * wiring->count; i++)
        occurs[wiring->pair[i].links] = true;
    for (unsigned nearness = GC_NEAR_PACKAGE; nearness; nearness--)
        divide(groups, (struct gc_pair){.nearness = nearness});
    for (unsigned links = GC_MAX_LINKS; links > 1; links--)
        if (occurs[links] && groups->count < GC_NEAR_PACKAGE + MAX_WIDTHS)
            divide(groups, (struct gc_pair){.links = links});
    divide(groups, (struct gc_pair){.links = 1});
    return groups;
}

bool gc_groups_allow(const struct gc_groups *groups, unsigned size)
{
    for (unsigned i = 0; i < groups->count; i++) {
        const struct division *division = &groups->division[i];

        GC_SET_EACH (group, &division->firm)
            if (division->size[group] > size && division->size[group] % size)
                return false;
    }
    return true;
}

static struct gc_set cut_by(const struct division *division, const uint16_t *chunk, unsigned size)
{
    uint16_t held[GC_MAX_DEVICES] = {0};
    struct gc_set cut = {0};

    for (unsigned i = 0; i < size; i++)
        held[division->group[chunk[i]]]++;
    for (unsigned i = 0; i < size; i++) {
        unsigned group = division->group[chunk[i]];

        if (held[group] < size && held[group] < division->size[group])
            gc_set_add(&cut, group);
    }
    return cut;
}

bool gc_groups_cut_by(const struct gc_groups *groups, const uint16_t *chunk, unsigned size)
{
    for (unsigned i = 0; i < groups->count; i++) {
        struct gc_set cut = cut_by(&groups->division[i], chunk, size);

        if (gc_set_count(&cut))
            return true;
    }
    return false;
}

bool gc_groups_unsound(const struct gc_groups *groups, const uint16_t *chunk, unsigned size)
{
    const struct division *islands = &groups->division[groups->count - 1];

    for (unsigned i = 0; i < groups->count; i++) {
        struct gc_set cut = cut_by(&groups->division[i], chunk, size);

        gc_set_keep(&cut, &groups->division[i].firm);
        if (gc_set_count(&cut))
            return true;
    }
    return islands->size[islands->group[chunk[0]]] > size &&
           gc_wiring_bond(groups->wiring, chunk, size).pieces > 1;
}

int gc_groups_find_unsound(const struct gc_groups *groups, const uint16_t *order, unsigned size)
{
    for (unsigned first = 0; first < groups->wiring->count; first += size)
        if (gc_groups_unsound(groups, order + first, size))
            return (int)first;
    return -1;
}

int64_t gc_groups_damage(const struct gc_groups *groups, const uint16_t *order, unsigned size)
{
    int64_t damage = 0;

    for (unsigned i = 0; i < groups->count; i++) {
        struct gc_set all = {0};

        for (unsigned first = 0; first < groups->wiring->count; first += size) {
            struct gc_set cut = cut_by(&groups->division[i], order + first, size);

            gc_set_merge(&all, &cut);
        }
        damage += groups->division[i].weight * gc_set_count(&all);
    }
    return damage;
}

/* How many devices are in groups of this size. */
static unsigned count_in_size(const struct division *division, unsigned count, unsigned size)
{
    unsigned devices = 0;

    for (unsigned device = 0; device < count; device++)
        devices += division->size[division->group[device]] == size;
    return devices;
}

bool gc_groups_uneven(const struct gc_groups *groups)
{
    unsigned count = groups->wiring->count;

    for (unsigned i = 0; i < groups->count; i++) {
        const struct division *division = &groups->division[i];

        GC_SET_EACH (group, &division->firm) {
            unsigned size = division->size[group];
            unsigned devices = size > 1 ? count_in_size(division, count, size) : 0;

            if (2 * devices > count && devices < count)
                return true;
        }
    }
    return false;
}

unsigned gc_groups_devices_in(const struct gc_groups *groups, unsigned size)
{
    unsigned most = 0;

    for (unsigned i = 0; i < groups->count; i++) {
        unsigned devices = count_in_size(&groups->division[i], groups->wiring->count, size);

        if (devices > most)
            most = devices;
    }
    return most;
}
