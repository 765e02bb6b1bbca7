/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shows a node's layout and drained GPUs in its Comment, or in Extra if an admin uses the Comment.
 */
#ifndef GC_SELECT_PUBLISH_H
#define GC_SELECT_PUBLISH_H

#include "plugins/select/gpu_chunk/layouts/table.h"

/* Needs the node write lock. */
void gc_publish(const struct gc_table *table, node_record_t *node);

/*
 * Puts back what an admin has replaced since `*checked`, and sets that. It only fills empty fields,
 * so a read lock will do.
 */
void gc_publish_missing(const struct gc_table *table, time_t *checked);

#endif
