/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The calls into Slurm's own gres/gpu plugin, to which ours is linked. */
#ifndef GC_GRES_STOCK_H
#define GC_GRES_STOCK_H

#include "slurm/devices.h"

extern const struct gc_stock_gres gc_stock_gres;

#endif
