#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# gpu-chunk status and gpu-chunk job.

load helpers

@test "status draws the chunks, their jobs and what is free" {
    gpu_cluster 'n[1-4]'
    holds n1:0,4 -w n1 --gres=gpu:2
    holds n1:2 -w n1 --gres=gpu:1
    holds n2:0,2,4,6 -w n2 --gres=gpu:4
    scontrol update NodeName=n2 State=DRAIN Reason=test
    run -0 gpu-chunk status
    has "$output" 'gpu  sizes 1,2,4,8  drawn as GPUs 0,4,2,6,1,5,3,7'
    has "$output" 'n1             mix         4     [AA B.|.. ..]  A=1:0,4 B=2:2'
    has "$output" 'n2             drng        0     [AA AA|.. ..]  A=3:0,2,4,6'
    has "$output" 'n[3-4]         idle        8     [.. ..|.. ..]'
    has "$output" 'gpu  21 of 32 GPUs  size 1: 21  size 2: 10  size 4: 5  size 8: 2'
    lacks "$output" $'\033'
    has "$(script -qc 'gpu-chunk status' /dev/null </dev/null)" $'\033[3'

    run -0 gpu-chunk status --json 'n[1,3]'
    same "$(jq -c '[.nodes[].name]' <<<"$output")" '["n1","n3"]'
    same "$(jq -c '.nodes[0].domains[0] | [.gpus, .jobs, .largest_free_chunk]' <<<"$output")" \
        '[[0,4,2,6,1,5,3,7],[1,1,2,null,null,null,null,null],4]'
    same "$(jq -c '.summary[0].free_chunks' <<<"$output")" '{"1":13,"2":6,"4":3,"8":1}'
    run -1 gpu-chunk status n9
    has "$output" "there is no node 'n9'"
}

@test "status shows users and end times, and takes partitions" {
    cluster_add 'PartitionName=one Nodes=n1' 'PartitionName=two Nodes=n2'
    gpu_cluster 'n[1-3]'
    start -w n1 --gres=gpu:2 -t 10
    local end
    end=$(job_field "$JOB" EndTime)
    start -w n1 --gres=gpu:2
    run -0 gpu-chunk status -p one
    has "$output" "  A  job 1            root         ends by $end"
    has "$output" '  B  job 2            root         no limit'
    has "$output" 'gpu  4 of 8 GPUs'
    same "$(gpu-chunk status --json -p one | jq -c '[.nodes[].jobs[] | .user, .end]')" \
        "[\"root\",$(date -d "$end" +%s),\"root\",null]"
    same "$(gpu-chunk status --json -p one,two -N 'n[2-3]' | jq -c '[.nodes[].name]')" '["n2"]'
    run -1 gpu-chunk status -p one,tw
    has "$output" "there is no partition 'tw'"
}

largest_chunks() {
    gpu-chunk status --json | jq -c '[.nodes[].domains[0].largest_free_chunk]'
}

@test "a chunk is not free if it is reserved, or its node has no CPU or memory left" {
    gpu_cluster 'n[1-6]'
    start -w n1 -c16
    start -w n2 --mem=16000
    scontrol create reservation Reservation=whole StartTime=now Duration=60 Users=root Nodes=n3
    scontrol create reservation Reservation=later StartTime=now+1hour Duration=60 Users=root Nodes=n4
    scontrol create reservation Reservation=cores StartTime=now Duration=60 Users=root Nodes=n5 CoreCnt=8
    same "$(largest_chunks)" '[0,0,0,8,8,8]'
    start -w n5 -c8
    same "$(largest_chunks)" '[0,0,0,8,0,8]'
    run -0 gpu-chunk status
    has "$output" 'not free: reserved'
    has "$output" 'not free: no CPU or no memory is left'
    has "$output" 'gpu  16 of 48 GPUs  size 1: 16  size 2: 8  size 4: 4  size 8: 2'
}

@test "reserved GPUs are not free" {
    needs_slurm 23.11
    cluster_start_accounting
    gpu_cluster 'n[1-2]'
    scontrol create reservation Reservation=gpus StartTime=now Duration=60 Users=root Nodes=n1 TRES=gres/gpu=8
    same "$(largest_chunks)" '[0,8]'
}

@test "status, its metrics and job show a drained GPU, and never as free" {
    local reason=$'ECC "3" \\ \xff é' shown='ECC "3" \ ? é' since
    gpu_cluster n1
    holds n1:0,4 --gres=gpu:2
    local running=$JOB
    gpu-chunk drain n1 4,7 --reason "$reason"
    since=$(gpu-chunk status --json | jq '.nodes[0].drained[1].since')
    ((since <= EPOCHSECONDS && since > EPOCHSECONDS - 120))
    run -0 gpu-chunk status
    has "$output" 'n1             mix         2     [AA ..|.. .!]'
    has "$output" "GPU 7 of n1 is drained since $(date -d "@$since" +%FT%T): $shown"
    has "$output" 'gpu  5 of 8 GPUs  size 1: 5  size 2: 2  size 4: 0  size 8: 0  drained: 2'
    same "$(gpu-chunk status --json | jq -r '.nodes[0] | .domains[0].states[7], .drained[0].reason')" \
        "drained"$'\n'"$shown"
    run -0 gpu-chunk status --prometheus --no-jobs
    promtool check metrics <<<"$output"
    has "$output" 'gpu_chunk_gpus{type="",state="drained"} 2'
    has "$output" 'gpu_chunk_drained_since_seconds{node="n1",gpu="7",reason="ECC \"3\" \\ ? é"} '"$since"

    run -0 gpu-chunk job "$running"
    has "$output" 'GPU 4 of n1 is drained since'
    lacks "$output" 'GPU 7'
    submit --gres=gpu:4
    has "$(gpu-chunk job "$JOB")" 'GPU 7 of n1 is drained since'
    same "$(gpu-chunk job --json "$JOB" | jq -c '.jobs[] | [.cause, .largest_count_now, .waits_for]')" \
        '["drained",2,[]]'
    finish "$JOB" "$running"
    submit --exclusive --gres=gpu:1
    same "$(gpu-chunk job --json "$JOB" | jq -c '.jobs[] | [.cause, .drained[].gpu]')" '["drained",4,7]'
}

