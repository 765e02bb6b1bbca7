/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Who holds which GPU of each chunked node, as the controller tells it. */
#ifndef GC_CLI_CENSUS_H
#define GC_CLI_CENSUS_H

#include "cli/client.h"

/* Besides a job's id, a holder can be one of these. */
#define GC_HOLDER_NONE 0
#define GC_HOLDER_SHARES (UINT32_MAX - 1) /* jobs with shard or mps */
#define GC_HOLDER_HIDDEN UINT32_MAX       /* a job that the user may not see */

/* The nodes that have one layout. */
struct gc_kind {
    const char *text, *gres;
    struct gc_layout layout;
    unsigned extent;
};

struct gc_counted {
    const node_info_t *info;
    const struct gc_kind *kind;
    uint32_t *holders; /* by index on the node */
    bool available;    /* it takes new jobs */
};

struct gc_census {
    node_info_msg_t *loaded;
    struct gc_kind **kinds;
    size_t kind_count;
    struct gc_counted *nodes; /* in Slurm's order */
    size_t count;
    size_t unchunked; /* nodes with GPUs that show no layout */
};

/* `names` is a host list, or NULL for all. Whatever the result, call gc_census_clear(). */
int gc_census_take(struct gc_census *census, const char *names, struct gc_error *err);
void gc_census_clear(struct gc_census *census);

/* How many chunks of each of the domain's sizes are wholly free. Returns the largest such size. */
unsigned gc_counted_free_chunks(const struct gc_counted *node, const struct gc_domain *domain,
                                unsigned chunks[static GC_MAX_SIZES]);

/* The free chunks of one Type, on available nodes. */
struct gc_tally {
    const char *type;
    uint64_t gpus, free_gpus;
    struct gc_set sizes;                 /* each less one */
    uint64_t chunks[GC_MAX_DEVICES + 1]; /* by size */
};

/* Returns the tallies, to xfree(). */
struct gc_tally *gc_census_tally(const struct gc_census *census, size_t *count);

#endif
