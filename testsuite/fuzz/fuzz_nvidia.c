/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The information files of NVIDIA's procfs, and a card's place in sysfs. */
#include "detection.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"proc/driver/nvidia/gpus/0000:01:00.0/information",
                                        "proc/driver/nvidia/gpus/0000:02:00.0/information",
                                        "sys/bus/pci/devices/0000:01:00.0/local_cpulist",
                                        "sys/bus/pci/devices/0000:01:00.0/numa_node", NULL};

    fuzz_machine(".", names, data, size);
    return 0;
}
