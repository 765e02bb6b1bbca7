/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/locate.h"

#include <sys/mman.h>

#include "cli/inspect.h"
#include "cli/nodes.h"
#include "slurm/gpustate.h"
#include "slurm/indexes.h"

/* The node's GPUs are loaded in a child process, with which this is shared. */
struct search {
    const node_record_t *node;
    const char *gpus;
    struct gc_set indexes;
    int rc;
    struct gc_error err;
};

/* lspci leaves out a domain of 0, and the kernel's Xid messages leave out the function. */
static bool parse_address(const char *name, struct gc_pci *pci)
{
    char address[2 * GC_PCI_TEXT];

    snprintf(address, sizeof(address), "%s%s%s",
             strchr(name, ':') == strrchr(name, ':') ? "0000:" : "", name,
             strchr(name, '.') ? "" : ".0");
    return gc_pci_parse(address, pci);
}

static int find_gpu(struct search *search, const struct gc_merged *list, const char *name)
{
    struct gc_pci pci;
    bool is_address = parse_address(name, &pci), found = false;

    for (unsigned i = 0; i < list->count; i++) {
        const struct gc_gpu *gpu = list->device[i].gpu;

        if (gpu && (is_address ? gpu->pci.known && !gc_pci_compare(&gpu->pci, &pci)
                               : !xstrcasecmp(gpu->uuid, name))) {
            gc_set_add(&search->indexes, i);
            found = true;
        }
    }
    if (found || !gc_indexes_parse(&search->indexes, name, &search->err))
        return 0;
    return gc_fail(&search->err,
                   "the driver shows no GPU of node %s whose UUID or PCI address is '%s'; "
                   "'gpu-chunk check -N %s' lists the indexes",
                   search->node->name, name, search->node->name);
}

static void find_gpus(const struct gc_merged *list, void *arg)
{
    struct search *search = arg;
    const gres_node_state_t *gpus = gc_gpustate_find(search->node->gres_list);
    uint64_t configured = gpus ? gc_gpustate_configured(gpus, NULL) : 0;
    char *names = xstrdup(search->gpus), *rest = names;

    search->rc = 0;
    /* The GPUs behind a lost one would now get other indexes than the running slurmd gave them. */
    if (list->count != configured)
        search->rc = gc_fail(&search->err,
                             "node %s shows %u of its %" PRIu64 " GPUs, so their indexes cannot "
                             "be told; give an index, or drain the node with scontrol",
                             search->node->name, list->count, configured);
    while (!search->rc && rest)
        search->rc = find_gpu(search, list, strsep(&rest, ","));
    xfree(names);
}

static int search_node(struct search *search, node_record_t *node)
{
    const struct gc_cli_source this_machine = {0};
    struct gc_findings findings = {.subject = node->name};
    struct gc_gresconf file;
    const struct gc_inspection inspection = {node, &file, &this_machine, .visit = find_gpus,
                                             .arg = search};

    search->node = node;
    search->rc =
        gc_fail(&search->err, "cannot list the GPUs of node %s; run 'gpu-chunk check -N %s'",
                node->name, node->name);
    /* The findings are for check to print. */
    if (!gc_gresconf_read(&file, GC_LINES_OF_NODE, node->name, &search->err) &&
        !gc_findings_keep_for_json(&findings, &search->err)) {
        gc_inspect(&findings, &inspection);
        fclose(findings.kept);
    }
    gc_gresconf_clear(&file);
    return search->rc;
}

int gc_locate_gpus(struct gc_set *indexes, const char *name, const char *gpus, struct gc_error *err)
{
    struct search *search;
    node_record_t *node;
    int rc;

    gc_nodes_read();
    node = find_node_record2((char *)name);
    if (!node || !gc_nodes_here(node))
        return gc_fail(err,
                       "'%s' is no list of indexes, and a UUID or PCI address works only on the "
                       "node itself; slurm.conf does not make this machine '%s'",
                       gpus, name);
    search = mmap(NULL, sizeof(*search), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (search == MAP_FAILED)
        return gc_fail(err, "out of memory");
    search->gpus = gpus;
    rc = search_node(search, node);
    *indexes = search->indexes;
    *err = search->err;
    munmap(search, sizeof(*search));
    return rc;
}
