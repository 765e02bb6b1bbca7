#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# gpu-chunk preview, on a cluster that has none of our plugins.

load helpers

HEADER='JobID|User|Partition|Submit|Start|End|Timelimit|ReqTRES|AllocTRES'

setup() {
    export CLUSTER_PLAIN=1
    cluster_create
    cd "$CLUSTER" || return
    cluster_nodes 'n[1-2]' Gres=gpu:a100:8
    cluster_gres 'Name=gpu Type=a100 File=@[0-7]'
    propose ChunkSizes=1,2,4,8
}

propose() {
    echo "Name=gpu Type=a100 File=$CLUSTER/dev/gpu[0-7] $1" >proposed.conf
}

# ran ID USER GPUS [NODES [PARTITION]]: a job that ran for two hours.
ran() {
    echo "$1|$2|${5:-main}|2025-03-01T10:00:00|2025-03-01T10:00:00|2025-03-01T12:00:00|1-00:00:00|cpu=2,gres/gpu=$3,node=1|billing=2,cpu=2,gres/gpu:a100=$3,gres/gpu=$3,gres/gpumem=7G,mem=1.50G,node=${4:-1}"
}

history() {
    echo "$HEADER"
    ran 1 ann 2
    ran 1.batch '' 2
    ran 2_1 ann 3
    ran 3+1 bob 6 2
    ran 4 bob 16 2
    ran 5 ann 9
    echo '6|cy|main|2025-03-01T10:00:00|2025-03-01T10:00:00|2025-03-01T12:00:00|UNLIMITED|cpu=1|cpu=1,node=1'
    echo '7_[1-7:2,9%2]|cy|main|2025-03-01T10:30:00|None|2025-03-01T11:00:00|Partition_Limit|cpu=1,gres/gpu:a100=5,node=1|'
    echo '8|ann|main|2025-03-01T11:00:00|2025-03-01T11:00:00|Unknown|30:00|gres/gpu=1|gres/gpu=1,node=1'
}

# shows FILTER: what jq makes of the JSON for the jobs on standard input. Adding 0 makes every
# release of jq print a number alike.
shows() {
    gpu-chunk preview --gres proposed.conf --sacct - --json | jq -c "(.. | numbers) += 0 | $1"
}

@test "it counts jobs and refusals, by size and by user" {
    same "$(history | shows '[.jobs, .left_out, .refused, .gpu_hours, .model.jobs, .running]')" \
        '[11,1,7,55,5,null]'
    same "$(history | shows '[.refused_by_gpus[][]], [.refused_by_user[][]]' | xargs)" \
        '[5,5,3,2] [cy,5,ann,1,bob,1]'
    run -0 gpu-chunk preview --gres proposed.conf --sacct <(history)
    has "$output" 'would refuse 7 of them (63.6%)'
    has "$output" "A model's figures"
}

@test "it prices rounding, and the next size" {
    same "$(history | shows '[.refused_with_rounding, .rounding_gpu_hours, .next_size_gpu_hours]')" '[0,0,6]'
    propose ChunkSizes=2,4,8
    same "$(history | shows '[.refused, .rounding_gpu_hours]')" '[8,7]'
    propose 'ChunkSizes=2,4,8 ChunkRound=up'
    same "$(history | shows '[.refused, .rounding_gpu_hours]')" '[0,7]'
    propose 'ChunkSizes=2,4,8 ChunkMode=prefer'
    same "$(history | shows .refused)" 8
}

@test "the model aligns most under enforce, and makes no job wait under prefer" {
    local job
    propose "$PERMUTED"
    {
        echo 'JobID|User|Submit|ElapsedRaw|AllocTRES'
        for job in {0..15}; do echo "$job|ann|1700000000|$((job % 2 ? 60 : 3600))|gres/gpu=1"; done
        echo '16|ann|1700000100|60|gres/gpu=2'
        echo '17|ann|1700009000|60|gres/gpu=2'
    } >jobs.txt
    same "$(shows '.model | [.prefer, .enforce | .aligned_percent, .p95_wait_seconds]' <jobs.txt)" \
        '[50,0,100,3500]'
    same "$(shows '.model | [.plain.aligned_percent, .plain.idle_gpu_hours, .enforce.idle_gpu_hours]' <jobs.txt)" \
        '[0,0,7.78]'
}

