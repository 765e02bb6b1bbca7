/* SPDX-License-Identifier: GPL-2.0-or-later */
/* gpu-chunk drain and gpu-chunk resume */
#include "cli/drain.h"

#include <getopt.h>

#include "cli/client.h"
#include "cli/emit.h"
#include "cli/locate.h"
#include "keys/drain.h"
#include "slurm/indexes.h"

#include "src/common/slurm_protocol_api.h"

#define GPUS_HELP                                                                     \
    "GPUS are indexes as scontrol shows them, such as 3 or 2-3. On the node itself\n" \
    "they may also be UUIDs or PCI addresses. It takes the right to drain a node.\n"

static int read_reply(const slurm_msg_t *reply, struct gc_error *err)
{
    if (reply->msg_type == RESPONSE_SLURM_RC_MSG)
        return gc_fail(err, "%s", ((const return_code2_msg_t *)reply->data)->err_msg);
    errno = (int)slurm_get_return_code(reply->msg_type, reply->data);
    switch (errno) {
    case SLURM_SUCCESS:
        return 0;
    case ESLURM_USER_ID_MISSING:
    case ESLURM_ACCESS_DENIED:
        return gc_fail(err, "permission denied: only root, SlurmUser and Slurm's administrators "
                            "may drain or resume a GPU");
    case ESLURM_INVALID_NODE_NAME:
        return gc_fail(err, "the controller cannot drain a GPU: it runs without slurm-gpu-chunk, "
                            "or has not been restarted since an upgrade of it");
    default:
        return gc_client_fail(err, "update the nodes");
    }
}

static int send_request(update_node_msg_t *update, struct gc_error *err)
{
    slurm_msg_t request, reply;
    int rc;

    slurm_msg_t_init(&request);
    slurm_msg_t_init(&reply);
    request.msg_type = REQUEST_UPDATE_NODE;
    request.data = update;
    if (slurm_send_recv_controller_msg(&request, &reply, NULL) < 0)
        return gc_client_fail(err, "reach the controller");
    rc = read_reply(&reply, err);
    slurm_free_msg_data(reply.msg_type, reply.data);
    return rc;
}

static int read_gpus(struct gc_set *indexes, const char *nodes, const char *gpus,
                     struct gc_error *err)
{
    if (gpus[strspn(gpus, "0123456789,-")])
        return gc_locate_gpus(indexes, nodes, gpus, err);
    return gc_indexes_parse(indexes, gpus, err);
}

/* `gpus` is NULL for all. */
static int ask(const char *verb, char *nodes, const char *gpus, char *reason)
{
    struct gc_set indexes = {0};
    update_node_msg_t update;
    struct gc_error err;
    int rc;

    if (gc_client_open(&err) || (gpus && read_gpus(&indexes, nodes, gpus, &err)))
        return gc_cli_fail(&err);
    slurm_init_update_node_msg(&update);
    update.comment = (char *)verb;
    update.features = nodes;
    update.gres = gpus ? gc_indexes_format(&indexes) : NULL;
    update.reason = reason;
    rc = send_request(&update, &err);
    xfree(update.gres);
    return rc ? gc_cli_fail(&err) : GC_EXIT_OK;
}

static int drain_help(void)
{
    fputs("Usage: gpu-chunk drain NODES GPUS --reason TEXT\n"
          "Give no new job these GPUs of each node. Running jobs keep theirs, and the\n"
          "nodes' other chunks stay in service.\n" GPUS_HELP "\n"
          "  -r, --reason TEXT  why; 'gpu-chunk status' shows it to every user\n"
          "  -h, --help         show this help\n",
          stdout);
    return GC_EXIT_OK;
}

static int drain(int argc, char **argv)
{
    static const struct option options[] = {
        {"reason", required_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    char *reason = NULL;
    int option;

    while ((option = getopt_long(argc, argv, "r:h", options, NULL)) != -1) {
        if (option != 'r')
            return option == 'h' ? drain_help() : gc_cli_misuse(argv[0], NULL);
        reason = gc_emit_clean(optarg);
    }
    if (argc - optind != 2)
        return gc_cli_misuse(argv[0], "give one list of nodes and one of GPUs, such as n[1-4] 2-3");
    if (!reason || !reason[strspn(reason, " ")])
        return gc_cli_misuse(argv[0], "say why, with --reason");
    return ask(GC_VERB_DRAIN, argv[optind], argv[optind + 1], reason);
}

static int resume_help(void)
{
    fputs("Usage: gpu-chunk resume NODES [GPUS]\n"
          "Put these drained GPUs of each node, or all of them, back in service.\n" GPUS_HELP "\n"
          "  -h, --help  show this help\n",
          stdout);
    return GC_EXIT_OK;
}

static int resume(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int option = getopt_long(argc, argv, "h", options, NULL);

    if (option != -1)
        return option == 'h' ? resume_help() : gc_cli_misuse(argv[0], NULL);
    if (argc - optind != 1 && argc - optind != 2)
        return gc_cli_misuse(argv[0], "give one list of nodes, and at most one of GPUs");
    return ask(GC_VERB_RESUME, argv[optind], argv[optind + 1], NULL);
}

const struct gc_command gc_command_drain = {"drain", "take single GPUs out of service", drain};
const struct gc_command gc_command_resume = {"resume", "put drained GPUs back", resume};
