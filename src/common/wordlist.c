/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/wordlist.h"

#include <string.h>

bool gc_list_has_word(const char *list, const char *word, size_t length)
{
    while (list && *list) {
        size_t entry = strcspn(list, ",");

        if (entry == length && !strncmp(list, word, length))
            return true;
        list += entry + (list[entry] == ',');
    }
    return false;
}
