/* SPDX-License-Identifier: GPL-2.0-or-later */
/* NVIDIA's mig-minors. */
#include "detection.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);

    if (text && gc_mig_minor(text, "gpu0/gi1/access") != -1)
        assert(strstr(text, "gpu0/gi1/access"));
    free(text);
    return 0;
}
