/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the controller knows of each node's layout and drained GPUs. It changes only under Slurm's
 * node write lock, so the node read lock is enough to read it.
 */
#ifndef GC_SELECT_TABLE_H
#define GC_SELECT_TABLE_H

#include "common/chunk/drains.h"
#include "slurm/compat_ctld.h"

/* Nodes with the same layout share one of these. */
struct gc_chunks {
    char *text; /* as it is sent and saved */
    char *brief;
    struct gc_layout layout;
    unsigned devices; /* in all its domains */
    unsigned extent;  /* gc_layout_extent() */
    unsigned users;
    struct gc_table *table;
};

enum gc_origin {
    GC_UNSEEN,     /* nothing is known yet */
    GC_CONFIGURED, /* from the controller's gres.conf, which the node may not share */
    GC_REPORTED,   /* from the node, now or before a restart */
    GC_HELD,       /* the node's layout is faulty, or was lost */
};

struct gc_table_entry {
    char *name;
    enum gc_origin origin;
    struct gc_chunks *chunks; /* NULL: not chunked */
    gres_node_state_t *gpus;  /* see gc_table_gpus() */
    uint32_t version;         /* the table's, when the entry was last set */
    struct gc_drains drains;
    struct gc_chunks *numbering; /* the layout that the drains' indexes are of, if that is known */
};

/* It starts as GC_TABLE_INITIALIZER. */
struct gc_table {
    struct gc_table_entry *entries; /* by node index */
    int entry_count;
    uint32_t version;        /* it changes whenever an entry is set, as at each registration */
    bitstr_t *drained_nodes; /* NULL until a node has a drained GPU */
    void *chunks_by_text;
    /* Keeps changes away from gc_table_print(), which runs in the saver's thread. */
    pthread_mutex_t print_lock;
};

#define GC_TABLE_INITIALIZER                    \
    {                                           \
        .print_lock = PTHREAD_MUTEX_INITIALIZER \
    }

/* Returns a reference for gc_table_set() or gc_chunks_release(), or NULL if the text is bad. */
struct gc_chunks *gc_chunks_get(struct gc_table *table, const char *text, struct gc_error *err);
void gc_chunks_release(struct gc_chunks *chunks);

/* Follows Slurm's table of nodes after it has changed, and forgets nodes that are gone. */
void gc_table_reindex(struct gc_table *table);
void gc_table_clear(struct gc_table *table);

/* Never NULL. */
const struct gc_table_entry *gc_table_get(const struct gc_table *table, const node_record_t *node);

/*
 * The node's GPUs, or NULL, without the walk of a locked list. Slurm frees that record only when it
 * deletes nodes or reads its configuration, and tests no job until we have been reindexed.
 */
gres_node_state_t *gc_table_gpus(const struct gc_table *table, const node_record_t *node);

/* Takes over the reference. Returns whether what gc_table_print() writes has changed. */
bool gc_table_set(struct gc_table *table, const node_record_t *node, enum gc_origin origin,
                  struct gc_chunks *chunks);

/* Takes over `drains` and leaves it empty. It makes its own reference to `numbering`. */
void gc_table_set_drains(struct gc_table *table, const node_record_t *node,
                         struct gc_drains *drains, struct gc_chunks *numbering);

/* Whether any of these nodes has a drained GPU. */
bool gc_table_has_drains(const struct gc_table *table, bitstr_t *nodes);

/* Whether jobs may be given the node's GPUs on the strength of what is known. */
bool gc_table_trusts(const node_record_t *node, const struct gc_table_entry *entry);

/* Whether the node cannot register until a job wakes it. */
bool gc_node_is_asleep(const node_record_t *node);

/* Writes the lines of the state file. It needs none of Slurm's locks, and fails without memory. */
int gc_table_print(struct gc_table *table, FILE *lines);

#endif
