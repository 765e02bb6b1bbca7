/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/findings.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "cli/emit.h"

static const char *const labels[] = {"ok", "unknown", "warning", "fault"};

static void keep(struct gc_findings *findings, json_object *entry)
{
    fprintf(findings->kept, "%s\n", json_object_to_json_string(entry));
    fflush(findings->kept);
    json_object_put(entry);
}

void gc_find(struct gc_findings *findings, enum gc_verdict verdict, const char *format, ...)
{
    json_object *entry;
    char text[16384];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    findings->count[verdict]++;
    if (!findings->kept) {
        /* It quotes files, whose bytes must not steer the terminal. */
        printf("%s: %s: %s\n", labels[verdict], findings->subject, gc_emit_clean(text));
        return;
    }
    entry = json_object_new_object();
    gc_emit_text(entry, "verdict", labels[verdict]);
    gc_emit_text(entry, "subject", findings->subject);
    gc_emit_text(entry, "text", text);
    keep(findings, entry);
}

void gc_findings_list_gpus(struct gc_findings *findings, char *listing)
{
    if (!findings->kept) {
        fputs(listing, stdout);
        return;
    }
    for (char *line; (line = strsep(&listing, "\n")) && *line;) {
        json_object *entry = json_object_new_object();

        gc_emit_text(entry, "node", findings->subject);
        gc_emit_text(entry, "text", line + strspn(line, " "));
        keep(findings, entry);
    }
}

void gc_findings_add_lines(struct gc_findings *findings, char *lines)
{
    for (char *line; (line = strsep(&lines, "\n")) && *line;) {
        json_object *entry;

        if (!findings->kept) {
            printf("    %s\n", gc_emit_clean(line));
            continue;
        }
        entry = json_object_new_object();
        gc_emit_text(entry, "node", findings->subject);
        gc_emit_text(entry, "line", line);
        keep(findings, entry);
    }
}

int gc_findings_keep_for_json(struct gc_findings *findings, struct gc_error *err)
{
    findings->kept = fdopen(memfd_create("findings", MFD_CLOEXEC), "a+");
    return findings->kept ? 0 : gc_fail(err, "cannot keep the findings: %m");
}

void gc_findings_print_json(struct gc_findings *findings)
{
    json_object *all = json_object_new_object(), *found = gc_emit_list(all, "findings");
    json_object *gpus = gc_emit_list(all, "gpus"), *lines = gc_emit_list(all, "gres_conf");
    char *line = NULL;
    size_t room = 0;

    rewind(findings->kept);
    while (getline(&line, &room, findings->kept) > 0) {
        json_object *entry = json_tokener_parse(line);

        if (json_object_object_get(entry, "line"))
            json_object_array_add(lines, entry);
        else
            json_object_array_add(json_object_object_get(entry, "verdict") ? found : gpus, entry);
    }
    gc_emit_number(all, "faults", findings->count[GC_FAULT]);
    gc_emit_number(all, "warnings", findings->count[GC_WARNING]);
    gc_emit_print(all);
    free(line);
    fclose(findings->kept);
    findings->kept = NULL;
}
