/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/nodes.h"

#include <unistd.h>

/* Slurm gives nodes their Gres only inside a daemon. */
void gc_nodes_read(void)
{
    slurm_conf_node_t **lines;
    int count;

    gres_init();
    init_node_conf();
    build_all_nodeline_info(true, 0);
    count = slurm_conf_nodename_array(&lines);
    for (int i = 0; i < count; i++) {
        gc_hostlist_t *names = hostlist_create(lines[i]->nodenames);
        char *name = hostlist_shift(names);
        node_record_t *node = name ? find_node_record2(name) : NULL;

        if (node && !node->config_ptr->gres)
            node->config_ptr->gres = gres_name_filter(lines[i]->gres, lines[i]->nodenames);
        free(name);
        hostlist_destroy(names);
    }
}

node_record_t *gc_nodes_here(const node_record_t *chosen)
{
    char host[HOST_NAME_MAX + 1] = "";

    gethostname(host, sizeof(host) - 1);
    host[strcspn(host, ".")] = '\0';
    for (int i = 0; i < node_record_count; i++) {
        node_record_t *node = node_record_table_ptr[i];

        if (node && (!chosen || node == chosen) &&
            (!xstrcmp(node->node_hostname, host) || !xstrcmp(node->comm_name, "127.0.0.1")))
            return node;
    }
    return NULL;
}
