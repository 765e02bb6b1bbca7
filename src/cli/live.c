/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/live.h"

#include "cli/client.h"
#include "cli/slurmds.h"
#include "cli/waiting.h"

void gc_live_check(struct gc_findings *findings, bool has_keys, const struct gc_node_lines *lines)
{
    node_info_msg_t *nodes;

    findings->subject = "cluster";
    if (!gc_client_controller_answers() || slurm_load_node(0, &nodes, SHOW_ALL | SHOW_LOCAL)) {
        gc_find(findings, GC_UNKNOWN,
                "slurmctld does not answer (%s), so no slurmd and no waiting job was checked",
                slurm_strerror(errno));
        return;
    }
    gc_slurmds_check(findings, has_keys, nodes);
    if (has_keys)
        gc_waiting_check(findings, nodes, lines);
    slurm_free_node_info_msg(nodes);
}
