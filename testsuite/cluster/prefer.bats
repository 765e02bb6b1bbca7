#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# ChunkMode=prefer.

load helpers

PREFER="$PERMUTED ChunkMode=prefer"

@test "any count runs, in a chunk while there is one" {
    cluster_set JobSubmitPlugins=gpu_chunk
    gpu_cluster n1 "$PREFER"
    node_shows n1 'GresChunks=gpu:sizes=1/2/4/8;order=0/4/2/6/1/5/3/7;mode=prefer'
    gets n1:0,1,2,4,6 --gpus=5
    holds n1:0,2,4 --gres=gpu:3
    holds n1:1,5 --gres=gpu:2
    holds n1:3,6,7 -n3 --gpus-per-task=1
    run ! sbatch --gres=gpu:9 --wrap true
    lacks "$output" chunks
}

@test "with no chunk free, a job takes the free GPUs of the smallest common chunk" {
    gpu_cluster n1 "$PREFER"
    occupy n1 8
    release 0 5 7
    holds n1:5,7 --gres=gpu:2
    waits --gres=gpu:2
    release 3
    wait_until job_is "$JOB" RUNNING
    same "$(job_gpus "$JOB")" n1:0,3
}

@test "a chunk on any node comes before scattered GPUs" {
    gpu_cluster 'n[1-2]' "$PREFER"
    occupy n1 8
    release 0 1
    holds n2:0,4 --gres=gpu:2
    holds n2:1,3,5,7 --gpus=4
    holds n2:2,6 --gpus=2
    holds n1:0,1 --gpus=2
}

@test "a total that only an uneven split can start runs at once, and is aligned on each node" {
    gpu_cluster 'n[1-2]' "$PREFER"
    holds n1:0,2,4,6 -w n1 --gres=gpu:4
    holds n2:0,4 -w n2 --gres=gpu:2
    holds n2:2,6 -w n2 --gres=gpu:2
    holds n2:1,5 -w n2 --gres=gpu:2
    gets 'n1:1,3,5,7 n2:3,7' --gpus=6
    finish "$(squeue -h -w n1 -o %i)"
    start --gpus=3 -N2
    [[ $(job_gpus "$JOB") =~ ^(n1:0,4\ n2:[37]|n1:[0-7]\ n2:3,7)$ ]]
}

@test "a waiting job is promised the time at which enough GPUs are free" {
    gpu_cluster n1 "$PREFER"
    occupy n1 8 -t 300
    scontrol update JobId="${HOLDER[0]}" TimeLimit=20
    scontrol update JobId="${HOLDER[1]}" TimeLimit=40
    same "$(promised --gres=gpu:2 -t 5)" "$(job_field "${HOLDER[1]}" EndTime)"
}

@test "no job is preempted for the sake of a chunk" {
    cluster_set PreemptType=preempt/partition_prio PreemptMode=CANCEL
    cluster_add 'PartitionName=urgent Nodes=ALL PriorityTier=10'
    gpu_cluster n1 "$PREFER"
    occupy n1 8
    release 0 1 2
    start -p urgent --gres=gpu:4
    same "$(squeue -h -t R -o %i | wc -l)" 5
}

@test "preferring, enforcing and plain nodes share a partition" {
    cluster_set JobSubmitPlugins=gpu_chunk
    cluster_nodes 'n[1-3]' Gres=gpu:8
    cluster_gres "NodeName=n1 Name=gpu File=@[0-7] $PERMUTED chunkmode=Enforce" \
        "NodeName=n2 Name=gpu File=@[0-7] $PERMUTED ChunkMode=\"PREFER\"" \
        'NodeName=n3 Name=gpu File=@[0-7]'
    cluster_start
    refused -w n1 --gres=gpu:3
    gets n2:0,2,4 -x n3 --gres=gpu:3
    gets 'n1:0,4 n2:0,4' -x n3 -N2 --gres=gpu:2
    start --gpus=11
    [[ $(job_gpus "$JOB") == n2:*\ n3:* ]]
    gets n1:0,1,2,3,4,5,6,7 --gpus=8
}

@test "rounding waits for enforcement, which an edit turns on" {
    local keys='Name=gpu File=@[0-7] ChunkSizes=2,4,8 ChunkOrder=0,4,2,6,1,5,3,7 ChunkRound=up'
    cluster_nodes n1 Gres=gpu:8
    cluster_gres "$keys ChunkMode=prefer"
    cluster_start
    logged n1 'Ignoring ChunkRound until ChunkMode=enforce'
    holds n1:0 --gres=gpu:1
    holds n1:4 --gres=gpu:1
    cluster_gres "$keys ChunkMode=enforce"
    restart_node n1
    wait_until node_shows n1 'round=up'
    holds n1:2,6 --gres=gpu:1
}

@test "a request that no plan serves fares as on plain Slurm" {
    cluster_nodes n1 Gres=gpu:4
    cluster_gres 'Name=gpu File=@[0-3] Cores=0-7 ChunkSizes=1,2,4 ChunkMode=prefer'
    cluster_start
    start --gpus-per-socket=2 --sockets-per-node=2
    [[ $(job_gpus "$JOB") == n1:* ]]
}

@test "a drained GPU goes to no job" {
    gpu_cluster n1 "$PREFER"
    gpu-chunk drain n1 0 --reason 'ECC errors'
    gets n1:1,3,5,7 --gres=gpu:4
    gets n1:1,2,3,4,5,6,7 --gpus=7
    gpu-chunk resume n1 0
    gets n1:0,1,2,3,4,5,6,7 --gres=gpu:8
}
