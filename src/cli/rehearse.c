/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/rehearse.h"

#include <sys/wait.h>
#include <unistd.h>

#include "common/detect/detect.h"
#include "keys/keys.h"

#define DRAINS "drains: "

/* The command is linked with the filter of the keys library, so Slurm's parser sees no keys. */
bool gc_keys_guarding(void)
{
    return true;
}

/* A rehearsal needs no vendor's plugin. */
bool gc_keys_turns_off(const char *autodetect)
{
    return gc_detect_vendor_of(autodetect) != GC_VENDOR_UNKNOWN;
}

/* In a child, since Slurm exits on most faults. */
static _Noreturn void load_and_judge(node_record_t *node, int output)
{
    char *reason = NULL;

    dup2(output, STDERR_FILENO);
    if (!gres_g_node_config_load(node->config_ptr->cpus, node->name, node->gres_list, NULL, NULL) &&
        gc_compat_validate_gres(node, &reason) && reason)
        fprintf(stderr, DRAINS "%s\n", reason);
    _exit(0);
}

static void judge_line(struct gc_findings *findings, char *line, bool detects)
{
    const char *fatal = strstr(line, "fatal: "), *error = strstr(line, "error: ");

    line[strcspn(line, "\n")] = '\0';
    if (fatal)
        gc_find(findings, GC_FAULT, "slurmd would stop: %s; mend gres.conf",
                fatal + strlen("fatal: "));
    else if (!strncmp(line, DRAINS, strlen(DRAINS)) && !(detects && strstr(line, "gres/gpu count")))
        gc_find(findings, GC_FAULT, "would drain: %s; make gres.conf and slurm.conf agree",
                line + strlen(DRAINS));
    else if (error && !detects)
        gc_find(findings, GC_WARNING, "Slurm reports: %s", error + strlen("error: "));
}

void gc_rehearse(struct gc_findings *findings, node_record_t *node, bool detects)
{
    char *line = NULL;
    size_t room = 0;
    int ends[2], status;
    FILE *output;
    pid_t child;

    fflush(stdout);
    if (pipe(ends) || (child = fork()) < 0) {
        gc_find(findings, GC_FAULT, "cannot run Slurm's own checks: %s", strerror(errno));
        return;
    }
    if (!child)
        load_and_judge(node, ends[1]);
    close(ends[1]);
    output = fdopen(ends[0], "r");
    while (output && getline(&line, &room, output) > 0)
        judge_line(findings, line, detects);
    free(line);
    if (output)
        fclose(output);
    if (waitpid(child, &status, 0) == child && WIFSIGNALED(status))
        gc_find(findings, GC_FAULT, "Slurm crashes on these lines of gres.conf (%s)",
                strsignal(WTERMSIG(status)));
}
