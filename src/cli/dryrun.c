/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/dryrun.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/detect/text.h"

/* The child's stderr. */
static int log_fd = -1;

void gc_dryrun_report_log(struct gc_findings *findings)
{
    char path[PATH_MAX], *text, *line;
    struct gc_error err;
    struct gc_lines lines;

    text = gc_text_read(gc_text_path(path, "/proc/self/fd/%d", log_fd), GC_MAX_WRITTEN_FILE, &err);
    if (!text || ftruncate(log_fd, 0))
        gc_find(findings, GC_FAULT, "cannot read Slurm's messages: %s", strerror(errno));
    for (lines = (struct gc_lines){.rest = text}; (line = gc_lines_next(&lines));) {
        const char *fatal = strstr(line, "fatal: "), *error = strstr(line, "error: ");

        if (fatal)
            gc_find(findings, GC_FAULT, "slurmd would stop: %s; fix gres.conf",
                    fatal + strlen("fatal: "));
        else if (error)
            gc_find(findings, GC_WARNING, "Slurm reports: %s", error + strlen("error: "));
    }
    free(text);
}

/* Returns the child's wait status, or -1. */
static int run_child(struct gc_findings *shared, gc_dryrun_work *work, const void *arg)
{
    pid_t child;
    int status;

    fflush(stdout);
    child = fork();
    if (!child) {
        /* A crash must not lose what was found before it. */
        setlinebuf(stdout);
        dup2(log_fd, STDERR_FILENO);
        work(shared, arg);
        fflush(stdout);
        _exit(0);
    }
    return child > 0 && waitpid(child, &status, 0) == child ? status : -1;
}

void gc_dryrun(struct gc_findings *findings, gc_dryrun_work *work, const void *arg)
{
    struct gc_findings *shared =
        mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    unsigned faults_before = findings->count[GC_FAULT];
    int status = -1;

    log_fd = memfd_create("slurm-log", MFD_CLOEXEC);
    if (shared != MAP_FAILED && log_fd >= 0 && !fcntl(log_fd, F_SETFL, O_APPEND)) {
        *shared = *findings;
        status = run_child(shared, work, arg);
        *findings = *shared;
    }
    if (status < 0) {
        gc_find(findings, GC_FAULT, "cannot run Slurm's own checks: %s", strerror(errno));
    } else {
        gc_dryrun_report_log(findings);
        if (WIFSIGNALED(status))
            gc_find(findings, GC_FAULT, "slurmd would crash as it loads its GRES (%s)",
                    strsignal(WTERMSIG(status)));
        else if (status && findings->count[GC_FAULT] == faults_before)
            gc_find(findings, GC_FAULT, "slurmd would exit as it loads its GRES; run 'slurmd -G'");
    }
    if (log_fd >= 0)
        close(log_fd);
    if (shared != MAP_FAILED)
        munmap(shared, sizeof(*shared));
}
