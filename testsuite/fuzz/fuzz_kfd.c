/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The properties of KFD's nodes and links. */
#include "detection.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"1/properties",
                                        "2/properties",
                                        "1/io_links/0/properties",
                                        "2/io_links/0/properties",
                                        "0/properties",
                                        "3/properties",
                                        NULL};

    fuzz_machine("sys/class/kfd/kfd/topology/nodes", names, data, size);
    return 0;
}
