#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What the controller does when cons_tres or a node misbehaves. The shims are in testsuite/shims.

load helpers

@test "a selection that is no chunk is logged and not started" {
    GC_PRELOAD="$GC_PLUGINS/libgpu_chunk_keys.so $GC_BUILD/shims/misplace.so" gpu_cluster n1
    submit -J misplace --gres=gpu:2
    wait_until logged slurmctld "JobId=$JOB is not started: cons_tres selected GPUs 0-1 on node n1"
    job_is "$JOB" PENDING
    scontrol update JobId="$JOB" JobName=fine
    wait_until job_is "$JOB" RUNNING
    same "$(job_gpus "$JOB")" n1:0,4
}

# sends KIND TEXT REASON: the node registers with this report, and is drained for this reason.
sends() {
    GC_REPORT_KIND=$1 GC_REPORT_TEXT=$2 \
        GC_PRELOAD="$GC_BUILD/shims/report.so $GC_PLUGINS/libgpu_chunk_keys.so" cluster_start_node n2
    wait_until logged slurmctld "$3"
    wait_until node_shows n2 INVALID_REG
    cluster_stop_daemon n2 KILL
}

@test "a node that sends nonsense is drained, and the controller carries on" {
    cluster_nodes 'n[1-2]' Gres=gpu:8
    cluster_gres "NodeName=n1 Name=gpu File=@[0-7] $PERMUTED" 'NodeName=n2 Name=gpu File=@[0-7]'
    cluster_start
    local text reason
    while read -r kind text reason; do
        cluster_stop_daemon n2
        sends "$kind" "$(printf %b "$text")" "$reason"
        cluster_start_node n2
        wait_until node_lacks n2 INVALID_REG
        scontrol update NodeName=n2 State=RESUME
    done <<'EOF'
1 rubbish invalid chunk layout: entry 1 is not gpu
1 gpu:sizes=2;order=0/0 invalid ChunkOrder 0/0
1 gpu:sizes=2;order=0/1 it has 2 GPUs of Type (null), but the node's Gres in slurm.conf has 8
1 gpu:sizes=8;order=0/1/2/3/4/5/6/7;devices=1/2/3/4/5/6/7/900 it names a GPU that
2 bad\033[2Jreason bad?[2Jreason
9 anything upgrade slurm-gpu-chunk on the controller first
EOF
    holds n1:0,4 -w n1 --gres=gpu:2
}
