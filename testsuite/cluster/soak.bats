#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A short soak, and the judge of soaks on records with known faults.

load helpers

@test "a short soak has no fault" {
    run -0 "$BATS_TEST_DIRNAME/../../scripts/soak" 90 11
    has "$output" ', 0 faults'
    lacks "$output" ' 0 drains'
}

# judge LAYOUT USED JOB...: each job is "ID GPUS" on n1.
judge() {
    local job node="NodeName=n1 CPUAlloc=0 AllocMem=0 Comment=GresChunks=gpu:$1"
    printf 'JobId=%s\n' 1 2 >ended
    {
        printf '%s\n' Snapshot "$node"
        for job in "${@:3}"; do
            echo "Submitted ${job% *}"
            echo "JobId=${job% *} Nodes=n1 GRES=gpu:2(IDX:${job#* })"
        done
        printf '%s\n' Done Finally "$node GresUsed=$2"
    } >seen
    run awk -f "$BATS_TEST_DIRNAME/../soak/judge.awk" ended seen
}

@test "the judge finds misaligned, shared, lost and leaked GPUs" {
    local pairs='sizes=2/4;order=0/2/1/3/4/5/6/7' idle='gpu:0(IDX:N/A)'
    judge "$pairs" "$idle" '1 0,2' '2 4-7'
    same "$output" '2 jobs, 2 placements judged, 0 drains, 0 faults'
    judge "$pairs" "$idle" '1 0-1'
    has "$output" 'job 1 holds GPUs 0-1 of n1, which are no chunk'
    judge "$pairs" "$idle" '1 0-5'
    has "$output" 'no chunk'
    judge "$pairs;round=up" "$idle" '1 0-5'
    has "$output" ' 0 faults'
    judge "$pairs" "$idle" '1 0,2' '2 0-3'
    has "$output" 'jobs 1 and 2 both hold GPU 0 of n1'
    judge "$pairs" "$idle" '3 0,2'
    has "$output" 'job 3 is lost'
    judge "$pairs" 'gpu:2(IDX:0,2)' '1 0,2'
    has "$output" 'counts are not back to zero'
}

# judge_drain COMMENT START SNAPSHOT: GPU 1 is drained at T5. A job on it shows from that snapshot on.
judge_drain() {
    local snapshot node="NodeName=n1 Comment=$1GresChunks=gpu:sizes=1;order=0/1"
    echo JobId=1 >ended
    {
        echo 'Drained n1 1 T5'
        for snapshot in 1 2; do
            printf '%s\n' Snapshot "$node"
            ((snapshot < $3)) || echo "JobId=1 StartTime=$2 Nodes=n1 GRES=gpu:1(IDX:1)"
            echo Done
        done
        echo Finally
    } >seen
    run awk -f "$BATS_TEST_DIRNAME/../soak/judge.awk" ended seen
}

@test "the judge finds a job that started on a drained GPU, and a drain that was forgotten" {
    local shown='GresDrained=1;since=5;reason=a '
    judge_drain "$shown" T4 2
    has "$output" '1 drains, 0 faults'
    judge_drain "$shown" T5 1
    has "$output" ' 0 faults'
    judge_drain "$shown" T5 2
    has "$output" 'job 1 started on GPU 1 of n1, which was drained'
    judge_drain "$shown" T6 1
    has "$output" 'which was drained'
    judge_drain '' T4 1
    has "$output" 'n1 is wrong about whether GPU 1 is drained'
}
