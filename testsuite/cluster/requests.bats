#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Each form of request, on nodes whose pairs and fours are not neighbouring indexes.

load helpers

PAIR=0,4
FOUR=0,2,4,6
ALL=0,1,2,3,4,5,6,7

@test "counts per node and per task get a pair" {
    gpu_cluster 'n[1-2]'
    gets n1:$PAIR --gres=gpu:2
    gets n1:$PAIR --gpus-per-node=2
    gets n1:$PAIR -N1 -n2 --gpus-per-task=1
    gets n1:$PAIR -N1 --ntasks-per-node=2 --gpus-per-task=1
    if slurm_from 23.11; then
        gets n1:$PAIR -N1 -n2 --tres-per-task=gres/gpu:1
    fi
}

@test "counts that are no size are refused, and the debug flag says why" {
    cluster_set DebugFlags=SelectType
    gpu_cluster 'n[1-3]'
    refused --gres=gpu:3
    logged slurmctld 'cannot use node n1: it would take 3 GPUs, which is not one of the configured ChunkSizes'
    refused --gpus=3
    logged slurmctld 'a split over 3 nodes would take under half of its 8 GPUs'
    refused --gpus=6
    refused -n3 --gpus-per-task=1
    refused --exclusive=user --gres=gpu:3
    refused --gpus-per-socket=3 --sockets-per-node=1
    refused -N2 --gpus=6
    refused --gres=gpu:16
}

@test "whole nodes go as in plain Slurm, with any count" {
    cluster_add 'PartitionName=whole Nodes=ALL OverSubscribe=EXCLUSIVE'
    gpu_cluster 'n[1-2]'
    gets "n1:$ALL n2:$ALL" -N2 --gres=gpu:8
    gets n1:$ALL --exclusive --gres=gpu:3
    gets n1:$ALL --exclusive --gpus=3
    gets n1:$ALL --exclusive --gpus-per-socket=3 --sockets-per-node=1
    gets n1:$ALL -p whole --gres=gpu:3
    gets n1:$PAIR --exclusive=user --gres=gpu:2
}

@test "a total that fits one node goes on one" {
    gpu_cluster 'n[1-2]'
    gets n1:$FOUR --gpus=4
    gets n1:$FOUR -n4 --gpus-per-task=1
    gets n1:$FOUR -n8 --ntasks-per-gpu=2
    gets n1:$FOUR --gpus=4 --ntasks-per-gpu=2
    gets n1:$ALL --gpus=8
}

@test "a total waits for one node and does not take a pair on each of two" {
    gpu_cluster 'n[1-2]'
    holds n1:$FOUR -w n1 --gres=gpu:4
    holds n2:$FOUR -w n2 --gres=gpu:4
    local four=$JOB
    holds 'n1:1,5 n2:1,5' -N2 --gres=gpu:2
    waits -n4 --gpus-per-task=1
    finish "$four"
    wait_until job_is "$JOB" RUNNING
    same "$(job_gpus "$JOB")" n2:$FOUR
}

@test "parts of several nodes are a chunk on each" {
    gpu_cluster 'n[1-3]'
    gets "n1:$FOUR n2:$FOUR" -N2 --gres=gpu:4
    gets "n1:$FOUR n2:$FOUR" -N2 --gpus=8
    gets "n1:$FOUR n2:$FOUR" -N2 -n4 --gpus-per-task=2
    gets "n1:$PAIR n2:$PAIR" -N2 --gpus=4
    gets "n1:$PAIR n2:$PAIR" -n4 --ntasks-per-node=2 --gpus-per-task=1
    gets "n1:$PAIR n2:$PAIR" --gpus=4 --gpus-per-node=2
    gets "n2:$PAIR n3:$PAIR" -w n2,n3 --gpus=4
    gets "n1:$PAIR n2:$PAIR" -n2 -c16 --gres=gpu:2
    gets "n1:$PAIR n2:$PAIR n3:$PAIR" -N2-3 --gpus=6
    gets "n1:$PAIR n2:$PAIR n3:$PAIR" -N1-3 --gres=gpu:2
}

@test "a large total is split evenly over the fewest nodes" {
    cluster_sleeping_nodes 'c[01-12]' Gres=gpu:8
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    cluster_start
    refused --gpus=11
    refused -n11 --gpus-per-task=1
    refused --gpus=10
    holds "c01:$FOUR c02:$FOUR c03:$FOUR" --gpus=12
    holds "c04:$ALL c05:$ALL" -n16 --gpus-per-task=1
}

