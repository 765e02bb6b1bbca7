/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From a File or MultipleFiles value of gres.conf to the GPU that the driver has there. */
#ifndef GC_DETECT_LOOKUP_H
#define GC_DETECT_LOOKUP_H

#include "common/detect/gpus.h"

/*
 * The GPU with these files, or else one on the card that any of them leads to; or NULL. `files` are
 * those of one device, with commas between them.
 */
const struct gc_gpu *gc_lookup_gpu(const struct gc_gpus *gpus, const char *files);

/*
 * Why the device is out of service, as in "is not among the driver's GPUs". NULL if it is sound,
 * and also if its files belong to no driver that was read.
 */
const char *gc_lookup_fault(const struct gc_gpus *gpus, const char *files);

#endif
