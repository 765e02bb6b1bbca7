/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A waiting job's request, from what the controller tells a client of it. */
#ifndef GC_CLI_ASKED_H
#define GC_CLI_ASKED_H

#include "common/place/request.h"
#include "slurm/compat.h"

struct gc_asked {
    struct gc_request request;   /* it has no wants if the job asks for no GPU */
    unsigned possible_max_nodes; /* a limit that the job may or may not have named, or 0 */
    gc_list_t *gres;             /* owns their Types */
};

/* False if Slurm's parser rejects the job's GRES. Either way, release it with gc_asked_clear(). */
bool gc_asked_read(struct gc_asked *asked, const slurm_job_info_t *job);
void gc_asked_clear(struct gc_asked *asked);

#endif
