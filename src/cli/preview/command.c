/* SPDX-License-Identifier: GPL-2.0-or-later */
/* gpu-chunk preview */
#include "cli/preview/command.h"

#include <getopt.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/emit.h"
#include "cli/nodes.h"
#include "cli/preview/dbd.h"
#include "cli/preview/report.h"
#include "cli/preview/sacct.h"

struct preview {
    const char *gres, *sacct;
    struct gc_gresconf file;
    struct gc_proposed_nodes nodes[GC_PROPOSALS];
    struct gc_past past;
    struct gc_impact impact;
};

static int read_nodes(struct preview *preview, struct gc_error *err)
{
    if (gc_cli_resolve_input(&preview->gres, err))
        return -1;
    if (preview->gres && access(preview->gres, R_OK))
        return gc_fail(err, "cannot read %s: %m", preview->gres);
    gc_nodes_read();
    if (gc_gresconf_read_file(&preview->file, preview->gres, GC_LINES_ALL, NULL, err))
        return -1;
    for (int p = 0; p < GC_PROPOSALS; p++)
        if (gc_proposed_nodes_read(&preview->nodes[p], &preview->file, p, err))
            return -1;
    if (!preview->nodes->count)
        return gc_fail(err, "slurm.conf has no node with Gres=gpu");
    return 0;
}

static void warn(const struct preview *preview)
{
    if (!preview->nodes->chunked)
        fprintf(stderr,
                "gpu-chunk: %s gives no node ChunkSizes, so nothing would change; name a file "
                "that does with --gres\n",
                preview->file.path);
    if (!preview->past.count)
        fputs("gpu-chunk: no job has GPUs; Slurm records them only with "
              "AccountingStorageTRES=gres/gpu\n",
              stderr);
    if (gc_client_may_miss_jobs())
        fputs("gpu-chunk: PrivateData may hide other users' jobs\n", stderr);
}

static int make(struct preview *preview, struct gc_error *err)
{
    if (gc_client_open(err) || read_nodes(preview, err))
        return -1;
    if (preview->sacct ? gc_sacct_read(&preview->past, preview->sacct, err)
                       : gc_dbd_read(&preview->past, err))
        return -1;
    gc_past_finish(&preview->past);
    if (gc_impact_make(&preview->impact, &preview->past, preview->nodes, err))
        return -1;
    gc_impact_add_running(&preview->impact, preview->nodes);
    warn(preview);
    return 0;
}

static void clear(struct preview *preview)
{
    gc_impact_clear(&preview->impact);
    gc_past_clear(&preview->past);
    for (int p = 0; p < GC_PROPOSALS; p++)
        gc_proposed_nodes_clear(&preview->nodes[p]);
    gc_gresconf_clear(&preview->file);
}

static int help(void)
{
    puts("Usage: gpu-chunk preview [--gres FILE] [--sacct FILE] [--json]\n"
         "Show which past jobs chunks would have refused, and model how long jobs would wait.\n"
         "It needs neither root nor our plugins, and changes nothing.\n"
         "\n"
         "      --gres FILE   the proposed gres.conf (default: the one beside slurm.conf)\n"
         "      --sacct FILE  saved output of sacct -P (default: 30 days from slurmdbd)\n"
         "      --json        print JSON\n"
         "  -h, --help        show this help\n"
         "\n"
         "One FILE may be - for standard input. This gives all the columns that are used:\n"
         "  " GC_SACCT_COMMAND);
    return GC_EXIT_OK;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"gres", required_argument, NULL, 'g'},
        {"sacct", required_argument, NULL, 's'},
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct preview preview = {0};
    struct gc_error err;
    bool json = false;
    int option, rc;

    while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
        if (option == 'h')
            return help();
        if (option == 'g')
            preview.gres = optarg;
        else if (option == 's')
            preview.sacct = optarg;
        else if (option == 'j')
            json = true;
        else
            return gc_cli_misuse(argv[0], NULL);
    }
    if (optind < argc)
        return gc_cli_misuse(argv[0], "a file is named with --gres or --sacct");
    if (!xstrcmp(preview.gres, "-") && !xstrcmp(preview.sacct, "-"))
        return gc_cli_misuse(argv[0], "only one file can be standard input");
    rc = make(&preview, &err);
    if (rc)
        gc_emit_clean(err.text);
    else if (json)
        gc_impact_print_json(&preview.impact, preview.nodes);
    else
        gc_impact_print(&preview.impact, preview.nodes);
    clear(&preview);
    return rc ? gc_cli_fail(&err) : GC_EXIT_OK;
}

const struct gc_command gc_command_preview = {"preview", "show what chunks would do to past jobs",
                                              run};