@test "an empty position is drawn, and is in no free chunk and no chunk that a job waits for" {
    cluster_nodes n1 Gres=gpu:7
    cluster_gres 'Name=gpu File=@[0-6] ChunkSizes=1,2,4,8 ChunkOrder=0,1,2,-,3,4,5,6'
    cluster_start
    has "$(gpu-chunk status)" 'gpu  7 of 7 GPUs  size 1: 7  size 2: 3  size 4: 1  size 7: 1'
    holds n1:3,4,5,6 --gres=gpu:4
    has "$(gpu-chunk status)" '[.. .-|AA AA]'
    waits --gres=gpu:4
    has "$(gpu-chunk job "$JOB")" 'n1, GPUs 3-6, behind:'
    has "$(gpu-chunk status --prometheus)" 'gpu_chunk_stranded_gpus{type=""} 3'
}

@test "status follows Types, offsets and shards" {
    cluster_set GresTypes=gpu,shard
    cluster_nodes n1 Gres=gpu:t4:3,gpu:a100:4
    cluster_nodes n2 Gres=gpu:8,shard:16
    cluster_gres 'NodeName=n1 Name=gpu Type=t4 File=@[0-2]' \
        'NodeName=n1 Name=gpu Type=a100 File=@[3-6] ChunkSizes=2 ChunkOrder=0,2,1,3' \
        "NodeName=n2 Name=gpu File=@[0-7] $PERMUTED" 'NodeName=n2 Name=shard Count=16'
    cluster_start
    holds n1:3,5 --gres=gpu:a100:2
    start --gres=shard:1
    run -0 gpu-chunk status
    has "$output" 'gpu:a100  sizes 2,4  drawn as GPUs 3,5,4,6'
    has "$output" '[AA ..]  A=1:3,5'
    has "$output" '[%. ..|.. ..]'
}

@test "status finds a domain that lies between GPUs of another Type" {
    cluster_nodes n1 Gres=gpu:t4:2,gpu:a100:2
    cluster_gres 'Name=gpu Type=t4 File=@[0,3]' 'Name=gpu Type=a100 File=@[1-2] ChunkSizes=1 ChunkOrder=1,0'
    printf "%s|16|(null)|(null)|$CLUSTER/dev/gpu%s\n" t4 0 a100 1 a100 2 t4 3 >fake_gpus.conf
    cluster_start
    node_shows n1 'GresChunks=gpu:a100:sizes=1;order=1/0;devices=1/2'
    holds n1:2 --gres=gpu:a100:1
    has "$(gpu-chunk status)" '[A.]  A=1:2'
}

@test "status stays within 80 columns for many nodes and GPUs" {
    cluster_sleeping_nodes 'a-long-name-of-a-node-[001-300]' Gres=gpu:64 RealMemory=64000
    cluster_gres 'Name=gpu File=/dev/gpu[0-63] ChunkSizes=1,8'
    cluster_start
    start -N50 -w "a-long-name-of-a-node-[$(seq -f %03g -s, 2 2 100)]" --gres=gpu:8
    occupy a-long-name-of-a-node-001 12
    run -0 gpu-chunk status
    same "$(awk 'length > 80' <<<"$output")" ''
    has "$output" '[ABCDEFGH IJKL.... ........'
    has "$output" 'size 8: 2348  size 64: 249'
}

@test "job shows the nodes, CPUs and chunks of the job that it runs in" {
    gpu_cluster 'n[1-2]'
    holds n1:0,4 -w n1 --gres=gpu:2
    run -0 salloc -Q -N2 -n4 --ntasks-per-node=2 --gres=gpu:2 gpu-chunk job
    [[ ${lines[2]} =~ ^n1\ +2\ +[0-9,-]+\ +2,6\ +chunk\ 2\ of\ 4,\ size\ 2$ ]]
    [[ ${lines[3]} =~ ^n2\ +2\ +[0-9,-]+\ +0,4\ +chunk\ 1\ of\ 4,\ size\ 2$ ]]
    has "$(gpu-chunk job "$JOB")" 0,4
    run -2 gpu-chunk job
    run -1 gpu-chunk job 999
}

# completions WORD...: the last is the one being typed.
completions() {
    # shellcheck source=etc/completion/gpu-chunk
    source "$BATS_TEST_DIRNAME/../../etc/completion/gpu-chunk"
    COMP_WORDS=(gpu-chunk "$@") COMP_CWORD=$#
    _gpu_chunk gpu-chunk "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

@test "bash completes commands, options and nodes" {
    gpu_cluster 'n[1-2]'
    same "$(completions s)" 'suggest status'
    same "$(completions detect --j)" --json
    same "$(completions check -N n)" 'n1 n2'
    same "$(completions status -p m)" main
    same "$(completions help j)" job
}

@test "help, version and exit codes" {
    local command
    for command in '' detect suggest check status job; do
        has "$(gpu-chunk $command --help)" "Usage: gpu-chunk $command"
        run -2 gpu-chunk $command --nonsense
    done
    has "$(gpu-chunk --version)" "for Slurm $GC_SLURM_RELEASE"
    run -1 bash -c 'gpu-chunk --help >/dev/full'
}
