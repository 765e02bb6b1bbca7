/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Layouts from the controller's own gres.conf, for nodes that cannot report theirs. */
#ifndef GC_SELECT_PREDICT_H
#define GC_SELECT_PREDICT_H

#include "plugins/select/gpu_chunk/layouts/table.h"

/* Needs the node write lock. Returns whether the state file is now out of date. */
bool gc_predict_layouts(struct gc_table *table);

#endif
