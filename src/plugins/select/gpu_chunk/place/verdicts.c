/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/place/verdicts.h"

#include "common/hash.h"

enum {
    SLOTS = 8192,
    /* Nobody tells us of some changes, such as to a node's specialized cores. */
    LIFETIME_SECONDS = 64,
    VERDICT_BITS = 3,
};

static int hash_gres(void *item, void *arg)
{
    const gres_job_state_t *gres = ((gres_state_t *)item)->gres_data;
    const uint64_t values[] = {
        ((gres_state_t *)item)->plugin_id,
        gres->type_id,
        gres->gres_per_job,
        gres->gres_per_node,
        gres->gres_per_socket,
        gres->gres_per_task,
        gres->cpus_per_gres,
        gres->mem_per_gres,
        gres->ntasks_per_gres,
    };
    uint64_t *key = arg;

    for (size_t i = 0; i < sizeof(values) / sizeof(*values); i++)
        *key = gc_hash(*key, values[i]);
    return 0;
}

static uint64_t hash_nodes(uint64_t key, const bitstr_t *nodes)
{
    for (unsigned word = 0; nodes && (bitoff_t)word * 64 < gc_compat_bitmap_size(nodes); word++)
        key = gc_hash(key, gc_bits_word(nodes, word));
    return key;
}

/* Backfill asks with and without `share_res`, which counts only through `shares_cores`. */
static uint64_t hash_details(uint64_t key, const job_record_t *job)
{
    const uint8_t *first = (const uint8_t *)job->details, *end = first + sizeof(*job->details);
    const uint8_t *left_out = &job->details->share_res;

    key = gc_hash_bytes(key, first, (size_t)(left_out - first));
    return gc_hash_bytes(key, left_out + 1, (size_t)(end - left_out - 1));
}

struct gc_verdicts gc_verdicts_of(const struct gc_job_test *test)
{
    const struct gc_call *call = test->call;
    const job_record_t *job = call->job;
    struct gc_cluster *cluster = test->cluster;
    const uint64_t values[] = {
        job->job_id,
        job->bit_flags & (GRES_ENFORCE_BIND | GRES_DISABLE_BIND | SPREAD_JOB | JOB_MEM_SET),
        (uintptr_t)job->part_ptr,
        (uint64_t)last_part_update,
        (uint64_t)call->min_nodes << 32 | call->max_nodes,
        call->req_nodes,
        test->shares_cores,
        cluster->version,
        (cluster->now + job->job_id) / LIFETIME_SECONDS,
    };
    uint64_t key = 1;

    if (gc_call_is_reservation(call) || gc_job_is_confined(job))
        return (struct gc_verdicts){0};
    for (size_t i = 0; i < sizeof(values) / sizeof(*values); i++)
        key = gc_hash(key, values[i]);
    key = hash_details(key, job);
    if (job->details->mc_ptr)
        key = gc_hash_bytes(key, job->details->mc_ptr, sizeof(*job->details->mc_ptr));
    list_for_each_ro(job->gres_list_req, hash_gres, &key);
    if (!cluster->verdicts)
        cluster->verdicts = xcalloc(SLOTS, sizeof(*cluster->verdicts));
    return (struct gc_verdicts){
        cluster->verdicts, hash_nodes(hash_nodes(key, call->nodes), job->details->req_node_bitmap)};
}

/* A slot holds this, with the verdict in its lowest bits. */
static uint64_t tag_of(struct gc_verdicts verdicts, struct gc_split split, enum gc_wording wording)
{
    uint64_t key = gc_hash(gc_hash(verdicts.key, split.nodes), wording);

    return gc_hash(gc_hash(key, split.may_be_thin), split.is_plain) & ~(uint64_t)VERDICT_BITS;
}

static uint64_t *slot_of(struct gc_verdicts verdicts, uint64_t tag)
{
    return &verdicts.slots[(tag >> 32) % SLOTS];
}

enum gc_verdict gc_verdicts_find(struct gc_verdicts verdicts, struct gc_split split,
                                 enum gc_wording wording)
{
    uint64_t tag = tag_of(verdicts, split, wording);
    uint64_t rest = verdicts.slots ? *slot_of(verdicts, tag) ^ tag : 0;

    return rest <= GC_FAILS ? (enum gc_verdict)rest : GC_UNTESTED;
}

void gc_verdicts_keep(struct gc_verdicts verdicts, struct gc_split split, enum gc_wording wording,
                      enum gc_verdict verdict)
{
    uint64_t tag = tag_of(verdicts, split, wording);

    if (verdicts.slots)
        *slot_of(verdicts, tag) = tag | verdict;
}
