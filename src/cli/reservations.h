/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What reservations take of each node, as far as the controller tells a client. */
#ifndef GC_CLI_RESERVATIONS_H
#define GC_CLI_RESERVATIONS_H

#include "cli/snapshot.h"

struct gc_reserved_part {
    /* Slurm does not tell which GPUs a reservation has, so this stands for all of the node's. */
    bool gpus;
    unsigned cores;
    bool outside; /* the job must run in its reservation, and that lacks the node */
};

/*
 * What is kept, at any time from now to `until`, from a job whose reservations are `own`, which may
 * be NULL. The result goes by the controller's index of nodes; xfree() it.
 */
struct gc_reserved_part *gc_reservations_find(const struct gc_snapshot *snapshot, const char *own,
                                              time_t until);

#endif
