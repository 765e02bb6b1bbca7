/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef GC_CLI_PREVIEW_COMMAND_H
#define GC_CLI_PREVIEW_COMMAND_H

#include "cli/cli.h"

extern const struct gc_command gc_command_preview;

#endif
