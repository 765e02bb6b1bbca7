/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fills the table of layouts: from registrations, from the state file, and from the controller's
 * gres.conf.
 */
#ifndef GC_SELECT_LIFECYCLE_H
#define GC_SELECT_LIFECYCLE_H

#include "keys/keys.h"
#include "plugins/select/gpu_chunk/layouts/saver.h"
#include "slurm/report.h"

/* All that is kept of layouts. A variable `name` starts as GC_LAYOUTS_INITIALIZER(name). */
struct gc_layouts {
    struct gc_table table;
    struct gc_saver saver;
    struct gc_controller_hooks hooks;
    char *state_path; /* NULL until we are live */
    time_t published; /* see gc_publish_missing() */
    /* Between the two halves of a registration. */
    struct {
        const char *node;
        struct gc_report report;
        uint64_t *shares;
    } arriving;
};

#define GC_LAYOUTS_INITIALIZER(name)                                                \
    {                                                                               \
        .table = GC_TABLE_INITIALIZER, .saver = GC_SAVER_INITIALIZER(&(name).table) \
    }

/* Needs the node write lock. Fails only where the controller must not go on. */
int gc_lifecycle_sync(struct gc_layouts *layouts, struct gc_error *err);
void gc_lifecycle_stop(struct gc_layouts *layouts);

/* False until the first sync, and in a controller without the preload, which has no chunks. */
static inline bool gc_lifecycle_is_live(const struct gc_layouts *layouts)
{
    return layouts->state_path != NULL;
}

#endif
