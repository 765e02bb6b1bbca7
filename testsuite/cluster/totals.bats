#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Totals of GPUs together with the other options and settings that bear on a job's nodes and CPUs.

load helpers

PAIR=0,4
FOUR=0,2,4,6
ALL=0,1,2,3,4,5,6,7

# has_cpus COUNT: the last job has at least so many.
has_cpus() {
    (($(job_field "$JOB" NumCPUs) >= $1)) || same "$(job_field "$JOB" NumCPUs)" "$1"
}

@test "one task for each core, on nodes with two threads" {
    cluster_set SelectTypeParameters=CR_Core_Memory,CR_ONE_TASK_PER_CORE
    cluster_nodes 'n[1-2]' Gres=gpu:8 ThreadsPerCore=2
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    cluster_start
    gets "n1:$FOUR n2:$FOUR" -N2 -n4 --gpus-per-task=2
}

@test "whole sockets" {
    cluster_set SelectTypeParameters=CR_Socket_Memory
    gpu_cluster 'n[1-2]'
    gets "n1:$ALL n2:$ALL" -n8 --gpus-per-task=2
}

@test "a job has the CPUs that --mincpus and MaxMemPerCPU give it" {
    cluster_set MaxMemPerCPU=500
    gpu_cluster 'n[1-2]'
    holds n1:$PAIR --gpus=2 -n2 --mincpus=10
    has_cpus 10
    finish "$JOB"
    holds n1:$FOUR --gpus=4 -n2 --mem=6000
    has_cpus 12
}

@test "tasks and CPUs for each GPU or node" {
    gpu_cluster 'n[1-2]'
    gets n1:0 -N1 -n3 --gpus=1 --cpus-per-gpu=1
    # 26.05 itself limits this job to one node.
    slurm_from 26.05 || gets "n1:$ALL n2:$ALL" --gpus=16 --ntasks-per-node=1
    holds "n1:$PAIR n2:$PAIR" --gpus=4 --ntasks-per-gpu=1 -c8
    has_cpus 32
}

# Whether it is accepted depends on the release. If so, it must start.
runs_or_is_refused() {
    if submit "${@:2}" 2>refusal; then
        wait_until job_is "$JOB" RUNNING
        same "$(job_gpus "$JOB")" "$1"
        finish "$JOB"
    else
        has "$(<refusal)" 'Requested node configuration is not available'
    fi
}

@test "counts of features, and jobs that Slurm's own test would pass in vain" {
    cluster_nodes 'n[1-2]' Gres=gpu:8 Features=x
    cluster_nodes n3 Gres=gpu:8 Features=y
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    cluster_start
    gets "n1:$PAIR n2:$PAIR n3:$PAIR" -N3 --gpus=6 -C 'x*2'
    gets "n1:$PAIR n3:$PAIR" --gpus=4 --gpus-per-node=2 -C '[x*1&y*1]'
    refused -N1 --gres=gpu:2 -C 'x*2'
    runs_or_is_refused "n1:$FOUR n3:$FOUR" -N2 -n8 --gpus-per-task=1 -C '[x*1&y*1]'
    runs_or_is_refused n1:$ALL -n8 --gpus-per-task=1 -O
}

@test "a range of nodes takes any even split that can start, fewest nodes first" {
    gpu_cluster 'n[1-3]'
    gets "n1:$PAIR n2:$PAIR n3:$PAIR" -N1-3 -n3 --gpus-per-task=2
    gets n1:$ALL -N1-3 --gpus=8
    start -N3 --gres=gpu:4
    holds 'n1:1,3,5,7 n2:1,3,5,7' -N1-3 --gpus=8
}

@test "segments of a block topology" {
    needs_slurm 24.11
    cluster_set TopologyPlugin=topology/block
    printf '%s\n' 'BlockName=b1 Nodes=n[1-2]' 'BlockSizes=2' >topology.conf
    gpu_cluster 'n[1-2]'
    gets "n1:$ALL n2:$ALL" --gpus=16 --segment=1
}

@test "a total with --spread-job runs, where Slurm 24.05 and 24.11 would crash" {
    gpu_cluster 'n[1-2]'
    gets n1:$PAIR --gpus=2 --spread-job
    refused --gpus=3 --spread-job
    refused --gpus=11 --spread-job
    gets "n1:$PAIR n2:$PAIR" --gpus=4 --gpus-per-node=2 --spread-job
}

@test "a reservation of half the cores of two nodes splits a total" {
    [[ $GC_SLURM_RELEASE != 23.11.* ]] || skip 'Slurm 23.11 cannot reserve a count of cores on each node'
    gpu_cluster 'n[1-2]'
    scontrol create reservation ReservationName=half StartTime=now Duration=60 Users=root \
        'Nodes=n[1-2]' "$(slurm_from 23.11 && echo TRESPerNode=cpu=8 || echo CoreCnt=8,8)"
    gets "n1:$PAIR n2:$PAIR" -n4 -c4 --gpus-per-task=1 -t 5 --reservation=half
    refused -n8 -c4 --gpus-per-task=1 -t 5 --reservation=half
}

@test "a reservation of four GPUs on each of two nodes splits a total" {
    needs_slurm 23.11
    cluster_start_accounting
    gpu_cluster 'n[1-2]'
    scontrol create reservation ReservationName=fours StartTime=now Duration=60 Users=root \
        'Nodes=n[1-2]' TRESPerNode=cpu=4,gres/gpu=4
    gets "n1:$FOUR n2:$FOUR" --gpus=8 -t 5 --reservation=fours
}

@test "a total that fits an unchunked node goes there whole" {
    cluster_nodes 'n[1-2]' Gres=gpu:a100:4
    cluster_nodes p1 Gres=gpu:a100:8
    cluster_nodes p2 Gres=gpu:t4:8
    cluster_gres 'NodeName=n[1-2] Name=gpu Type=a100 File=@[0-3] ChunkSizes=1,2 ChunkOrder=0,2,1,3' \
        'NodeName=p1 Name=gpu Type=a100 File=@[0-7]' 'NodeName=p2 Name=gpu Type=t4 File=@[0-7]'
    cluster_start
    gets p1:$ALL --gpus=a100:8
    gets n1:0,2 --gpus=a100:2
    refused --gpus=a100:3 -x p1
}
