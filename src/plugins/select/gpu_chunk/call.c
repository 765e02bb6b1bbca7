/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/call.h"

static int (*stock)(job_record_t *, bitstr_t *, uint32_t, uint32_t, uint32_t, uint16_t, gc_list_t *,
                    gc_list_t **, GC_TEST_TAIL_PARAMS);

void gc_call_set_stock(void *job_test)
{
    stock = job_test;
}

int gc_call_stock(const struct gc_call *call)
{
    return stock(call->job, call->nodes, call->min_nodes, call->max_nodes, call->req_nodes,
                 call->mode, call->candidates, call->victims, GC_TEST_TAIL_ARGS(call->tail.));
}
