/* SPDX-License-Identifier: GPL-2.0-or-later */
/* fake_gpus.conf, and the merge of what it gives. */
#include "common/detect/merge.h"
#include "detection.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct gc_record records[] = {
        {.type = "a10"}, {.type = "a100", .file = "g1", .cores = "0-3"}, {.links = "0,-1"}, {0}};
    struct gc_gpus gpus = {.source = size % 2 ? GC_SOURCE_FAKE : GC_SOURCE_MACHINE};
    struct gc_merged merged;
    struct gc_error err;

    fuzz_parse(gc_fake_parse, data, size, &gpus);
    gc_merge(&merged, records, 4, &gpus, &(struct gc_shape){2, 4, true}, &err);
    assert(merged.count + merged.faults.count == 4);
    gc_merged_clear(&merged);
    gc_gpus_clear(&gpus);
    return 0;
}
