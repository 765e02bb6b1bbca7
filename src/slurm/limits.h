/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether the GPUs that rounding adds take a job past a limit that refuses jobs at submit. */
#ifndef GC_SLURM_LIMITS_H
#define GC_SLURM_LIMITS_H

#include "common/place/offer.h"
#include "slurm/compat_ctld.h"

struct gc_job_owner {
    uint32_t user;
    part_record_t *partition;
    slurmdb_assoc_rec_t *association; /* NULL without accounting */
    slurmdb_qos_rec_t *qos;
};

/* `raised` is the count on each node. It takes the accounting locks. */
bool gc_limits_deny_rounding(const struct gc_job_owner *owner, const struct gc_query *query,
                             uint64_t raised);

#endif
