/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <stdlib.h>

#include "common/chunk/blank.h"
#include "unit.h"

/* A ~ stands for each character that is blanked. */
static const struct {
    const char *text, *blanked;
} cases[] = {
    {"Name=gpu ChunkSizes=1,2 File=a\n", "Name=gpu ~~~~~~~~~~~~~~ File=a\n"},
    {"chunkorder=1,0\tCHUNKROUND=up\r\n", "~~~~~~~~~~~~~~\t~~~~~~~~~~~~~\r\n"},
    {"A=b ChunkSizes = \"1, 2\" C=d", "A=b ~~~~~~~~~~~~~~~~~~~ C=d"},
    {"ChunkSizes=1,\\\n2 A=b\n", "~~~~~~~~~~~~~\\\n~ A=b\n"},
    {"Chunk\\ # why\r\nSizes=2", "~~~~~\\ # why\r\n~~~~~~~"},
    {"ChunkSizes=2#ChunkOrder=0,1\nChunkSizes=4", "~~~~~~~~~~~~#ChunkOrder=0,1\n~~~~~~~~~~~~"},
    {"ChunkSizes=\nName=gpu", "~~~~~~~~~~~\nName=gpu"},
    {"ChunkSizes=2\\", "~~~~~~~~~~~~\\"},
    {"File=a\\#b ChunkSizes=2", "File=a\\#b ~~~~~~~~~~~~"},
    {"Type=\"a ChunkSizes=2\"", NULL},
    {"Type=ChunkSizes=2", NULL},
    {"MyChunkSizes=2 ChunkSizesToo=2 ChunkSize=2 ChunkSizes", NULL},
    {"AutoDetect=nvml\nNodeName=a autodetect = \"nvml\" Name=gpu",
     "AutoDetect=off~\nNodeName=a autodetect = off~~~ Name=gpu"},
    {"AutoDetect=nv\\\nml#nvml", "AutoDetect=of\\\nf~#nvml"},
    {"AutoDetect=rsmi Type=nvml AutoDetect=nvml2", NULL},
    {"", NULL},
};

static bool is_nvml(const char *autodetect)
{
    return !strcmp(autodetect, "nvml");
}

START_TEST(only_our_keys_and_their_values_are_blanked)
{
    char *text = strdup(cases[_i].text);
    char *expected = strdup(cases[_i].blanked ? cases[_i].blanked : cases[_i].text);

    for (char *c = expected; (c = strchr(c, '~'));)
        *c = ' ';
    gc_blank_keys(text, strlen(text), is_nvml);
    ck_assert_str_eq(text, expected);
    free(text);
    free(expected);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_our_keys_and_their_values_are_blanked, 0, UNIT_COUNT(cases));
}
