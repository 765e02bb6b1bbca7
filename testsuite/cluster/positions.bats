#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Empty positions in ChunkOrder.

load helpers

# Pairs: 0,4 1,5 3,6. The four: 1,3,5,6. GPU 2 has lost the other of its pair.
SEVEN='ChunkSizes=1,2,4,8 ChunkOrder=0,4,2,-,1,5,3,6'

seven_gpus() {
    cluster_nodes "$1" Gres=gpu:7
    cluster_gres "Name=gpu File=@[0-6] ${2-$SEVEN}"
    cluster_start
}

@test "seven GPUs keep three pairs and a four, and seven is a size" {
    cluster_set JobSubmitPlugins=gpu_chunk
    seven_gpus n1
    node_shows n1 'GresChunks=gpu:sizes=1/2/4/8;order=0/4/2/-/1/5/3/6'
    gets n1:0,1,2,3,4,5,6 --gres=gpu:7
    refused --gres=gpu:8
    run ! sbatch --gres=gpu:5 --wrap true
    has "$output" 'chunks of 1, 2, 4 or 7,'
    has "$output" 'would run are 4 and 7'
    holds n1:2 --gres=gpu:1
    holds n1:0,4 --gpus=2
    holds n1:1,3,5,6 --gres=gpu:4
    run -0 gpu-chunk job "$JOB"
    has "$output" 'chunk 2 of 2, size 4'
    run -0 gpu-chunk status
    has "$output" '0,4,2,-,1,5,3,6'
    run -0 gpu-chunk check
}

@test "a size whose chunks all have an empty position is refused, unless counts are rounded" {
    local keys='ChunkSizes=1,2,4 ChunkOrder=0,3,1,-,2,4,5,-'
    cluster_nodes 'n[1-2]' Gres=gpu:6
    cluster_gres "NodeName=n1 Name=gpu File=@[0-5] $keys" \
        "NodeName=n2 Name=gpu File=@[0-5] $keys ChunkRound=up"
    cluster_start
    refused -w n1 --gres=gpu:4
    gets n2:0,1,2,3 --gres=gpu:4
    holds n2:0,1,3 --gres=gpu:3
    holds n2:2,4,5 --gres=gpu:3
}

@test "a cloud node has its empty positions before it is up" {
    cluster_sleeping_nodes 'n[1-2]' Gres=gpu:7
    cluster_gres "Name=gpu File=@[0-6] $SEVEN"
    cluster_start_controller
    refused --gres=gpu:3
    holds 'n1:1,3,5,6 n2:1,3,5,6' --gpus=8
}

@test "the layout outlasts the controller while the node is away" {
    seven_gpus n1
    holds n1:0,4 --gres=gpu:2
    cluster_stop_daemon slurmctld
    cluster_stop_daemon n1
    cluster_start_controller
    refused --gres=gpu:3
    wait_until node_shows n1 'order=0/4/2/-/1/5/3/6'
    cluster_start_node n1
    holds n1:1,5 --gres=gpu:2
}

@test "estimates and preemption pass over a chunk with an empty position" {
    cluster_set PreemptType=preempt/partition_prio PreemptMode=CANCEL
    cluster_add 'PartitionName=urgent Nodes=ALL PriorityTier=10'
    seven_gpus n1
    occupy n1 7 -t 300
    release 0 2 4 1 5 3
    same "$(promised --gres=gpu:4 -t 5)" "$(job_field "${HOLDER[6]}" EndTime)"
    holds n1:1,3,5,6 -p urgent --gres=gpu:4
    finish "$JOB"
    holds n1:2 --gres=gpu:1
    holds n1:0,1,2,3,4,5,6 -p urgent --gres=gpu:7
}

@test "a reservation gets a chunk with no empty position" {
    needs_slurm 23.11
    cluster_start_accounting
    seven_gpus n1
    scontrol create reservation ReservationName=r StartTime=now Duration=60 Users="$(id -un)" \
        Nodes=n1 TRESPerNode=cpu=2,gres/gpu=4
    holds n1:1,3,5,6 --reservation=r --gres=gpu:4
    holds n1:0,4 --gres=gpu:2
}

# follow_repair NODE TEXT: does what "check" has said.
follow_repair() {
    local gres
    gres=$(grep -oP 'give it \KGres=\S+' <<<"$2")
    grep -oP '^ *\KNodeName=.*' <<<"$2" >gres.conf
    sed -i -E "/^NodeName=$1 /s/Gres=\S+/$gres/" slurm.conf
    gpu-chunk check -N "$1"
    cluster_start
}

@test "check prints the lines for a node that has lost a device file, and they keep its chunks" {
    local keys="$PERMUTED ChunkRound=up"
    cluster_nodes n1 Gres=gpu:a100:8
    cluster_gres "Name=gpu Type=a100 File=@[0-3] Count=4 Cores=0-7 $keys" \
        "Name=gpu Type=a100 File=@[4-7] Cores=8-15 $keys"
    rm dev/gpu2
    run -1 gpu-chunk check -N n1
    has "$output" "gpu[0-1,3] Cores=0-7 ChunkSizes=1,2,4,8 ChunkOrder=0,3,-,5,1,4,2,6 ChunkRound=up"
    same "$(gpu-chunk check -N n1 --json | jq '.gres_conf | length')" 2
    follow_repair n1 "$output"
    holds n1:0,3 --gres=gpu:2
    holds n1:1,2,4,6 --gres=gpu:4
}

@test "check places the empty position of a GPU that was taken out of gres.conf" {
    cluster_nodes n1 Gres=gpu:7
    cluster_gres 'Name=gpu File=@[0-4,6-7] ChunkSizes=1,2,4,8'
    run -1 gpu-chunk check -N n1
    has "$output" 'ChunkOrder=0,1,2,3,4,-,5,6'
    has "$output" 'placed by the numbers of the device files'
    follow_repair n1 "$output"
    holds n1:5,6 --gres=gpu:2
}

@test "the suggested lines for seven GPUs of eight keep the linked pairs" {
    local gpu other links
    for gpu in {0..6}; do
        links=
        for other in {0..6}; do
            links+=,$((gpu == other ? -1 : gpu % 4 == other % 4 ? 4 : 0))
        done
        echo "a100|16|0-15|${links#,}|$CLUSTER/dev/gpu$gpu"
    done >fake
    cluster_nodes n1 Gres=gpu:a100:7
    cluster_gres 'Name=gpu Type=a100 File=@[0-6] ChunkSizes=1,2,4,8 ChunkOrder=0,1,2,-,3,4,5,6'
    has "$(gpu-chunk check -N n1 --fake-gpus fake)" 'ChunkOrder=0,4,1,5,2,6,3,- follows it better'
    gpu-chunk suggest --fake-gpus fake >gres.conf
    lacks "$(gpu-chunk check -N n1 --fake-gpus fake)" wiring
    has "$(<gres.conf)" 'Jobs for 1,2,4 or 7 GPUs run'
    cluster_start
    holds n1:0,1,4,5 --gres=gpu:4
    holds n1:3 --gres=gpu:1
    holds n1:2,6 --gres=gpu:2
}
