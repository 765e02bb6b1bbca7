/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps shard and mps jobs and other jobs' chunks off each other's GPUs. */
#ifndef GC_SELECT_SHARES_H
#define GC_SELECT_SHARES_H

#include "plugins/select/gpu_chunk/call.h"

/*
 * From a restart of the controller until a node registers, Slurm 22.05 does not know which GPU a
 * share is of, and takes it from GPU 0 even if a job holds that. This takes such nodes out of the
 * call.
 */
void gc_shares_guard(const struct gc_call *call);

/*
 * Up to 23.02, with no share free on the job's sockets, cons_tres takes one from the first GPU that
 * has any, even if a job holds that. After a successful call, this moves it to a GPU that none
 * holds, or fails.
 */
int gc_shares_fix(const struct gc_call *call);

/* What gc_shares_hide_drained() sets aside. It starts as {0}. */
struct gc_hidden_shares {
    struct gc_hidden_count {
        uint64_t *where, count;
    } * counts;
    unsigned count;
};

/*
 * If the job asks for shard or mps, leaves drained GPUs none to give until gc_shares_reveal(). A
 * node whose shares are not known by GPU is taken out of the call.
 */
void gc_shares_hide_drained(const struct gc_call *call, struct gc_hidden_shares *hidden);
void gc_shares_reveal(struct gc_hidden_shares *hidden);

/*
 * Where gres.conf gives neither Type nor Cores, a node's first registration after a restart of the
 * controller makes Slurm forget which GPUs have shares in use. These carry the counts across it.
 * The first returns NULL if there are none; the second takes either, and does not free them.
 */
uint64_t *gc_shares_count(const node_record_t *node);
void gc_shares_restore(const node_record_t *node, const uint64_t *counts);

#endif
