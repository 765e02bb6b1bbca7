/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The GPUs of one Type on the nodes that a submitted job could use. */
#ifndef GC_SUBMIT_SUPPLY_H
#define GC_SUBMIT_SUPPLY_H

#include "common/chunk/layout.h"
#include "common/place/advice.h"
#include "slurm/compat_ctld.h"

typedef const struct gc_layout *gc_layout_source(const node_record_t *node);

struct gc_survey {
    struct gc_supply *supplies;
    size_t count;
    uint64_t unchunked_most, unchunked_total; /* on one node, and on all */
    uint64_t cpus, memory;                    /* of the smallest chunked node */
};

/*
 * False if the job would take whole nodes, or names a partition that does not exist. Either way,
 * release it with gc_survey_clear().
 */
bool gc_survey_take(struct gc_survey *survey, const job_desc_msg_t *job, const char *type,
                    gc_layout_source *layout_of);
void gc_survey_clear(struct gc_survey *survey);

#endif
