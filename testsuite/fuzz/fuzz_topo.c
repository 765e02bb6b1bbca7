/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The output of "nvidia-smi topo -m". */
#include "detection.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct gc_gpus gpus = {0};

    fuzz_parse(gc_topo_parse, data, size, &gpus);
    gc_gpus_clear(&gpus);
    return 0;
}
