/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/report.h"

/* Slurm reads this as a 16-bit protocol version of 0 and a record count. */
#define REPORT_MARK 0x00006763

void gc_report_pack(const struct gc_report *report, buf_t *buffer)
{
    if (report->kind == GC_REPORT_NONE)
        return;
    pack32(REPORT_MARK, buffer);
    pack16(report->kind, buffer);
    packstr(report->text, buffer);
}

void gc_report_unpack(struct gc_report *report, buf_t *buffer)
{
    uint32_t start = get_buf_offset(buffer), mark, length;
    uint16_t kind;
    char *text;

    *report = (struct gc_report){GC_REPORT_NONE, NULL};
    if (unpack32(&mark, buffer) || mark != REPORT_MARK) {
        set_buf_offset(buffer, start);
        return;
    }
    if (unpack16(&kind, buffer) || unpackmem_ptr(&text, &length, buffer) || !length ||
        (kind != GC_REPORT_LAYOUT && kind != GC_REPORT_FAULT)) {
        report->kind = GC_REPORT_FAULT;
        report->text = xstrdup("gres/gpu: cannot read the node's chunk layout; "
                               "upgrade slurm-gpu-chunk on the controller first");
        return;
    }
    report->kind = kind;
    report->text = xstrndup(text, length - 1);
}
