/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/preview/sacct.h"

#include <time.h>

#include "common/detect/text.h"
#include "slurm/compat.h"

#include "src/common/parse_time.h"

enum column {
    JOB_ID,
    JOB_ID_RAW,
    USER,
    UID,
    PARTITION,
    SUBMIT,
    ELIGIBLE,
    START,
    END,
    ELAPSED,
    ELAPSED_RAW,
    LIMIT,
    LIMIT_RAW,
    NODES,
    REQUESTED,
    ALLOCATED,
    COLUMNS,
};

static const char *const names[COLUMNS] = {
    "JobID",        "JobIDRaw", "User",    "UID",       "Partition",  "Submit",
    "Eligible",     "Start",    "End",     "Elapsed",   "ElapsedRaw", "Timelimit",
    "TimelimitRaw", "NNodes",   "ReqTRES", "AllocTRES",
};

/* The first of each row is needed, unless one of the others is there. */
static const enum column needed[][3] = {
    {JOB_ID, JOB_ID_RAW, JOB_ID_RAW}, {USER, UID, UID},
    {SUBMIT, SUBMIT, SUBMIT},         {START, ELAPSED, ELAPSED_RAW},
    {END, ELAPSED, ELAPSED_RAW},      {ALLOCATED, REQUESTED, REQUESTED},
};

/* sacct does not escape a "|" in these. */
static const char *const free_texts[] = {"JobName", "Constraints", "Comment", "SubmitLine"};

enum {
    MAX_FIELDS = 512,
    NOWHERE = -1,
};

struct table {
    int at[COLUMNS];
    int width; /* 0 until the header is read */
    int free_text, free_text_count;

    char *fields[MAX_FIELDS]; /* of the line at hand */
    int count;
};

static void split(struct table *table, char *line)
{
    for (table->count = 0; line && table->count < MAX_FIELDS; table->count++)
        table->fields[table->count] = strsep(&line, "|");
}

/* A line that names no column, such as a title or the command itself, leaves `width` 0. */
static int read_header(struct table *table, struct gc_error *err)
{
    char *missing = NULL;

    table->free_text = NOWHERE;
    table->free_text_count = 0;
    for (int c = 0; c < COLUMNS; c++)
        table->at[c] = NOWHERE;
    for (int f = 0; f < table->count; f++) {
        const char *name = gc_text_trim(table->fields[f]);

        if (strchr(name, '\r'))
            return gc_fail(err, "lines must end with LF or CRLF, not with CR alone");
        for (int c = 0; c < COLUMNS; c++) {
            if (!strcasecmp(name, names[c])) {
                table->at[c] = f;
                table->width = table->count;
            }
        }
        for (size_t i = 0; i < ARRAY_SIZE(free_texts); i++) {
            if (!strcasecmp(name, free_texts[i])) {
                table->free_text = f;
                table->free_text_count++;
            }
        }
    }
    for (size_t i = 0; table->width && i < ARRAY_SIZE(needed); i++)
        if (table->at[needed[i][0]] == NOWHERE && table->at[needed[i][1]] == NOWHERE &&
            table->at[needed[i][2]] == NOWHERE)
            xstrfmtcat(missing, "%s%s", missing ? ", " : "", names[needed[i][0]]);
    if (!missing)
        return 0;
    gc_fail(err, "the header has no column %s; this gives all that are used: " GC_SACCT_COMMAND,
            missing);
    xfree(missing);
    return -1;
}

/* NULL if the table lacks the column, or sacct has no value for it. */
static const char *field(const struct table *table, enum column column)
{
    static const char *const no_values[] = {"Unknown", "None", "UNLIMITED", "Partition_Limit",
                                            "INVALID"};
    int at = table->at[column];
    const char *text;

    if (at == NOWHERE)
        return NULL;
    if (at > table->free_text)
        at += table->count - table->width;
    text = gc_text_trim(table->fields[at]);
    for (size_t i = 0; column >= SUBMIT && *text > '9' && i < ARRAY_SIZE(no_values); i++)
        if (!strcasecmp(text, no_values[i]))
            return NULL;
    return *text ? text : NULL;
}

/* Only differences between times matter, so the time zone is taken to be UTC. */
static int read_time(const struct table *table, enum column column, uint32_t *seconds,
                     struct gc_error *err)
{
    const char *text = field(table, column), *rest;
    struct tm parts = {0};
    uint64_t value = 0;

