#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# gpu-chunk job on a job that waits.

load helpers

# why FILTER [ID]
why() {
    gpu-chunk job --json "${2:-$JOB}" | jq -c ".jobs[] | $1"
}

has_estimate() {
    [[ $(job_field "$1" StartTime) != Unknown ]]
}

as_nobody() {
    cp "$GC_BUILD/gpu-chunk" "$CLUSTER"
    setpriv --reuid=nobody --regid=nogroup --clear-groups env PATH="$CLUSTER:$PATH" "$@"
}

@test "a job is told its chunk, the jobs in the way, the estimate and the count that would start" {
    gpu_cluster n1
    occupy n1 8 -t 30
    release 0 4 2 1 5
    scontrol update JobId="${HOLDER[6]}" TimeLimit=60
    scontrol update JobId="${HOLDER[3]}" TimeLimit=20
    waits --gres=gpu:4 -t 5
    local waiting=$JOB end
    wait_until has_estimate "$JOB"
    end=$(job_field "${HOLDER[7]}" EndTime)

    run -0 gpu-chunk job "$JOB"
    has "$output" "Job $JOB is PENDING (Resources)."
    has "$output" 'Enough GPUs are free, but not side by side'
    has "$output" 'n1, GPUs 1,3,5,7, behind:'
    [[ $output =~ \ ${HOLDER[7]}\ +root\ +7\ +$end ]]
    has "$output" 'The largest count that would start now is 2 on each node.'
    has "$output" "Slurm expects to start it at $(job_field "$JOB" StartTime)"
    same "$(why '[.cause, .largest_count_now, .ready_by, (.waits_for[] | .name, .gpus, [.in_the_way[].id])]')" \
        "[\"fragmented\",2,$(date -d "$end" +%s),\"n1\",[1,3,5,7],[${HOLDER[3]},${HOLDER[7]}]]"

    # Both claims hold.
    gets n1:0,4 --gres=gpu:2 -t 1
    release 3 7
    wait_until job_is "$waiting" RUNNING
    same "$(job_gpus "$waiting")" n1:1,3,5,7
    same "$(why '.nodes[] | [.name, .gpus, .chunks]' "$waiting")" \
        '["n1",[1,3,5,7],[{"type":null,"aligned":true,"number":2,"size":4}]]'
}

@test "a total waits for a chunk on each node of its split" {
    gpu_cluster 'n[1-3]'
    start -w n1 --gres=gpu:1 -t 30
    start -w n2 --gres=gpu:1 -t 10
    local short=$JOB
    waits --gpus=16 -t 5
    same "$(why '[.cause, .largest_count_now, ([.waits_for[] | [.name, [.in_the_way[].id]]] | sort)]')" \
        "[\"busy\",12,[[\"n2\",[$short]],[\"n3\",[]]]]"
    has "$(gpu-chunk job "$JOB")" 'The largest count that would start now is 12 in all.'
}

@test "a lack of CPUs or memory is not blamed on chunks" {
    gpu_cluster n1
    start -c14 --mem=100 -t 10
    local cpus=$JOB
    start -c1 --mem=15000 -t 20
    local memory=$JOB
    waits --gres=gpu:2 -c2 --mem=100
    same "$(why '[.cause, .largest_count_now, [.waits_for[].in_the_way[].id]]')" "[\"cpus\",0,[$cpus]]"
    finish "$JOB"
    waits --gres=gpu:2 --mem-per-gpu=800
    same "$(why '[.cause, .largest_count_now, .waits_for[].in_the_way[-1].id]')" "[\"memory\",1,$memory]"
    finish "$JOB"
    waits --gres=gpu:2 --mem=0
    same "$(why '[.cause, .largest_count_now, .waits_for[].in_the_way[-1].id]')" "[\"memory\",0,$memory]"
}

@test "only the job's Types, partitions and named nodes count" {
    cluster_nodes 'n[1-3]' Gres=gpu:t4:2,gpu:a100:4
    cluster_add 'PartitionName=other Nodes=n[2-3]'
    cluster_gres 'Name=gpu Type=t4 File=@[0-1]' 'Name=gpu Type=a100 File=@[2-5] ChunkSizes=1,2 ChunkOrder=0,2,1,3'
    cluster_start
    holds n2:2 -w n2 --gres=gpu:a100:1 -t 30
    holds n2:3,5 -w n2 --gres=gpu:a100:2 -t 10
    waits -p other -x n3 --gres=gpu:a100:2
    same "$(why '[.cause, .largest_count_now, (.waits_for[] | .name, .gpus)]')" '["busy",1,"n2",[3,5]]'
    submit -w n2 --gres=gpu:a100:4
    same "$(why '[.waits_for[] | .name, (.in_the_way | length)]')" '["n2",2]'
}