@test "CPUs or memory that need more nodes split a total" {
    gpu_cluster 'n[1-4]'
    gets "n1:$PAIR n2:$PAIR" -n4 -c8 --gpus-per-task=1
    gets "n1:$PAIR n2:$PAIR" --gpus=4 --cpus-per-gpu=8
    gets "n1:$PAIR n2:$PAIR" --gpus=4 --mem-per-gpu=7G
    gets 'n1:0 n2:0 n3:0' -n3 -c16 --gpus-per-task=1
    gets 'n1:0 n2:0 n3:0 n4:0' -n8 -c5 --gpus=4
}

@test "fragmented nodes give the chunks that they have" {
    gpu_cluster 'n[1-2]'
    occupy n1 8
    release 0 1 2 3 7
    occupy n2 8
    release 2 4 5 6
    gets 'n1:3,7 n2:2,6' -N2 --gpus=4
    gets 'n1:3,7 n2:2,6' -N2 -n4 --gpus-per-task=1
    waits --gpus=4
}

@test "srun and salloc get chunks, and a step takes any of its job's GPUs" {
    gpu_cluster 'n[1-3]'
    same "$(srun --gres=gpu:2 printenv SLURM_STEP_GPUS)" $PAIR
    same "$(srun -n4 --gpus-per-task=1 printenv CUDA_VISIBLE_DEVICES | sort | paste -sd,)" $FOUR
    same "$(srun -N2 --gpus=8 printenv SLURM_STEP_GPUS | xargs)" "$FOUR $FOUR"
    same "$(srun -n12 --gpus-per-task=1 printenv SLURMD_NODENAME | sort | uniq -c | xargs)" '4 n1 4 n2 4 n3'
    same "$(salloc -Q --gpus=12 printenv SLURM_JOB_NODELIST)" 'n[1-3]'
    same "$(srun --gpus=12 printenv SLURM_STEP_GPUS | xargs)" "$FOUR $FOUR $FOUR"
    same "$(salloc -Q --gpus=4 srun -n1 printenv SLURM_STEP_GPUS)" $FOUR
    same "$(salloc -Q --gres=gpu:4 srun -n1 --gres=gpu:3 printenv SLURM_STEP_GPUS)" 0,2,4
    run ! srun --gres=gpu:3 true
    has "$output" 'Requested node configuration is not available'
    run ! salloc --gpus=3 true
    has "$output" 'Requested node configuration is not available'
}

all_run() {
    (($(squeue -hr -t RUNNING | wc -l) == $1))
}

running_placements() {
    local job
    for job in $(squeue -hr -t RUNNING -o %i); do
        job_gpus "$job"
    done | sort | xargs
}

@test "each task of an array gets a chunk" {
    gpu_cluster n1
    submit --array=1-5 --gpus=2
    wait_until all_run 4
    same "$(running_placements)" 'n1:0,4 n1:1,5 n1:2,6 n1:3,7'
}

@test "each component of a heterogeneous job gets a chunk" {
    gpu_cluster 'n[1-2]'
    submit --gres=gpu:2 : --gpus=4
    wait_until all_run 2
    [[ $(running_placements) =~ ^(n1:$PAIR\ n2:$FOUR|n1:$FOUR\ n2:$PAIR)$ ]]
    refused --gres=gpu:2 : --gres=gpu:3
}

@test "other GRES, CPUs per GPU and memory per GPU come with the chunk" {
    cluster_set GresTypes=gpu,disk
    cluster_nodes n1 Gres=gpu:8,disk:10
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED" 'Name=disk Count=10 Flags=CountOnly'
    cluster_start
    holds n1:$PAIR --gres=gpu:2,disk:6 --cpus-per-gpu=3
    same "$(job_field "$JOB" NumCPUs)" 6
    holds n1:1,3,5,7 --gpus=4 --mem-per-gpu=1000
    has "$(scontrol -d show job "$JOB")" ' Mem=4000 '
    waits --gres=gpu:2,disk:6
}

