/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/inspect.h"

#include <unistd.h>

#include "cli/rehearse.h"
#include "common/wiring/judge.h"
#include "slurm/gpustate.h"

struct study {
    const struct gc_inspection *of;
    struct gc_findings *findings;
    struct gc_nodeconf *lines;
    struct gc_shape shape;
    unsigned count;
    struct gc_record records[GC_MAX_DEVICES + 1];
    struct gc_gpus gpus;
    struct gc_merged merged;
    bool detects;    /* slurmd looks for GPUs */
    bool sees_those; /* and we know what it finds */
};

static void report_notes(struct study *study, enum gc_verdict verdict, const struct gc_notes *notes)
{
    for (unsigned i = 0; i < notes->count; i++)
        gc_find(study->findings, verdict, "%s", notes->text[i]);
}

static void add_record(struct study *study, const struct gc_line *line, const char *type,
                       const char *file)
{
    if (study->count < ARRAY_SIZE(study->records))
        study->records[study->count++] = (struct gc_record){
            .type = type,
            .file = xstrdup(file),
            .cores = line ? line->cores : NULL,
            .links = line ? line->links : NULL,
            .chunked = line && line->sizes,
        };
}

static void add_records(const struct gc_line *line, const char *type, unsigned count, void *arg)
{
    gc_hostlist_t *files = line && !line->multiple_files ? hostlist_create(line->file) : NULL;

    for (; count; count--) {
        char *file = files ? hostlist_shift(files) : NULL;

        add_record(arg, line, type, line && !file ? line->file : file);
        free(file);
    }
    if (files)
        hostlist_destroy(files);
}

static int detect(struct study *study, struct gc_error *err)
{
    const struct gc_cli_source *source = study->of->source;
    const char *autodetect = gc_gresconf_autodetect(study->of->file);
    char *fake = get_extra_conf_path("fake_gpus.conf");
    int rc = source && source->fake_gpus
                 ? gc_detect_fake(&study->gpus, source->fake_gpus, err)
                 : gc_detect_as_slurmd(&study->gpus, source ? autodetect : NULL, fake,
                                       source ? source->root : NULL, err);

    xfree(fake);
    study->sees_those = study->gpus.source != GC_SOURCE_NONE;
    study->detects = study->sees_those || (autodetect && xstrcasecmp(autodetect, "off"));
    report_notes(study, GC_WARNING, &study->gpus.notes);
    /* slurmd would not look, but the wiring is of interest all the same. */
    if (!rc && source && !study->sees_those)
        rc = gc_detect_machine(&study->gpus, source->root, err);
    return rc;
}

static int merge(struct study *study, struct gc_error *err)
{
    struct gc_merged *merged = &study->merged;

    if (study->sees_those && gc_merge_applies(&study->gpus))
        return gc_merge(merged, study->records, study->count, &study->gpus, &study->shape, err);
    *merged = (struct gc_merged){.gpus = &study->gpus};
    merged->device = calloc(study->count + 1, sizeof(*merged->device));
    if (!merged->device)
        return gc_fail(err, "out of memory");
    for (const struct gc_record *record = study->records; record < study->records + study->count;
         record++)
        if (record->file)
            merged->device[merged->count++] = (struct gc_device){
                record, gc_gpus_find(&study->gpus, record->file), record->type, record->file, NULL,
                NULL};
    return 0;
}

static void check_lines(struct study *study)
{
    const struct gc_gresconf *file = study->of->file;
    struct gc_error err;

    for (size_t i = 0; i < file->count; i++) {
        const struct gc_line *line = file->lines[i];

        if (gc_line_is_gpu(line) && gc_cores_check(line->cores, &study->shape, &err))
            gc_find(study->findings, GC_FAULT, "gres.conf line \"%s\": %s", line->text, err.text);
        if (gc_line_ignores_links(line, &err))
            gc_find(study->findings, GC_WARNING, "%s", err.text);
        if (line->sizes && xstrcasestr(line->flags, "CountOnly"))
            gc_find(study->findings, GC_FAULT, "gres.conf line \"%s\": take CountOnly out of Flags",
                    line->text);
    }
}

static void check_devices(struct study *study, uint64_t configured)
{
    const struct gc_cli_source *source = study->of->source;
    const struct gc_merged *merged = &study->merged;

    report_notes(study, GC_WARNING, &merged->notes);
    report_notes(study, GC_FAULT, &merged->faults);
    if (study->sees_those && merged->count < configured)
        gc_find(study->findings, GC_FAULT,
                "would drain: %u GPUs are found where slurm.conf gives it %" PRIu64
                "; bring back the others, or lower its Gres",
                merged->count, configured);
    for (unsigned i = 0; source && !source->root && !source->fake_gpus && i < merged->count; i++) {
        const char *file = merged->device[i].file;

        if (!strpbrk(file, ",[") && access(file, F_OK)) {
            gc_find(study->findings, GC_FAULT,
                    "slurmd would stop: %s does not exist; load the driver, or mend File", file);
            return;
        }
    }
}

