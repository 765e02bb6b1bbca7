#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Jobs that ask for no chunked GPU get what plain Slurm gives them.

load helpers

REQUESTS=('-c2' '-n5' '-N2 -n6' '-n3 -c3' '--mem=6000' '-N3 --ntasks-per-node=2' '--exclusive'
    '--gres=gpu:t4:1' '--gres=gpu:t4:3 -c2' '--gpus=t4:5' '-n2 --gpus-per-task=t4:1'
    '-p plain --gres=gpu:3' '-p plain --gpus=7' '--gres=disk:3' '-w n1 --exclusive --gres=gpu:3')

# Prints where each of a seeded sequence of jobs lands. A job that cannot start at once is dropped.
run_sequence() {
    local request jobs=() victim
    cluster_set GresTypes=gpu,disk
    cluster_nodes 'n[1-2]' Gres=gpu:t4:4,gpu:a100:4,disk:8
    cluster_nodes 'p[1-2]' Gres=gpu:t4:8
    cluster_nodes 'cpu[1-2]'
    cluster_add 'PartitionName=plain Nodes=p[1-2]'
    cluster_gres 'NodeName=n[1-2] Name=gpu Type=t4 File=@[0-3] Cores=0-7' \
        "NodeName=n[1-2] Name=gpu Type=a100 File=@[4-7] Cores=8-15 $1" \
        'NodeName=n[1-2] Name=disk Count=8 Flags=CountOnly' 'NodeName=p[1-2] Name=gpu Type=t4 File=@[0-7]'
    cluster_start
    if [[ $1 ]]; then
        gets n1:4,6 -w n1 --gres=gpu:a100:2
        gets n2:4,6 -w n2 --gres=gpu:a100:2
    fi

    RANDOM=7
    for _ in {1..45}; do
        request=${REQUESTS[RANDOM % ${#REQUESTS[@]}]}
        # shellcheck disable=SC2086
        if JOB=$(salloc --no-shell --immediate=1 $request 2>&1 | grep -oP 'Granted job allocation \K\d+'); then
            jobs+=("$JOB")
            echo "$request: $(scontrol -d show job "$JOB" | grep '^ *Nodes=' | xargs)"
        else
            echo "$request: no"
        fi
        while ((${#jobs[@]} > 5)); do
            victim=$((RANDOM % ${#jobs[@]}))
            finish "${jobs[victim]}"
            jobs=("${jobs[@]:0:victim}" "${jobs[@]:victim+1}")
        done
    done
}

@test "one sequence of jobs lands the same with and without us" {
    run_sequence 'ChunkSizes=2 ChunkOrder=0,2,1,3' >"$BATS_TEST_TMPDIR/ours"
    cluster_destroy
    export CLUSTER_PLAIN=1
    setup
    run_sequence '' >"$BATS_TEST_TMPDIR/plain"
    diff "$BATS_TEST_TMPDIR"/{plain,ours}
    (($(grep -c IDX: "$BATS_TEST_TMPDIR/ours") > 10))
}

@test "Links still apply to a node's unchunked Type" {
    cluster_nodes n1 Gres=gpu:t4:4,gpu:a100:2
    cluster_gres 'Name=gpu Type=t4 File=@0 Links=-1,0,0,4,0,0' 'Name=gpu Type=t4 File=@1 Links=0,-1,1,0,0,0' \
        'Name=gpu Type=t4 File=@2 Links=0,1,-1,0,0,0' 'Name=gpu Type=t4 File=@3 Links=4,0,0,-1,0,0' \
        'Name=gpu Type=a100 File=@[4-5] ChunkSizes=1 ChunkOrder=1,0'
    cluster_start
    gets n1:5 --gres=gpu:a100:1
    start --gres=gpu:t4:2
    local ours
    ours=$(job_gpus "$JOB")
    finish "$JOB"
    cluster_stop_daemon n1
    cluster_stop_daemon slurmctld
    sed -i 's/ Chunk.*//' "$CLUSTER/gres.conf"
    cluster_set "PluginDir=$GC_SLURM_PLUGINDIR"
    CLUSTER_PLAIN=1 cluster_start
    holds "$ours" --gres=gpu:t4:2
}