    if (text && (rest = strptime(text, "%Y-%m-%d", &parts)) && (*rest == 'T' || *rest == ' ') &&
        (rest = strptime(rest + 1, "%H:%M:%S", &parts)) && !*rest)
        value = (uint64_t)MAX(timegm(&parts), 0);
    else if (text && !gc_text_number(text, UINT32_MAX, &value))
        return gc_fail(err,
                       "%s '%.40s' is not a time such as 2025-01-31T23:59:00; run sacct without "
                       "SLURM_TIME_FORMAT",
                       names[column], text);
    *seconds = (uint32_t)MIN(value, UINT32_MAX);
    return 0;
}

static int read_number(const struct table *table, enum column column, uint32_t unit,
                       uint32_t *number, struct gc_error *err)
{
    const char *text = field(table, column);
    uint64_t value;

    if (!text)
        return 0;
    if (!gc_text_number(text, UINT32_MAX, &value))
        return gc_fail(err, "%s '%.40s' is not a number", names[column], text);
    *number = (uint32_t)MIN(value * unit, UINT32_MAX);
    return 0;
}

static int read_span(const struct table *table, enum column column, uint32_t *seconds,
                     struct gc_error *err)
{
    const char *text = field(table, column);
    int value = text ? time_str2secs(text) : 0;

    if (value < 0)
        return gc_fail(err, "%s '%.40s' is not a time such as 1-12:00:00", names[column], text);
    *seconds = (uint32_t)value;
    return 0;
}

static int read_row(const struct table *table, struct gc_past *past, struct gc_error *err)
{
    struct gc_accounted job = {0};
    const char *id;

    if (table->count < table->width || (table->count > table->width && table->free_text_count != 1))
        return gc_fail(err, "it has %d fields where the header has %d; use " GC_SACCT_COMMAND,
                       table->count, table->width);
    id = field(table, table->at[JOB_ID] == NOWHERE ? JOB_ID_RAW : JOB_ID);
    /* A step, or the header of a second output that was appended. */
    if (!id || id[strcspn(id, ".[")] == '.' || !strncasecmp(id, "JobID", strlen("JobID")))
        return 0;
    job.array_tasks = strchr(id, '[');
    job.user = field(table, table->at[USER] == NOWHERE ? UID : USER);
    job.partitions = field(table, PARTITION);
    job.allocated = field(table, ALLOCATED);
    job.requested = field(table, REQUESTED);
    if (read_time(table, SUBMIT, &job.submit, err) ||
        read_time(table, ELIGIBLE, &job.eligible, err) ||
        read_time(table, START, &job.start, err) || read_time(table, END, &job.end, err) ||
        read_span(table, ELAPSED, &job.elapsed, err) ||
        read_number(table, ELAPSED_RAW, 1, &job.elapsed, err) ||
        read_span(table, LIMIT, &job.limit, err) ||
        read_number(table, LIMIT_RAW, 60, &job.limit, err) ||
        read_number(table, NODES, 1, &job.nodes, err))
        return -1;
    if (!job.submit)
        return gc_fail(err, "job %.40s has no Submit time", id);
    return gc_past_add(past, &job, err);
}

static int read_lines(FILE *in, struct gc_past *past, struct gc_error *err)
{
    struct table table = {0};
    char *buffer = NULL;
    size_t room = 0;
    int rc = 0;

    for (unsigned long number = 1; !rc && getline(&buffer, &room, in) >= 0; number++) {
        char *line = gc_lines_next(&(struct gc_lines){.rest = buffer});

        if (!line || *line == '#')
            continue;
        split(&table, line);
        if (table.width ? read_row(&table, past, err) : read_header(&table, err))
            rc = gc_fail_in(err, "line %lu", number);
    }
    if (!rc && ferror(in))
        rc = gc_fail(err, "%m");
    else if (!rc && !table.width)
        rc = gc_fail(err, "it has no header with '|' between columns; use " GC_SACCT_COMMAND);
    free(buffer);
    return rc;
}

int gc_sacct_read(struct gc_past *past, const char *path, struct gc_error *err)
{
    bool is_stdin = !strcmp(path, "-");
    FILE *in = is_stdin ? stdin : fopen(path, "re");
    int rc;

    if (!in)
        return gc_fail(err, "cannot read %s: %m", path);
    rc = read_lines(in, past, err);
    if (!is_stdin)
        fclose(in);
    return rc ? gc_fail_in(err, "%s", is_stdin ? "standard input" : path) : 0;
}
