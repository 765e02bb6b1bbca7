/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job of a history comes to on each of its nodes, and whether chunks allow that. */
#ifndef GC_REPLAY_DEMAND_H
#define GC_REPLAY_DEMAND_H

#include "common/replay/cluster.h"

struct gc_demand {
    uint32_t nodes;              /* 0 if the job cannot run */
    uint32_t gpus, cpus, memory; /* on each of them */
    uint32_t seconds;            /* the time limit */
    uint32_t target;
    bool refused; /* chunks refuse what it asked for, so `gpus` is the next count that they allow */
};

/* A total that does not divide is rounded up on each node. */
struct gc_demand gc_demand_of(const struct gc_replay_cluster *cluster,
                              const struct gc_replay_job *job);

/* The query points to `request`, which must start as zeros and may be used again. */
struct gc_query gc_demand_query(const struct gc_demand *demand, struct gc_request *request,
                                uint32_t now);

/* The GPUs that it holds on idle nodes, with those that ChunkRound adds; 0 if it cannot run. */
uint64_t gc_demand_granted(const struct gc_replay_cluster *cluster, const struct gc_demand *demand);

#endif