@test "chunked and plain nodes share a partition, each judged alone" {
    cluster_nodes 'n[1-2]' Gres=gpu:8
    cluster_nodes 'p[1-2]' Gres=gpu:8 Weight=5
    cluster_nodes cpu
    cluster_gres "NodeName=n[1-2] Name=gpu File=@[0-7] $PERMUTED" 'NodeName=p[1-2] Name=gpu File=@[0-7]'
    cluster_start
    gets n1:$PAIR --gres=gpu:2
    gets n1:$FOUR --gpus=4
    gets p1:0,1,2 --gres=gpu:3
    gets p1:0,1,2 --gpus=3
    gets "p1:$ALL p2:0,1,2" --gpus=11
    gets "n1:$FOUR n2:$FOUR p1:0,1,2,3" -N3 --gpus=12
    gets "n1:$PAIR p1:0,1" -w n1,p1 --gres=gpu:2
}

@test "nodes with different layouts each give their own chunks" {
    cluster_nodes n1 Gres=gpu:8
    cluster_nodes n2 Gres=gpu:6
    cluster_nodes 'n[3-4]' Gres=gpu:4
    cluster_gres "NodeName=n1 Name=gpu File=@[0-7] $PERMUTED" \
        'NodeName=n2 Name=gpu File=@[0-5] ChunkSizes=3 ChunkOrder=0,2,4,1,3,5' \
        'NodeName=n[3-4] Name=gpu File=@[0-3] ChunkSizes=2 ChunkOrder=0,3,1,2'
    cluster_start
    gets n2:0,2,4 --gres=gpu:3
    gets n2:0,1,2,3,4,5 --gpus=6
    gets "n1:$PAIR n3:0,3" -w n1,n3 --gres=gpu:2
    gets "n1:$FOUR n3:0,1,2,3 n4:0,1,2,3" --gpus=12
    holds n1:$ALL --gpus=8
    holds 'n3:0,1,2,3 n4:0,1,2,3' --gpus=8
}

@test "with no Type a job gets a chunk of any one Type, or unchunked GPUs" {
    cluster_nodes n1 Gres=gpu:a:4,gpu:b:4,gpu:c:3
    cluster_gres 'Name=gpu Type=a File=@[0-3] ChunkSizes=2 ChunkOrder=0,2,1,3' \
        'Name=gpu Type=b File=@[4-7] ChunkSizes=1,2 ChunkOrder=0,3,1,2' 'Name=gpu Type=c File=@[8-10]'
    cluster_start
    refused --gres=gpu:8
    holds n1:8,9,10 --gres=gpu:3
    holds n1:4 --gres=gpu:1
    holds n1:5,6 --gres=gpu:2
    holds n1:0,2 --gpus=2
    holds n1:1,3 --gres=gpu:2
    waits --gres=gpu:2
}

# beside_shares NAME COUNT TAKEN: a share of GPU 0 is in use.
beside_shares() {
    cluster_set "GresTypes=gpu,$1"
    cluster_nodes n1 "Gres=gpu:8,$1:$2"
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED" "Name=$1 Count=$2"
    cluster_start
    start --gres="$1:$3"
    local shares=$JOB
    has "$(scontrol -d show job "$JOB")" "$1:"
    holds n1:2,6 --gres=gpu:2
    holds n1:4 --gres=gpu:1
    finish "$JOB"
    holds n1:1,3,5,7 --gres=gpu:4
    waits --gres=gpu:2
    finish "$shares"
    wait_until job_is "$JOB" RUNNING
    same "$(job_gpus "$JOB")" n1:$PAIR
}

@test "a GPU with shards in use is busy" {
    beside_shares shard 32 1
}

@test "a shard whose cores are on one socket is not taken from a chunk there" {
    cluster_set GresTypes=gpu,shard
    cluster_nodes n1 Gres=gpu:4,shard:8
    cluster_gres 'Name=gpu File=@[0-1] Cores=0-7 ChunkSizes=1,2' 'Name=gpu File=@[2-3] Cores=8-15 ChunkSizes=1,2' \
        'Name=shard Count=8'
    cluster_start
    holds n1:0,1 --gres=gpu:2
    holds n1:2 --gres=gpu:1 -c8 --gres-flags=enforce-binding
    start --gres=shard:1
    [[ $(scontrol -d show job "$JOB") =~ shard:1\((IDX:3|.*,1/2)\) ]]
}

@test "a GPU with mps in use is busy" {
    beside_shares mps 800 50
}

@test "an exclusive job that binds GPUs by socket runs on a node with no Cores, also after other jobs" {
    gpu_cluster n1
    gets n1:0,4 --gres=gpu:2
    gets n1:0,1,2,3,4,5,6,7 --exclusive --gpus-per-socket=2 --sockets-per-node=1 --gres-flags=enforce-binding
}