@test "the order of columns, CRLF, a title and bars in a name change nothing" {
    local expected
    expected=$(history | shows .)
    same "$({ printf '\xef\xbb\xbf$ sacct -P | tee jobs\r\n' && history | sed 's/$/|\r/'; } | shows .)" "$expected"
    same "$(history | awk -F'|' -v OFS='|' '{ print $9, $8, (NR > 1 ? "a|b" : "JobName"), $7, $6, $5, $4, $3, $2, $1 }' |
        shows .)" "$expected"
}

@test "a job is judged by its own partition and Type" {
    cluster_nodes m1 Gres=gpu:l4:4 Feature=small
    cluster_add 'NodeSet=little Feature=small' 'PartitionName=small Nodes=little'
    sed -i 's/^/NodeName=n[1-2] /' proposed.conf
    {
        echo "$HEADER"
        ran 1 ann 3 1 small
        ran 2 ann 3 | sed 's/gres.gpu=3,node=1|/gres\/gpu:a100=3|/'
        ran 3 ann 3
        ran 4 ann 5
        ran 5 ann 5 1 small
    } >jobs.txt
    same "$(shows '[.nodes, .chunked_nodes, .jobs, .refused, .left_out]' <jobs.txt)" '[3,2,5,2,1]'
}

@test "faults in either file are named" {
    run -1 gpu-chunk preview --gres proposed.conf --sacct <(history | cut -d'|' -f1-3,5-7)
    has "$output" 'no column Submit, AllocTRES'
    has "$output" 'sacct -a -X -P'
    run -1 gpu-chunk preview --gres proposed.conf --sacct <(history | sed '4s/2025-03-01T10/10/')
    has "$output" "line 4: Submit '10:00:00' is not a time"
    run -1 gpu-chunk preview --gres proposed.conf --sacct <(history | sed '2s/gpu=2/gpu=two/')
    has "$output" 'line 2'
    run -1 gpu-chunk preview --gres proposed.conf --sacct <(history | head -c 150)
    has "$output" 'fields where the header has 9'
    run -1 gpu-chunk preview --gres proposed.conf --sacct <(history | tr '\n' '\r')
    has "$output" 'CR alone'
    run -1 gpu-chunk preview --gres absent --sacct /dev/null
    has "$output" 'cannot read absent'
    propose ChunkSizes=1,3
    run -1 gpu-chunk preview --gres proposed.conf --sacct <(history)
    has "$output" 'node n1'
    run -1 gpu-chunk preview
    has "$output" 'no slurmdbd'
    run -0 gpu-chunk preview --sacct <(history)
    has "$output" 'gives no node ChunkSizes'
}

accounted() {
    [[ $(sacct -a -X -n -o JobID | wc -l) == "$1" ]]
}

@test "slurmdbd and sacct give the same, with the running jobs, to any user" {
    local filter='[.jobs, .refused, .running, .running_unaligned]'
    propose "$PERMUTED"
    cluster_start_accounting
    cluster_start
    start -w n1 --gres=gpu:2
    start -w n2 --gres=gpu:a100:8
    start -w n1 --gres=gpu:3
    start -n1
    sbatch -Q --array=1-4 --gres=gpu:5 --wrap=true
    wait_until accounted 5
    cp "$GC_BUILD/gpu-chunk" .
    same "$(setpriv --reuid=nobody --regid=65534 --clear-groups ./gpu-chunk preview --gres proposed.conf --json |
        jq -c "$filter")" '[7,5,3,2]'
    same "$(gpu-chunk preview --help | tail -n 1 | sh | shows "$filter")" '[7,5,3,2]'
}
