#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Preemption takes the holders of one chunk, and others only for their CPUs or memory.

load helpers

# by_partition MODE [SETTING...]: "high" preempts "mid", and both preempt "low".
by_partition() {
    cluster_set PreemptType=preempt/partition_prio "PreemptMode=$1"
    cluster_add "PartitionName=low Nodes=ALL PriorityTier=1 ${*:2}" \
        'PartitionName=mid Nodes=ALL PriorityTier=2' \
        'PartitionName=high Nodes=ALL PriorityTier=3 PreemptMode=OFF'
}

# The GPUs whose "occupy" jobs are no longer running.
evicted() {
    local index
    for index in "${!HOLDER[@]}"; do
        job_is "${HOLDER[index]}" 'RUNNING|CANCELLED' || echo "$index"
    done | paste -sd,
}

@test "by partition: only the holders of one chunk go" {
    by_partition CANCEL
    gpu_cluster n1
    occupy n1 8 -p low
    holds n1:0,2,4,6 -p high --gres=gpu:4
    same "$(evicted)" 0,2,4,6
    holds n1:1,5 -p high --gpus=2
    same "$(evicted)" 0,1,2,4,5,6
}

@test "a free chunk, or one with fewer holders, is taken first" {
    by_partition REQUEUE
    gpu_cluster n1
    occupy n1 8 -p low
    release 2 6 7
    holds n1:2,6 -p high --gres=gpu:2
    same "$(evicted)" ''
    has "$(sbatch --test-only -p high --gres=gpu:2 --wrap true 2>&1 | tr '\n' .)" "Preempts: ${HOLDER[3]}."
    holds n1:3,7 -p high --gres=gpu:2
    same "$(evicted)" 3
}

@test "lower partitions go first, and a chunk with one holder that cannot go is left alone" {
    by_partition CANCEL
    gpu_cluster n1
    holds n1:0,4 -p mid --gres=gpu:2
    local mid=$JOB
    holds n1:2 -p high --gres=gpu:1
    occupy n1 5 -p low
    holds n1:1,5 -p high --gres=gpu:2
    same "$(evicted)" 1,5
    waits -p high --gres=gpu:4
    same "$(evicted)" 1,5
    job_is "$mid" RUNNING
}

@test "a job that needs CPUs as well takes them from one more job" {
    by_partition CANCEL
    gpu_cluster n1
    occupy n1 8 -p low -c2
    holds n1:0,4 -p high --gres=gpu:2 -c6
    [[ $(evicted) =~ ^0,([1-3],4|4,[5-7])$ ]]
}

@test "the order of preemption decides the node, even against a free chunk" {
    by_partition CANCEL
    gpu_cluster 'n[1-2]'
    start -w n1 -p mid -c16
    local mid=$JOB
    occupy n2 8 -p low
    holds n2:0,4 -p high --gres=gpu:2
    same "$(evicted)" 0,4
    job_is "$mid" RUNNING
}

@test "a job on two nodes takes one chunk's holders on each" {
    by_partition CANCEL
    gpu_cluster 'n[1-3]'
    start -w n1 -p mid --gres=gpu:8
    occupy n2 8 -p low
    occupy n3 8 -p low
    holds 'n2:0,4 n3:0,4' -p high -N2 --gpus=4
    same "$(evicted)" 0,4
    same "$(squeue -h -p low,mid -t RUNNING | wc -l)" 13
}

@test "a heterogeneous holder goes whole" {
    by_partition CANCEL
    gpu_cluster 'n[1-2]'
    holds n2:0,2,4,6 -w n2 -p high --gres=gpu:4
    submit -w n1 -p low : -w n2 -p low --gres=gpu:4
    local het=$JOB
    wait_until job_is "$het+1" RUNNING
    holds n2:1,5 -w n2 -p high --gres=gpu:2
    wait_until job_has_left "$het"
}

in_grace() {
    [[ $(job_field "$1" PreemptTime) == 2* ]]
}

@test "through GraceTime the job keeps to the chunk that it chose" {
    by_partition CANCEL GraceTime=600
    cluster_set KillWait=1
    gpu_cluster n1
    JOB_SCRIPT='trap "" TERM; exec sleep 3000' occupy n1 8 -p low
    waits -p high --gres=gpu:2
    local high=$JOB
    wait_until in_grace "${HOLDER[0]}"
    wait_until in_grace "${HOLDER[4]}"
    # Now the pair 3,7 has one holder where the chosen pair has two.
    scancel -s KILL "${HOLDER[3]}"
    wait_until job_has_left "${HOLDER[3]}"
    has "$(sbatch --test-only -p high --gres=gpu:2 --wrap true 2>&1)" "Preempts: ${HOLDER[0]},${HOLDER[4]}"
    scancel -s KILL "${HOLDER[0]}" "${HOLDER[4]}"
    wait_until job_is "$high" RUNNING
    same "$(job_gpus "$high")" n1:0,4
    run ! in_grace "${HOLDER[7]}"
}

@test "suspended jobs keep their GPUs" {
    by_partition SUSPEND,GANG
    gpu_cluster n1
    holds n1:0,2,4,6 -p low --gres=gpu:4 -c16
    local low=$JOB
    holds n1:1,5 -p high --gres=gpu:2 -c4
    wait_until job_is "$low" SUSPENDED
    holds n1:3,7 -p high --gres=gpu:2
    waits -p high --gres=gpu:2
}

@test "a job suspended by hand keeps its GPUs" {
    gpu_cluster n1
    holds n1:0,4 --gres=gpu:2
    scontrol suspend "$JOB"
    holds n1:2,6 --gres=gpu:2
}

@test "by QOS: only the holders of one chunk go" {
    cluster_set PreemptType=preempt/qos PreemptMode=CANCEL
    cluster_start_accounting
    gpu_cluster n1
    sacctmgr -Qi add qos urgent Priority=10 Preempt=normal
    wait_until controller_knows QOS=urgent
    occupy n1 8
    holds n1:0,2,4,6 -q urgent --gpus=4
    same "$(evicted)" 0,2,4,6
}

@test "a rounded count takes the holders of all its GPUs" {
    by_partition CANCEL
    gpu_cluster n1 ''
    occupy n1 8 -p low
    release 0
    cluster_gres 'Name=gpu File=@[0-7] ChunkSizes=2,4 ChunkOrder=0,4,2,6,1,5,3,7 ChunkRound=up'
    restart_node n1
    wait_until node_shows n1 GresChunks
    holds n1:0,4 -p high --gres=gpu:1
    same "$(evicted)" 4
}

running_in() {
    squeue -h -p "$1" -t RUNNING -o %N | sort | xargs
}

@test "a victim on several nodes spares the jobs of other nodes" {
    by_partition CANCEL
    gpu_cluster 'n[1-7]'
    start -p low -w 'n[1-4]' --gres=gpu:8
    start -p low -w 'n[5-6]' --gres=gpu:8
    start -p low -w n7 --gres=gpu:8
    holds 'n5:0,4 n6:0,4' -p high -N2 --gres=gpu:2
    same "$(running_in low)" 'n7 n[1-4]'
    start -p high -N4 --gres=gpu:8
    same "$(running_in low)" n7
}

@test "a job that frees its cores is a victim only if the holders' cores are too few" {
    by_partition CANCEL
    gpu_cluster 'n[1-2]'
    start -p low -N2 -c8
    start -p low -w n1 --gres=gpu:8 -c8
    start -p low -w n2 --gres=gpu:8 -c8
    holds 'n1:0,4 n2:0,4' -p high -N2 -n3 -c4 --gres=gpu:2
    same "$(running_in low)" 'n[1-2]'
}
