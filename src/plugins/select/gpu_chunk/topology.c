/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/topology.h"

#include "src/common/xhash.h"

static enum gc_topology kind;
static unsigned *leaf_at; /* by node index; NULL until it is needed */
static int leaf_at_count;
static unsigned leaf_count;

/* An address is the names of a node's switches from the top, and then its own. */
struct leaf {
    char *address;
    uint32_t switches_length;
    unsigned number;
};

static void identify_leaf(void *item, const char **key, uint32_t *length)
{
    *key = ((struct leaf *)item)->address;
    *length = ((struct leaf *)item)->switches_length;
}

static void destroy_leaf(void *item)
{
    xfree(((struct leaf *)item)->address);
    xfree(item);
}

static unsigned number_leaf(xhash_t *leaves, const node_record_t *node)
{
    char *address = gc_compat_can_change_switch(node) ? NULL : gc_compat_node_address(node);
    uint32_t length;
    struct leaf *leaf;

    if (!address)
        return 0;
    length = (uint32_t)(strlen(address) - strlen(node->name));
    leaf = xhash_get(leaves, address, length);
    if (leaf) {
        xfree(address);
        return leaf->number;
    }
    leaf = xmalloc(sizeof(*leaf));
    *leaf = (struct leaf){address, length, ++leaf_count};
    xhash_add(leaves, leaf);
    return leaf->number;
}

static void read_leaves(void)
{
    xhash_t *leaves = xhash_init(identify_leaf, destroy_leaf);

    leaf_at_count = node_record_count;
    leaf_at = xcalloc((size_t)leaf_at_count + 1, sizeof(*leaf_at));
    for (int i = 0; i < leaf_at_count; i++)
        if (node_record_table_ptr[i])
            leaf_at[i] = number_leaf(leaves, node_record_table_ptr[i]);
    xhash_free(leaves);
}

void gc_topology_reset(void)
{
    kind = gc_compat_topology();
    xfree(leaf_at);
    leaf_at_count = 0;
    leaf_count = 0;
}

bool gc_topology_matters(void)
{
    return kind != GC_TOPOLOGY_NONE;
}

unsigned gc_topology_leaf_count(void)
{
    if (kind == GC_TOPOLOGY_TREE && !leaf_at)
        read_leaves();
    return leaf_count;
}

unsigned gc_topology_leaf(const node_record_t *node)
{
    return (int)node->index < leaf_at_count && !gc_compat_can_change_switch(node)
               ? leaf_at[node->index]
               : 0;
}
