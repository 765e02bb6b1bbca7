/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/state/switches.h"

#include "src/common/xhash.h"

/* A node's address is the names of its switches from the top, and then its own, with dots between.
 */
struct known_switch {
    char *path; /* the part of an address that ends with this switch */
    unsigned number;
};

static void identify_switch(void *item, const char **key, uint32_t *length)
{
    *key = ((struct known_switch *)item)->path;
    *length = (uint32_t)strlen(*key);
}

static void destroy_switch(void *item)
{
    xfree(((struct known_switch *)item)->path);
    xfree(item);
}

static unsigned number_switch(xhash_t *known, struct gc_switch_level *level, const char *path)
{
    struct known_switch *found = xhash_get_str(known, path);

    if (!found) {
        found = xmalloc(sizeof(*found));
        *found = (struct known_switch){xstrdup(path), ++level->count};
        xhash_add(known, found);
    }
    return found->number;
}

static void read_address(struct gc_network *network, xhash_t *known, const node_record_t *node)
{
    char *path = gc_compat_can_change_switch(node) ? NULL : gc_compat_node_address(node);
    char *end = path && strlen(path) > strlen(node->name)
                    ? path + strlen(path) - strlen(node->name) - 1
                    : NULL;

    for (unsigned height = 0; end && height < GC_MAX_LEVELS; height++, end = strrchr(path, '.')) {
        struct gc_switch_level *level = &network->levels[height];

        *end = '\0';
        if (height == network->level_count) {
            level->of_node = xcalloc((size_t)node_record_count, sizeof(*level->of_node));
            network->level_count++;
        }
        /* A tree whose tops differ in height has levels with no switch. */
        if (strspn(path, ".") < strlen(path))
            level->of_node[node->index] = number_switch(known, level, path);
    }
    xfree(path);
}

/*
 * Blocks pair up in the order of topology.conf, which no call tells. It is nearly always that of
 * their nodes; where it is not, cons_tres turns our choice down and makes its own.
 */
static void pair_blocks(struct gc_network *network)
{
    network->has_blocks = true;
    while (network->level_count && network->level_count < GC_MAX_LEVELS &&
           network->levels[network->level_count - 1].count > 1) {
        const struct gc_switch_level *below = &network->levels[network->level_count - 1];
        struct gc_switch_level *level = &network->levels[network->level_count++];

        level->count = (below->count + 1) / 2;
        level->of_node = xcalloc((size_t)node_record_count, sizeof(*level->of_node));
        for (int i = 0; i < node_record_count; i++)
            level->of_node[i] = (below->of_node[i] + 1) / 2;
    }
}

void gc_switches_open(struct gc_switches *switches)
{
    *switches = (struct gc_switches){.topology = gc_compat_topology()};
}

void gc_switches_close(struct gc_switches *switches)
{
    for (unsigned height = 0; height < switches->network.level_count; height++)
        xfree(switches->network.levels[height].of_node);
    *switches = (struct gc_switches){0};
}

const struct gc_network *gc_switches_network(struct gc_switches *switches)
{
    if ((switches->topology == GC_TOPOLOGY_TREE || switches->topology == GC_TOPOLOGY_BLOCKS) &&
        !switches->is_read) {
        xhash_t *known = xhash_init(identify_switch, destroy_switch);

        for (int i = 0; i < node_record_count; i++)
            if (node_record_table_ptr[i])
                read_address(&switches->network, known, node_record_table_ptr[i]);
        xhash_free(known);
        if (switches->topology == GC_TOPOLOGY_BLOCKS)
            pair_blocks(&switches->network);
        switches->is_read = true;
    }
    return switches->topology == GC_TOPOLOGY_NONE || switches->network.level_count
               ? &switches->network
               : NULL;
}
