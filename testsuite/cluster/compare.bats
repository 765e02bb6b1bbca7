#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A short run of the differential fuzzer, which starts clusters of its own.

load helpers

@test "random requests fare as well as on plain Slurm" {
    run -0 "$BATS_TEST_DIRNAME/../../scripts/compare" --requests 512 --per-setup 64 --seed 1 --jobs 2
    has "$output" '512 requests, '
    has "$output" ', 0 findings'
}

# fares WORDS OPTION...: under that set-up the request gives no finding. Sets OURS to our outcome.
fares() {
    local report
    report=$("$BATS_TEST_DIRNAME/../../scripts/compare" --setup "$1" -- "${@:2}") ||
        { echo "$report" && return 1; }
    OURS=$(grep 'ours:' <<<"$report")
}

# ours_runs TEXT: the last request has started with our plugins, and on that.
ours_runs() {
    has "$OURS" "runs: $1"
}

@test "tasks for each socket do not keep a total from its split" {
    fares 'select=CR_Socket_Memory sizes=1,4' --gpus=2 -n3 --cpus-per-gpu=1 --ntasks-per-socket=1
    ours_runs 'n1 GPUs 0 '
    fares 'select=CR_Socket_Memory cores=4 affinity=0 sizes=2' --gpus=4 --ntasks-per-gpu=2 \
        --cpus-per-gpu=1 --ntasks-per-socket=2
    fares 'DefCpuPerGPU=2' --gpus=4 -n2 --ntasks-per-socket=1
    ours_runs 'n1 GPUs 0,1,2,3 CPUs 8 '
}

@test "a bound job runs on a chunk that spans the sockets, whatever its tasks" {
    fares 'select=CR_Core_Memory,CR_ONE_TASK_PER_CORE threads=2 gpus=5 sizes=1,3,6 order=3,-,0,4,2,1' \
        --gres=gpu:3 --ntasks-per-gpu=1 --gres-flags=enforce-binding
    ours_runs 'n1 GPUs 1,2,4 '
    fares 'select=CR_Socket_Memory,CR_LLN nodes=2 cores=12 order=3,1,5,4,0,6,7,2' \
        --gpus-per-task=1 -n8 -N2-3 --cpus-per-gpu=2 --gres-flags=enforce-binding
}

@test "a job has cores for all the CPUs that it is said to have" {
    fares 'select=CR_Core_Memory,CR_ONE_TASK_PER_CORE sockets=4 cores=4 threads=2 order=0,5,3,1,6,2,7,4 DefCpuPerGPU=1 DefMemPerGPU=3000' \
        --gpus-per-task=1 -n16 --hint=nomultithread
    fares 'select=CR_CPU sockets=1 cores=16 gpus=4 sizes=1,2,4' --gpus=2 --ntasks-per-socket=2 --mincpus=10
    ours_runs 'n1 GPUs 0,1 CPUs 10 '
}

@test "a split that runs on the first nodes starts on the best ones too" {
    fares 'select=CR_CPU_Memory,CR_LLN topology=tree gpus=6 sizes=1,3 order=3,2,5,1,4,0 b.nodes=4 b.cores=12 b.affinity=0 b.sizes=2,4,8 b.round=up' \
        --gpus=5 --ntasks-per-gpu=1 -c16
}

@test "preferring accepts no job that could never have its GPUs" {
    fares 'select=CR_Socket,CR_ONE_TASK_PER_CORE,CR_LLN sockets=4 cores=4 threads=2 affinity=0 mode=prefer' \
        --gpus=13 -N1
    has "$OURS" refused
    slurm_from 23.11 || return 0
    fares 'reserve=4 types=a100 mode=prefer' --gpus=16 --reservation=r0
    has "$OURS" refused
}

@test "preferring runs a bound total that does not divide" {
    fares 'threads=2 gpus=7 sizes=4,8 order=0,4,1,5,2,6,3,- mode=prefer' --gpus-per-task=1 -n9 -N4 \
        --gres-flags=enforce-binding
    ours_runs n1
    fares 'select=CR_CPU_Memory nodes=2 gpus=5 sizes=1,3,6 order=-,1,3,0,2,4 mode=prefer' \
        --gpus-per-task=1 -N2 --mincpus=10 --gres-flags=enforce-binding
}

