/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes that a waiting job may use, from what the controller tells a client. */
#ifndef GC_CLI_ELIGIBLE_H
#define GC_CLI_ELIGIBLE_H

#include "slurm/compat.h"

struct gc_eligible {
    bitstr_t *nodes;  /* by the controller's index */
    bool whole_nodes; /* the job is exclusive, so chunks have no say */
    bool is_too_wide; /* a reservation, or a constraint with counts or brackets, narrows them */
};

/* Release it with FREE_NULL_BITMAP(eligible.nodes). */
struct gc_eligible gc_eligible_find(const slurm_job_info_t *job, const partition_info_t *partition,
                                    const node_info_msg_t *nodes);

#endif
