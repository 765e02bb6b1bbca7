/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From the gres.conf lines of one node to its layout. */
#ifndef GC_SLURM_NODECONF_H
#define GC_SLURM_NODECONF_H

#include "slurm/gresconf.h"

struct gc_nodeconf;

struct gc_node_lines {
    size_t count;
    struct gc_line **lines;
};

/* Returns the lines of each node in Slurm's table, by its index, in one pass over the file. */
struct gc_node_lines *gc_node_lines_deal(const struct gc_gresconf *file);
void gc_node_lines_destroy(struct gc_node_lines *nodes);

/* If so, these set the warning. */
bool gc_line_ignores_links(const struct gc_line *line, struct gc_error *warning);
bool gc_line_ignores_round(const struct gc_line *line, struct gc_error *warning);

/*
 * Checks all that the lines alone can show; NULL if they are wrong. The lines must outlive the
 * result.
 */
struct gc_nodeconf *gc_nodeconf_create(struct gc_line *const *lines, size_t count,
                                       struct gc_error *err);
void gc_nodeconf_destroy(struct gc_nodeconf *conf);

/* The first line with our keys, or NULL. */
const struct gc_line *gc_nodeconf_chunked_line(const struct gc_nodeconf *conf);

/* Whether any line names a GPU's device file. */
bool gc_nodeconf_lists_gpus(const struct gc_nodeconf *conf);

/* The line that names this file, or these MultipleFiles; or NULL. */
const struct gc_line *gc_nodeconf_line_of(const struct gc_nodeconf *conf, const char *file);

/* The settings of that line; NULL if it has none. */
const struct gc_settings *gc_nodeconf_settings(const struct gc_nodeconf *conf, const char *file);

/* Some GPUs that have this Type in slurm.conf, from one line, or with NULL from no line. */
typedef void gc_nodeconf_visit(const struct gc_line *line, const char *type, unsigned count,
                               void *arg);

/* Visits the GPUs that slurm.conf gives the node, in the order of Slurm's merge with gres.conf. */
void gc_nodeconf_walk(const struct gc_nodeconf *conf, const gres_node_state_t *configured,
                      gc_nodeconf_visit *visit, void *arg);

/*
 * The layout that slurmd would arrive at with no detection, where slurm.conf gives the node the
 * GPUs in `configured`.
 */
enum gc_layout_result gc_nodeconf_predict(const struct gc_nodeconf *conf,
                                          const gres_node_state_t *configured,
                                          struct gc_layout *layout, struct gc_error *err);

#endif
