#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# gpu-chunk status --prometheus, and the alert rules.

load helpers

# scrape OPTION...: sets METRICS, which promtool must accept.
scrape() {
    METRICS=$(gpu-chunk status --prometheus "$@")
    promtool check metrics <<<"$METRICS"
}

# reads SERIES VALUE
reads() {
    same "$(grep -F "gpu_chunk_$1 " <<<"$METRICS")" "gpu_chunk_$1 $2"
}

@test "metrics count free chunks by size, Type and partition" {
    cluster_nodes 'n[1-2]' Gres=gpu:a100:8
    cluster_nodes n3 Gres=gpu:t4:2
    cluster_nodes n4 Gres=gpu:2
    cluster_add 'PartitionName=small Nodes=n[2-3]'
    cluster_gres "NodeName=n[1-2] Name=gpu Type=a100 File=@[0-7] $PERMUTED" \
        'NodeName=n3 Name=gpu Type=t4 File=@[0-1] ChunkSizes=1' 'NodeName=n4 Name=gpu File=@[0-1]'
    cluster_start
    start -w n1 --gres=gpu:2
    start -w n3 --gres=gpu:1 -c16
    scrape
    reads 'nodes{chunked="true"}' 3
    reads 'nodes{chunked="false"}' 1
    reads 'free_chunks{partition="main",type="a100",size="4"}' 3
    reads 'free_chunks{partition="small",type="a100",size="4"}' 2
    reads 'free_chunks{partition="small",type="t4",size="1"}' 0
    reads 'gpus{type="t4",state="no_cpu"}' 1
    reads 'gpus{type="a100",state="allocated"}' 2
    reads 'running_jobs{aligned="true"}' 2

    local all=$METRICS
    scrape --no-jobs
    same "$METRICS" "$(grep -vE 'gpu_chunk_(running_jobs|stranded_gpus)' <<<"$all")"
    scrape -p small
    lacks "$METRICS" main
    reads 'gpus{type="a100",state="free"}' 8
    run -2 gpu-chunk status --prometheus --json
}

job_calls() {
    sdiag | grep -oP 'REQUEST_JOB_INFO .* count:\K\d+'
}

@test "--no-jobs does not ask the controller for the jobs" {
    gpu_cluster n1
    start --gres=gpu:2
    local before
    before=$(job_calls)
    scrape --no-jobs
    has "$(gpu-chunk status --no-jobs)" '[## ..|.. ..]'
    same "$(job_calls)" "$before"
    scrape
    same "$(job_calls)" $((before + 1))
}

@test "GPUs are stranded only while a job waits that they form no chunk for" {
    gpu_cluster n1
    occupy n1 8
    release 0 2 1 5
    submit --gres=gpu:4 --hold
    scrape
    reads 'stranded_gpus{type=""}' 0
    waits --gpus=4
    scrape
    reads 'stranded_gpus{type=""}' 4
    # The pair 1,5 would serve this one, which lacks only CPUs.
    submit --gres=gpu:2 -c16
    scrape
    reads 'stranded_gpus{type=""}' 2
}

@test "jobs that are no chunk of the present layout count as unaligned" {
    gpu_cluster n1 ChunkSizes=1,2,4,8
    holds n1:0,1 --gres=gpu:2
    holds n1:2 --gres=gpu:1
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    restart_node n1
    wait_until node_shows n1 order=0/4/2
    scrape
    reads 'running_jobs{aligned="true"}' 1
    reads 'running_jobs{aligned="false"}' 1
}

@test "the alert rules fire when they should, and use metrics that exist" {
    local rules=$BATS_TEST_DIRNAME/../../etc/gpu-chunk.rules.yml name
    promtool check rules "$rules"
    promtool test rules "$BATS_TEST_DIRNAME/../alerts/rules.test.yml"
    gpu_cluster n1
    scrape
    while read -r name; do
        has "$METRICS" "# TYPE $name gauge"
    done < <(grep -o 'gpu_chunk_[a-z_]*' "$rules")
}
