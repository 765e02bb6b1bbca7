/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fills the table of layouts: from registrations, from the state file, and from the controller's
 * gres.conf.
 */
#ifndef GC_SELECT_LIFECYCLE_H
#define GC_SELECT_LIFECYCLE_H

#include "plugins/select/gpu_chunk/layouts/table.h"

/* Needs the node write lock. Fails only where the controller must not go on. */
int gc_lifecycle_sync(struct gc_error *err);
void gc_lifecycle_stop(void);

/* False until the first sync, and in a controller without the preload, which has no chunks. */
bool gc_lifecycle_is_live(void);

#endif
