/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How our commands ask the controller to drain or resume GPUs.
 *
 * They send Slurm's request to update nodes, and name no node in it. Slurm checks that the sender
 * may update nodes, changes nothing, and replies ESLURM_INVALID_NODE_NAME. The preload hands the
 * request to the select plugin in place of that reply. These fields of update_node_msg_t are used:
 *
 *     comment    GC_VERB_DRAIN or GC_VERB_RESUME
 *     features   the nodes
 *     gres       the GPUs' indexes, such as "2-3"; NULL resumes all
 *     reason     the reason for a drain
 *
 * The reply is SLURM_SUCCESS, or RESPONSE_SLURM_RC_MSG with the text of an error.
 */
#ifndef GC_KEYS_DRAIN_H
#define GC_KEYS_DRAIN_H

#define GC_VERB_DRAIN "gpu-chunk drain"
#define GC_VERB_RESUME "gpu-chunk resume"

#endif
