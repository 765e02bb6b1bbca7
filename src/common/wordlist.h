/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef GC_COMMON_WORDLIST_H
#define GC_COMMON_WORDLIST_H

#include <stdbool.h>
#include <stddef.h>

/* Whether the list, which has commas and may be NULL, has the word. */
bool gc_list_has_word(const char *list, const char *word, size_t length);

#endif
