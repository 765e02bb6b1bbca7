/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Changes which GPUs are drained. All of it needs the node write lock. */
#ifndef GC_SELECT_DRAIN_H
#define GC_SELECT_DRAIN_H

#include "plugins/select/gpu_chunk/layouts/table.h"

/* Carries out a request of keys/drain.h on all of its nodes, or fails and changes none. */
int gc_drain_request(struct gc_table *table, const update_node_msg_t *message, uid_t uid,
                     struct gc_error *err);

/*
 * Keeps a node's drains on the same GPUs after its layout has changed. If they cannot be told it
 * drains every GPU, and with no chunks the node. Returns whether the state file is now out of date.
 */
bool gc_drain_follow_layout(struct gc_table *table, node_record_t *node);

#endif
