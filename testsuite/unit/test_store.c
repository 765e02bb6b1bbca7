/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/chunk/store.h"
#include "unit.h"

#define LINES "n1 gpu:sizes=2;order=0/2/1/3;devices=0/1/2/3\nn2 -\nn3 ?\n"

/* As release 0.1.0 writes it. Every later release must read this. */
static const char format_1[] = "slurm-gpu-chunk state 1\n" LINES "end 6f511369c0f3487d\n";

#define DRAINED "n4 * 1;since=1767225600;reason=ECC%20errors gpu:sizes=2;order=0/1\n"

static const char format_2[] = "slurm-gpu-chunk state 2\n" LINES DRAINED "end 44091c1562d5968f\n";

static char path[] = "/tmp/gpu-chunk-store.XXXXXX";
static char seen[256];

static void create_file(void)
{
    close(mkstemp(path));
}

static void remove_file(void)
{
    char next[sizeof(path) + sizeof(".new")];

    snprintf(next, sizeof(next), "%s.new", path);
    unlink(next);
    unlink(path);
}

static int note(const struct gc_stored *stored, void *unused, struct gc_error *err)
{
    FILE *out = fmemopen(seen, sizeof(seen), "a");

    (void)unused;
    (void)err;
    gc_store_print_node(out, stored);
    return fclose(out);
}

START_TEST(format_1_opens_whole)
{
    char text[sizeof(format_1)];
    struct gc_error err;

    memcpy(text, format_1, sizeof(text));
    ck_assert_msg(!gc_store_parse(text, strlen(text), note, NULL, &err), "%s", err.text);
    ck_assert_str_eq(seen, LINES);
}
END_TEST

START_TEST(format_2_opens_whole)
{
    char text[sizeof(format_2)];
    struct gc_error err;

    memcpy(text, format_2, sizeof(text));
    ck_assert_msg(!gc_store_parse(text, strlen(text), note, NULL, &err), "%s", err.text);
    ck_assert_str_eq(seen, LINES DRAINED);
}
END_TEST

START_TEST(any_damage_is_noticed_before_a_node_is_read)
{
    char text[sizeof(format_1)];
    struct gc_error err;

    for (size_t i = 0; i < strlen(format_1); i++) {
        memcpy(text, format_1, sizeof(text));
        ck_assert_int_eq(gc_store_parse(text, i, note, NULL, &err), -1);
        text[i] ^= 1;
        ck_assert_int_eq(gc_store_parse(text, strlen(format_1), note, NULL, &err), -1);
    }
    ck_assert_str_eq(seen, "");
}
END_TEST

START_TEST(a_missing_file_is_empty_and_a_huge_one_is_refused)
{
    struct gc_error err;

    ck_assert_int_eq(truncate(path, GC_STORE_MAX_BYTES + 1L), 0);
    ck_assert_int_eq(gc_store_load(path, note, NULL, &err), -1);
    unit_assert_contains(err.text, "larger than 256 MiB");
    unlink(path);
    ck_assert_int_eq(gc_store_load(path, note, NULL, &err), 0);
}
END_TEST

/* The second save passes a limit on file size: with the signal it crashes, without it fails. */
START_TEST(a_crash_or_a_full_disk_leaves_the_last_good_file)
{
    const struct rlimit limit = {30, 30}, no_core = {0, 0};
    struct gc_error err;
    int status;

    ck_assert_int_eq(gc_store_save(path, LINES, strlen(LINES), &err), 0);
    ck_assert(gc_store_has_chunks(path));
    if (!fork()) {
        signal(SIGXFSZ, _i ? SIG_IGN : SIG_DFL);
        setrlimit(RLIMIT_CORE, &no_core);
        setrlimit(RLIMIT_FSIZE, &limit);
        _exit(gc_store_save(path, "n1 -\n", strlen("n1 -\n"), &err) ? 1 : 0);
    }
    wait(&status);
    ck_assert(_i ? WEXITSTATUS(status) == 1 : WIFSIGNALED(status));
    ck_assert_int_eq(gc_store_load(path, note, NULL, &err), 0);
    ck_assert_str_eq(seen, LINES);
    ck_assert_int_eq(gc_store_save(path, "n1 -\n", strlen("n1 -\n"), &err), 0);
    ck_assert(!gc_store_has_chunks(path));
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, create_file, remove_file);
    tcase_add_test(tests, format_1_opens_whole);
    tcase_add_test(tests, format_2_opens_whole);
    tcase_add_test(tests, any_damage_is_noticed_before_a_node_is_read);
    tcase_add_test(tests, a_missing_file_is_empty_and_a_huge_one_is_refused);
    tcase_add_loop_test(tests, a_crash_or_a_full_disk_leaves_the_last_good_file, 0, 2);
}
