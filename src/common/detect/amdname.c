/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The product name of an AMD GPU. libdrm's own call needs the device open, which a capture or a
 * user outside the render group cannot give, and only looks the ids up in this table.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/detect/backends.h"
#include "common/detect/text.h"

#define LIBDRM_TABLE "/usr/share/libdrm/amdgpu.ids"

/* The table of libdrm 2.4.114, which Debian 12 has, ends before these. */
static const struct {
    unsigned device_id;
    const char *name;
} newer[] = {
    {0x74a0, "AMD Instinct MI300A"},
    {0x74a1, "AMD Instinct MI300X"},
};

static long read_revision(const struct gc_gpu *gpu, const char *root)
{
    char *text = gc_pci_attribute(gpu, root, "revision");
    long revision = text ? strtol(text, NULL, 16) : -1;

    free(text);
    return revision;
}

/* A line is "DEVICE, REVISION, name". With no line for the revision, all others must agree. */
static const char *look_up(char *table, unsigned device_id, long revision)
{
    struct gc_lines lines = {.rest = table};
    const char *found = NULL;
    bool agree = true;
    char *line;

    while ((line = gc_lines_next(&lines))) {
        const char *device = strsep(&line, ","), *listed = strsep(&line, ",");

        if (!line || *device == '#' || strtoul(device, NULL, 16) != device_id)
            continue;
        line = gc_text_trim(line);
        if (strtol(listed, NULL, 16) == revision)
            return line;
        agree = agree && (!found || !strcmp(found, line));
        found = line;
    }
    return agree ? found : NULL;
}

int gc_amd_name(struct gc_gpu *gpu, const char *root, unsigned device_id, struct gc_error *err)
{
    char *table = gc_text_read(LIBDRM_TABLE, GC_MAX_DRIVER_FILE, err);
    const char *name = look_up(table, device_id, read_revision(gpu, root));
    char unnamed[64];
    int rc;

    for (size_t i = 0; !name && i < sizeof(newer) / sizeof(newer[0]); i++)
        if (newer[i].device_id == device_id)
            name = newer[i].name;
    snprintf(unnamed, sizeof(unnamed), "AMD %s%s%04x", gpu->amd.gfx, *gpu->amd.gfx ? " " : "",
             device_id);
    rc = gc_gpu_name(gpu, name ? name : unnamed, err);
    free(table);
    return rc;
}