@test "nodes that are drained or reserved, and Slurm's own reasons, are named" {
    gpu_cluster 'n[1-2]'
    scontrol update NodeName=n1 State=DRAIN Reason=test
    scontrol create reservation Reservation=later StartTime=now+1hour Duration=60 Users=root Nodes=n2
    submit -w n1 --gres=gpu:2
    same "$(why '[.cause, .waits_for]')" '["nodes_down",[]]'
    submit -w n2 --gres=gpu:2 -t 120
    same "$(why '[.cause, .largest_count_now]')" '["reserved",0]'
    submit --gres=gpu:2 -d "afterok:$JOB"
    wait_until job_waits_for "$JOB" Dependency
    same "$(why '[.cause, .largest_count_now]')" '["dependency",null]'
    submit --gres=gpu:2 --hold
    has "$(gpu-chunk job "$JOB")" 'It is held'
    submit -w n1 --exclusive --gres=gpu:3
    same "$(why .cause)" '"no_chunks"'
}

@test "a job that a new layout has held is told so" {
    gpu_cluster n1
    start --gres=gpu:8
    local running=$JOB
    waits --gres=gpu:2
    cluster_gres 'Name=gpu File=@[0-7] ChunkSizes=4'
    restart_node n1
    wait_until job_waits_for "$JOB" BadConstraints
    finish "$running"
    run -0 gpu-chunk job "$JOB"
    has "$output" 'The chunks of its nodes have changed since it was submitted'
    same "$(why .advice)" \
        '"GPUs here come in chunks of 4 or 8, and 2 on a node is not one of them. The nearest count that would run is 4."'

    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    restart_node n1
    wait_until node_shows n1 order=0/4/2
    has "$(why .explanation)" "try 'scontrol release'"
    scontrol release "$JOB"
    wait_until job_is "$JOB" RUNNING
}

@test "where chunks are only preferred, a job waits for GPUs and none is stranded" {
    gpu_cluster n1 "$PERMUTED ChunkMode=prefer"
    occupy n1 8 -t 30
    scontrol update JobId="${HOLDER[7]}" TimeLimit=10
    release 0 2 1
    waits --gres=gpu:4
    same "$(why '[.cause, .largest_count_now, (.waits_for[] | .gpus, [.in_the_way[].id])]')" \
        "[\"busy\",3,[0,1,2,7],[${HOLDER[7]}]]"
    has "$(gpu-chunk status --prometheus)" 'gpu_chunk_stranded_gpus{type=""} 0'
    has "$(gpu-chunk status)" 'sizes 1,2,4,8  preferred'
}

@test "a job in a reservation waits for a chunk of that reservation" {
    gpu_cluster 'n[1-2]'
    scontrol create reservation Reservation=mine StartTime=now Duration=60 Users=root Nodes=n2
    holds n2:0,2,4,6 --reservation=mine --gres=gpu:4 -t 10
    waits --reservation=mine --gres=gpu:8 -t 10
    same "$(why '[.cause, .largest_count_now, .waits_for[].name]')" '["busy",4,"n2"]'
}

@test "job takes ids as squeue prints them" {
    gpu_cluster n1
    submit --array=1-5%2 --gres=gpu:4
    local array=$JOB id
    wait_until job_is "${array}_2" RUNNING
    submit --gres=gpu:1 : --gres=gpu:2
    for id in $(squeue -h -o %i); do
        same "$(why .label "$id")" "\"$id\""
    done
    has "$(gpu-chunk job "${array}_2")" "Job ${array}_2 is RUNNING"
    same "$(why .state "${array}_4")" '"PENDING"'
    same "$(why .label "$JOB" | paste -sd' ')" "\"$JOB+0\" \"$JOB+1\""
    for id in "${array}_6" "${array}_99999" "$JOB+2" "${JOB}_0"; do
        run -1 gpu-chunk job "$id"
        same "$output" "gpu-chunk: there is no job $id"
    done
    for id in 1_ 1+x 1.0 _1 ' 1' 1_1_1 '1_[x]' 4294967297; do
        run -2 gpu-chunk job "$id"
    done
}

@test "PrivateData hides other users' jobs, and the answer says that it does" {
    cluster_set PrivateData=jobs,reservations
    gpu_cluster 'n[1-2]'
    scontrol create reservation Reservation=secret StartTime=now Duration=60 Users=root Nodes=n2
    wait_until node_shows n2 RESERVED
    start -w n1 --gres=gpu:4 -t 30
    local hidden=$JOB own
    own=$(as_nobody sbatch --parsable -o /dev/null --gres=gpu:8 --wrap true)
    wait_until job_waits_for "$own" Resources
    run -0 as_nobody gpu-chunk job "$own"
    has "$output" 'jobs that you may not see'
    has "$output" 'would start now is 4'
    lacks "$output" root
    run -1 as_nobody gpu-chunk job "$hidden"
    run -0 as_nobody gpu-chunk status
    has "$output" '[## ##|.. ..]'
    has "$output" 'gpu  4 of 16 GPUs'
    lacks "$output" root
}

@test "with the nodes private, job still gives what Slurm tells" {
    cluster_set PrivateData=nodes
    gpu_cluster n1
    start --gres=gpu:4
    local running=$JOB
    waits --gres=gpu:8
    has "$(as_nobody gpu-chunk job "$JOB")" 'PrivateData hides the nodes'
    run -0 as_nobody gpu-chunk job "$running"
    has "$output" 0,2,4,6
}