@test "advice counts memory for whole cores" {
    fares 'nodes=1 threads=2 sizes=2,4,8 round=up DefCpuPerGPU=1' --gres=gpu:9 --mem-per-cpu=3000
    has "$OURS" 'would run is 4.'
}

@test "an overcommitted job with more sockets than tasks is not left waiting" {
    fares 'affinity=0' -N1 -n1 --ntasks-per-gpu=1 --overcommit --sockets-per-node=2
    [[ $OURS != *stuck* ]]
}

@test "a total in segments finds the nodes that share a block with a named one" {
    needs_slurm 24.11
    fares 'topology=block nodes=4 gpus=4 sizes=2,4 order=0,2,3,1' --gpus=8 --nodelist=n4 --segment=1
    [[ $GC_SLURM_RELEASE != 24.11.* ]] || ours_runs 'n3 GPUs 0,1,2,3 '
}

@test "a total is split into whole segments" {
    needs_slurm 24.11
    fares 'topology=block nodes=8 gpus=4 sizes=1,2 mode=prefer' --gpus-per-task=2 --gpus=6 --segment=2
    [[ $OURS != *';'*';'*';'* ]]
}

@test "a total with counts of features keeps to --contiguous" {
    fares 'nodes=4' --gpus-per-task=1 -n4 '--constraint=[x*1&y*1]' --contiguous
    [[ $OURS != *'n1 '*'n3 '* || $OURS == *'n2 '* ]]
}

@test "a bound total that only we would start keeps to --contiguous" {
    fares 'select=CR_Core_Memory,CR_ONE_TASK_PER_CORE,CR_LLN nodes=4 threads=2 sizes=2 mode=prefer MaxNodes=3
        busy=1,3,4,5,6,7/3/0,1,3,4,5,6,7/0,2,3,4,6,7 order=0,4,1,5,2,6,3,7' \
        --gpus=10 --gres-flags=enforce-binding --contiguous
}

@test "a job that names nodes of two blocks is not promised that another count would run" {
    needs_slurm 24.11
    fares 'topology=block nodes=2 b.nodes=2 b.gpus=4 b.sizes=' --gpus=3 --nodelist=n2,n3
    [[ $OURS == *'come in chunks'* && $OURS != *'would run'* ]]
}

@test "overcommitted tasks run on a chunk of a later socket, beside a node with fewer cores" {
    local nodes='nodes=3 order=4,5,6,7,0,1,2,3 b.nodes=3 b.cores=4'
    fares "$nodes" --gpus-per-task=1 -n8 -N4 --overcommit
    ours_runs 'n1 GPUs 4,5 '
    fares "$nodes" --gpus-per-task=1 --ntasks-per-node=2 -N4 --overcommit
    ours_runs 'n1 GPUs 4,5 '
}

@test "a job that names a node without its feature is advised no count" {
    fares 'nodes=4' --gpus-per-task=2 -n5 --constraint=y --nodelist=n1,n2
    same "$OURS" '  ours:    refused: Requested node configuration is not available'
}

@test "the timing search starts, estimates and preempts under a load" {
    run "$BATS_TEST_DIRNAME/../../scripts/compare" --time --setup 'nodes=2 load=scattered preempt=cancel' \
        -- --gres=gpu:4 --partition=whole
    ((status < 2))
    has "$output" 'estimate: 1 timings, '
    has "$output" 'submit: 1 timings, '
}

@test "the timing search estimates, submits and backfills under a load" {
    # Only its figures can fail it with 1, and they belong to the benchmarks.
    run "$BATS_TEST_DIRNAME/../../scripts/compare" --time --setup 'nodes=2 load=gpus' \
        -- --gpus=64 --partition=whole
    ((status < 2))
    has "$output" 'estimate: 1 timings, '
    has "$output" 'submit: 1 timings, '
    has "$output" 'backfill: 1 timings, '
}
