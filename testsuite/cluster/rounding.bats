#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# ChunkRound=up.

load helpers

ORDER='ChunkOrder=0,4,2,6,1,5,3,7 ChunkRound=up'

@test "three stays three, inside a four whose last GPU stays free" {
    gpu_cluster n1 "ChunkSizes=1,2,4,8 $ORDER"
    node_shows n1 'GresChunks=gpu:sizes=1/2/4/8;order=0/4/2/6/1/5/3/7;round=up'
    holds n1:0,2,4 --gres=gpu:3
    holds n1:1,3,5 --gpus=3
    waits --gres=gpu:2
    finish "$JOB"
    holds n1:6 --gres=gpu:1
    refused --gres=gpu:9
}

@test "counts rise to a multiple of the smallest size, in every form" {
    gpu_cluster 'n[1-2]' "ChunkSizes=2,4,8 $ORDER"
    gets n1:0,4 --gres=gpu:1
    gets n1:0,1,2,4,5,6 --gres=gpu:5
    gets n1:0,2,4,6 -n3 --gpus-per-task=1
    gets 'n1:0,2,4,6 n2:0,2,4,6' -N2 --gpus=6
    holds n1:0,4 --gpus=1
    node_shows n1 ':2(IDX:0,4)'
    sbatch --wait -w n2 --gres=gpu:1 -o seen --wrap 'printenv SLURM_JOB_GPUS'
    same "$(<seen)" 0,4
    refused --gres=gpu:4294967297
}

@test "a rounded job keeps its GPUs over a restart, and gives all of them back" {
    gpu_cluster n1 "ChunkSizes=2,4,8 $ORDER"
    holds n1:0,4 --gres=gpu:1
    local rounded=$JOB
    cluster_stop_daemon slurmctld
    cluster_start_controller
    holds n1:2,6 --gres=gpu:2
    finish "$rounded" "$JOB"
    gets n1:0,1,2,3,4,5,6,7 --gres=gpu:8
}

charged() {
    [[ $(sacct -nPX -j "$1" -o AllocTRES) == *"gres/gpu=$2,"* ]]
}

@test "a limit that refuses jobs refuses the raised count, and the user is told" {
    cluster_set AccountingStorageEnforce=limits JobSubmitPlugins=gpu_chunk
    cluster_start_accounting
    gpu_cluster n1 "ChunkSizes=2,4,8 $ORDER"
    sacctmgr -Qi modify qos normal set MaxTRES=gres/gpu=3 Flags=DenyOnLimit
    wait_until controller_knows gres/gpu=3
    gets n1:0,4 --gres=gpu:1
    run ! sbatch --gres=gpu:3 --wrap true
    has "$output" 'rounded up to whole chunks, which makes 3 on a node 4'
    run ! srun --gpus=3 true
    has "$output" 'rounded up to whole chunks'
    logged slurmctld 'ChunkRound=up raises its 3 GPUs on a node to 4'
    sacctmgr -Qi modify qos normal set Flags-=DenyOnLimit MaxTRES=gres/gpu=1
    wait_until controller_knows gres/gpu=1
    submit --gres=gpu:1
    wait_until job_waits_for "$JOB" QOSMaxGRESPerJob
}

@test "limits and accounting see the raised count" {
    cluster_set AccountingStorageEnforce=limits
    cluster_start_accounting
    gpu_cluster n1 "ChunkSizes=2,4,8 $ORDER"
    sacctmgr -Qi modify qos normal set GrpTRES=gres/gpu=3
    wait_until controller_knows gres/gpu=3
    local form first
    for form in --gres=gpu:1 --gpus=1; do
        holds n1:0,4 "$form"
        first=$JOB
        wait_until charged "$first" 2
        # As asked the two would make 3; raised, they make 4.
        submit "$form"
        wait_until job_waits_for "$JOB" QOSGrpGRES
        finish "$JOB" "$first"
    done
}
