/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef GC_COMMON_BLANK_H
#define GC_COMMON_BLANK_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Overwrites each of our keys and its value with spaces, in the text of a gres.conf. Comments,
 * line breaks and all else stay where they are, so Slurm's messages keep their line numbers.
 * An AutoDetect value of which `turns_off` says so becomes "off".
 */
void gc_blank_keys(char *text, size_t length, bool (*turns_off)(const char *autodetect));

#endif
