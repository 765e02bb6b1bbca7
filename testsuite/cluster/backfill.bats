#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Start estimates and backfill wait for a whole chunk.

load helpers

# limit MINUTES...: the time limits of the holders of GPUs 0, 1, ...
limit() {
    local index=0 minutes
    for minutes; do
        scontrol update JobId="${HOLDER[index++]}" TimeLimit="$minutes"
    done
}

end_of() {
    job_field "${HOLDER[$1]}" EndTime
}

expected_at() {
    [[ $(squeue -h --start -j "$1" -o %S) == "$2" ]]
}

@test "the promise is the moment at which a whole chunk frees" {
    gpu_cluster n1
    occupy n1 8
    # The pairs free at 70, 60, 30 and 80; the fours at 70 and 80.
    limit 10 20 15 40 70 30 60 80
    same "$(promised --gres=gpu:1)" "$(end_of 0)"
    same "$(promised --gres=gpu:2)" "$(end_of 5)"
    same "$(promised --gpus=4)" "$(end_of 4)"
    same "$(promised --gpus=8)" "$(end_of 7)"
    waits --gres=gpu:2 -t 5
    wait_until expected_at "$JOB" "$(end_of 5)"
}

@test "a job on two nodes is promised the later of their first chunks" {
    gpu_cluster 'n[1-3]'
    start -w n3 --gres=gpu:8 -t 500
    occupy n1 8
    limit 10 20 15 40 70 30 60 80
    occupy n2 8
    limit 10 90 45 20 90 10 50 90
    same "$(promised -N2 --gpus=4)" "$(end_of 6)"
}

@test "a job that lacks CPUs as well is promised the time when it has both" {
    gpu_cluster n1
    start -c14 -t 50
    local cpus=$JOB
    start --gres=gpu:8 -t 20
    same "$(promised --gres=gpu:2 -c4)" "$(job_field "$cpus" EndTime)"
}

@test "one-GPU jobs cannot starve a waiting four, but short ones fill the gap" {
    gpu_cluster n1
    occupy n1 8 -t 60
    limit 30 60 30 60 30 60 30 60
    release 0 1 2 3
    waits --gres=gpu:4 -t 60
    local four=$JOB long
    wait_until expected_at "$four" "$(end_of 6)"
    submit --array=1-6 --gres=gpu:1 -t 45
    long=$JOB
    start --gres=gpu:1 -t 5
    same "$(squeue -h -j "$long" -t RUNNING)" ''
    finish "$JOB"
    release 4 6
    wait_until job_is "$four" RUNNING
    same "$(job_gpus "$four")" n1:0,2,4,6
}

@test "backfill starts a job behind a blocked one on a chunk" {
    gpu_cluster n1
    holds n1:0 --gres=gpu:1 -t 60
    waits --gres=gpu:8
    holds n1:2,6 --gpus=2 -t 5
    has "$(job_field "$JOB" Scheduler)" Backfill
}

@test "a promise counts a job that the same cycle of backfill has started" {
    local job=() order
    cluster_set DebugFlags=Backfill SlurmctldDebug=verbose
    gpu_cluster 'n[1-2]'
    start -w n1 --gres=gpu:8 -t 500
    occupy n2 8
    limit 10 40 20 40 10 40 30 40
    release 4
    for order in '-x n2 --gres=gpu:8' '-w n2 --gres=gpu:1 -t 60' '-w n2 --gres=gpu:2'; do
        # shellcheck disable=SC2086
        submit --hold $order
        job+=("$JOB")
    done
    scontrol release "${job[0]},${job[1]},${job[2]}"
    wait_until grep -q "JobId=${job[2]} to start at" log/slurmctld.log
    same "$(job_gpus "${job[1]}") $(job_field "${job[1]}" Scheduler)" 'n2:4 Backfill'
    # The first pair would have been free in 10 minutes, and is now the last.
    same "$(grep -oP -m1 "JobId=${job[2]} to start at \K[^,]+" log/slurmctld.log)" "$(end_of 6)"
}

@test "a promise waits for shards on the chunk too" {
    cluster_set GresTypes=gpu,shard
    cluster_nodes n1 Gres=gpu:8,shard:32
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED" 'Name=shard Count=32'
    cluster_start
    start --gres=shard:1 -t 40
    same "$(promised --gres=gpu:8)" "$(job_field "$JOB" EndTime)"
}