static void list_gpus(const struct gc_merged *merged)
{
    char address[GC_PCI_TEXT];

    for (unsigned i = 0; i < merged->count; i++) {
        const struct gc_device *device = &merged->device[i];
        const char *cores = device->cores ? device->cores : device->record->cores;

        printf("    Index=%u File=%s", i, device->file);
        if (device->type)
            printf(" Type=%s", device->type);
        if (cores)
            printf(" Cores=%s", cores);
        if (device->gpu && gc_pci_format(&device->gpu->pci, address))
            printf(" PCI=%s", address);
        putchar('\n');
    }
}

static void check_layout(struct study *study, unsigned faults_before)
{
    const struct gc_merged *merged = &study->merged;
    struct gc_listed_gpu gpus[GC_MAX_DEVICES + 1];
    struct gc_notes wiring = {0};
    struct gc_layout layout;
    struct gc_error err;
    enum gc_layout_result result;
    unsigned count = 0;
    char *text;

    for (; count < merged->count; count++)
        gpus[count] =
            (struct gc_listed_gpu){merged->device[count].type,
                                   gc_nodeconf_settings(study->lines, merged->device[count].file)};
    /* GPUs that only detection on that node can name lack the keys too. */
    for (unsigned i = 0; study->detects && !study->sees_those && i < study->count; i++)
        if (!study->records[i].file)
            gpus[count++] = (struct gc_listed_gpu){study->records[i].type, NULL};
    result = gc_layout_build(&layout, gpus, count, &err);
    if (result != GC_LAYOUT_OK) {
        gc_find(study->findings, GC_FAULT, "%s: %s",
                result == GC_LAYOUT_MISFIT ? "would drain" : "slurmd would stop", err.text);
        return;
    }
    if (gc_wiring_judge(&layout, merged, &wiring, &err))
        gc_find(study->findings, GC_FAULT, "%s", err.text);
    report_notes(study, GC_WARNING, &wiring);
    text = layout.count ? gc_layout_format(&layout, true) : NULL;
    if (study->findings->count[GC_FAULT] == faults_before)
        gc_find(study->findings, GC_OK, "%s%s", text ? GC_LAYOUT_LABEL : "no chunks",
                text ? text : "");
    free(text);
    gc_notes_clear(&wiring);
    gc_layout_clear(&layout);
}

static void study_node(struct study *study)
{
    const gres_node_state_t *gpus = gc_gpustate_find(study->of->node->gres_list);
    unsigned faults_before = study->findings->count[GC_FAULT];
    struct gc_error err;

    check_lines(study);
    if (gpus)
        gc_nodeconf_walk(study->lines, gpus, add_records, study);
    else if (gc_nodeconf_chunked_line(study->lines))
        gc_find(study->findings, GC_FAULT, "slurmd would stop: list gpu in GresTypes");
    if (detect(study, &err) || merge(study, &err)) {
        gc_find(study->findings, GC_FAULT, "slurmd would stop: %s", err.text);
        return;
    }
    gc_rehearse(study->findings, study->of->node, study->detects);
    check_devices(study, gpus ? gc_gpustate_configured(gpus, NULL) : 0);
    check_layout(study, faults_before);
    if (study->of->lists_gpus)
        list_gpus(&study->merged);
}

void gc_inspect(struct gc_findings *findings, const struct gc_inspection *inspection)
{
    const config_record_t *config = inspection->node->config_ptr;
    struct study *study = xmalloc(sizeof(*study));
    struct gc_error err;

    study->of = inspection;
    study->findings = findings;
    study->shape = (struct gc_shape){config->tot_sockets, config->cores, GC_CORES_COVER_SOCKETS};
    study->lines = gc_nodeconf_create(inspection->file->lines, inspection->file->count, &err);
    gres_init_node_config(config->gres, &inspection->node->gres_list);
    if (study->lines)
        study_node(study);
    else
        gc_find(findings, GC_FAULT, "slurmd would stop: %s", err.text);

    gc_merged_clear(&study->merged);
    gc_gpus_clear(&study->gpus);
    for (unsigned i = 0; i < study->count; i++)
        xfree_ptr((char *)study->records[i].file);
    gc_nodeconf_destroy(study->lines);
    xfree(study);
}
