/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Preloaded into slurmd, this registers with the report in GC_REPORT_KIND and GC_REPORT_TEXT. */
#include "slurm/report.h"

int gres_node_config_pack(buf_t *buffer)
{
    int (*next)(buf_t *) = dlsym(RTLD_NEXT, "gres_node_config_pack");
    const char *kind = getenv("GC_REPORT_KIND");
    struct gc_report report = {kind ? strtol(kind, NULL, 10) : 0, getenv("GC_REPORT_TEXT")};

    gc_report_pack(&report, buffer);
    return next(buffer);
}
