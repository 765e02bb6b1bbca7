/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurmds.h"

#include "cli/client.h"
#include "cli/probe.h"

enum readiness {
    READY,
    NO_PRELOAD,
    NO_PLUGINS,
    NO_REPLY,
    NOT_RUNNING,
    READINESS_COUNT,
};

static const char *const explanations[READINESS_COUNT] = {
    [READY] = "slurmd runs with the preload and our plugins",
    [NO_PRELOAD] = "slurmd lacks the preload, and would stop on reading any chunk key, for any "
                   "node; install slurm-gpu-chunk there and restart it (0.1.0 is listed too, as "
                   "it cannot tell)",
    [NO_PLUGINS] = "slurmd has the preload but runs without our directory on PluginDir, and "
                   "would stop on chunk keys for its GPUs; set PluginDir there and restart it",
    [NO_REPLY] = "slurmd does not answer this machine, so it may lack the preload",
    [NOT_RUNNING] = "slurmd is not running, so whether it would start with the preload is "
                    "not known",
};

static bool is_running(const node_info_t *node)
{
    return node->slurmd_start_time && !IS_NODE_NO_RESPOND(node) && !IS_NODE_FUTURE(node) &&
           !IS_NODE_POWERED_DOWN(node) && !IS_NODE_POWERING_DOWN(node) &&
           !IS_NODE_POWERING_UP(node);
}

static enum readiness readiness_of(const node_info_t *node, const struct gc_probe *probe)
{
    if (!probe->replied)
        return NO_REPLY;
    /* Only a slurmd with the preload reports a layout. Release 0.1.0 does not reply that it has. */
    if (!probe->preloaded)
        return gc_client_layout_text(node) ? READY : NO_PRELOAD;
    /* Without GPUs, a node has no lines that our plugin would have to apply. */
    if (xstrcasestr(node->gres, "gpu") && !(probe->plugindir_at_start && probe->plugindir_now))
        return NO_PLUGINS;
    return READY;
}

static void sort_nodes(const node_info_msg_t *nodes, gc_hostlist_t *names[static READINESS_COUNT])
{
    const node_info_t **asked = xcalloc(nodes->record_count + 1, sizeof(const node_info_t *));
    struct gc_probe *probes = xcalloc(nodes->record_count + 1, sizeof(*probes));
    size_t count = 0;

    for (uint32_t i = 0; i < nodes->record_count; i++) {
        const node_info_t *node = &nodes->node_array[i];

        if (node->name && is_running(node)) {
            probes[count] = (struct gc_probe){.host = node->node_addr, .port = node->port};
            asked[count++] = node;
        } else if (node->name) {
            hostlist_push_host(names[NOT_RUNNING], node->name);
        }
    }
    gc_probe_all(probes, count);
    for (size_t i = 0; i < count; i++)
        hostlist_push_host(names[readiness_of(asked[i], &probes[i])], asked[i]->name);
    xfree(probes);
    xfree(asked);
}

static enum gc_verdict verdict_on(enum readiness readiness, bool has_keys)
{
    if (readiness == READY)
        return GC_OK;
    if (readiness == NO_REPLY || readiness == NOT_RUNNING)
        return GC_UNKNOWN;
    return has_keys ? GC_FAULT : GC_WARNING;
}

void gc_slurmds_check(struct gc_findings *findings, bool has_keys, const node_info_msg_t *nodes)
{
    gc_hostlist_t *names[READINESS_COUNT];

    for (enum readiness i = READY; i < READINESS_COUNT; i++)
        names[i] = hostlist_create(NULL);
    sort_nodes(nodes, names);
    for (enum readiness i = READY; i < READINESS_COUNT; i++) {
        char *subject;

        hostlist_sort(names[i]);
        findings->subject = subject = hostlist_ranged_string_xmalloc(names[i]);
        if (hostlist_count(names[i]))
            gc_find(findings, verdict_on(i, has_keys), "%s", explanations[i]);
        findings->subject = NULL;
        xfree(subject);
        hostlist_destroy(names[i]);
    }
}
