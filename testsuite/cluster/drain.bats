#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# gpu-chunk drain and resume.

load helpers
load machines
load readers

drain() {
    gpu-chunk drain "$1" "$2" --reason "${3:-ECC errors}"
}

# drained NODE: the GPUs that scontrol shows as drained.
drained() {
    scontrol show node "$1" | grep -oP '(GresDrained=|,)\K\d+(?=;since)' | paste -sd,
}

drained_are() {
    [[ $(drained "$1") == "$2" ]]
}

# held_back OPTION...: it waits as it would for a drained node.
held_back() {
    submit "$@"
    wait_until job_is_held_back "$JOB"
    has "$(scontrol show job "$JOB")" 'SystemComment=Waiting for a drained GPU'
}

job_is_held_back() {
    [[ $(squeue -h -j "$1" -o '%T %r') == 'PENDING ReqNodeNotAvail'* ]]
}

@test "a node's other chunks stay in service, and a running job keeps its GPUs" {
    gpu_cluster n1
    holds n1:0,4 --gres=gpu:2
    drain n1 4
    same "$(drained n1)" 4
    same "$(job_gpus "$JOB")" n1:0,4
    finish "$JOB"
    holds n1:0 --gres=gpu:1
    holds n1:2,6 --gpus=2
    holds n1:1,3,5,7 --gres=gpu:4
    waits --gres=gpu:1
    gpu-chunk resume n1
    wait_until job_is "$JOB" RUNNING
    same "$(job_gpus "$JOB")" n1:4
    node_shows n1 Comment=GresChunks=
}

@test "a job that only a drained GPU holds back waits, and holds up no other" {
    # With no backfill, a job that blocked the partition would stop all behind it.
    cluster_set SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=-1
    gpu_cluster 'n[1-2]'
    drain 'n[1-2]' 0
    local request job whole=()
    for request in --gres=gpu:8 --gpus=8 '--exclusive --gres=gpu:1'; do
        # shellcheck disable=SC2086
        held_back $request
        whole+=("$JOB")
    done
    refused --gres=gpu:3
    gets n1:4 --gres=gpu:1
    gpu-chunk resume n2 0
    for job in "${whole[@]}"; do
        wait_until job_is "$job" RUNNING
        same "$(job_gpus "$job")" n2:0,1,2,3,4,5,6,7
        lacks "$(scontrol show job "$job")" SystemComment
        finish "$job"
    done
}

@test "backfill promises no drained GPU, and starts the jobs behind one that names the node" {
    gpu_cluster n1
    holds n1:0,2,4,6 --gres=gpu:4 -t 10
    holds n1:1,3,5,7 --gres=gpu:4 -t 100
    drain n1 6
    same "$(promised --gres=gpu:4)" "$(job_field "$JOB" EndTime)"
    finish "$JOB"
    held_back --gres=gpu:8 -w n1
    holds n1:1,5 --gres=gpu:2
}

@test "preemption spares the holders of a chunk with a drained GPU" {
    cluster_set PreemptType=preempt/partition_prio PreemptMode=CANCEL
    cluster_add 'PartitionName=high Nodes=ALL PriorityTier=2 PreemptMode=OFF'
    gpu_cluster n1
    occupy n1 8
    drain n1 2
    holds n1:1,3,5,7 -p high --gres=gpu:4
    holds n1:0,4 -p high --gres=gpu:2
    waits -p high --gres=gpu:2
    job_is "${HOLDER[2]}" RUNNING
    job_is "${HOLDER[6]}" RUNNING
}

@test "an exclusive job for GPUs goes to another node, and one for CPUs need not" {
    gpu_cluster 'n[1-2]'
    drain n1 7
    holds n2:0,1,2,3,4,5,6,7 --exclusive --gres=gpu:1
    start --exclusive
    same "$(job_field "$JOB" BatchHost)" n1
}

@test "rounding passes over a drained GPU" {
    gpu_cluster n1 "$PERMUTED ChunkRound=up"
    drain n1 0,1
    holds n1:2,4,6 --gres=gpu:3
    held_back --gres=gpu:7
}

@test "ChunkMode=prefer gives any GPUs but a drained one" {
    gpu_cluster n1 "$PERMUTED ChunkMode=prefer"
    drain n1 0,1
    gets n1:2,3,4,5,6,7 --gres=gpu:6
    held_back --gres=gpu:7
    start --gres=gpu:4
    [[ $(job_gpus "$JOB") != *[:,][01],* ]]
}

@test "a GPU of an unchunked Type on a chunked node can be drained" {
    cluster_nodes n1 Gres=gpu:a100:4,gpu:t4:2
    cluster_gres 'Name=gpu Type=a100 File=@[0-3] ChunkSizes=2,4' 'Name=gpu Type=t4 File=@[4-5]'
    cluster_start
    drain n1 4
    held_back --gres=gpu:t4:2
    holds n1:5 --gres=gpu:t4:1
    waits --gres=gpu:t4:1
}

# shares_avoid_drained NAME EACH: of two GPUs with so many shares each.
shares_avoid_drained() {
    cluster_set "GresTypes=gpu,$1"
    cluster_nodes n1 "Gres=gpu:2,$1:$((2 * $2))"
    cluster_gres 'Name=gpu File=@[0-1] ChunkSizes=1,2' "Name=$1 Count=$((2 * $2))"
    cluster_start
    drain n1 0
    start "--gres=$1:$(($2 / 2))"
    start "--gres=$1:$(($2 / 2))"
    waits "--gres=$1:1"
    finish "$JOB"
    gpu-chunk resume n1
    holds n1:0 --gres=gpu:1
    run ! logged slurmctld 'selected a drained GPU'
}

@test "a drained GPU gives no shard" {
    shares_avoid_drained shard 4
}

@test "a drained GPU gives no mps" {
    shares_avoid_drained mps 100
}

@test "a reservation takes no drained GPU, and its jobs get none that is drained later" {
    needs_slurm 23.11
    cluster_start_accounting
    gpu_cluster n1
    local reserve=(scontrol create reservation StartTime=now Duration=60 Users=root Nodes=n1)
    drain n1 0
    "${reserve[@]}" ReservationName=four TRESPerNode=cpu=4,gres/gpu=4
    gets n1:1,3,5,7 --gres=gpu:4 -t 5 --reservation=four
    "${reserve[@]}" ReservationName=three TRESPerNode=cpu=4,gres/gpu=3
    holds n1:2,6 --gres=gpu:2 -t 5 --reservation=three
    holds n1:4 --gres=gpu:1 -t 5 --reservation=three
    drain n1 5
    holds n1:3,7 --gres=gpu:2 -t 5 --reservation=four
    submit --gres=gpu:2 -t 5 --reservation=four
    wait_until job_waits_for "$JOB" Resources
}

@test "a drain outlasts a reconfigure, a restart of slurmd, and a controller that is killed at once" {
    gpu_cluster n1
    drain n1 0
    local shown
    shown=$(scontrol show node n1 | grep Comment=)
    cluster_stop_daemon slurmctld KILL
    cluster_start_controller -R
    gets n1:2,6 --gres=gpu:2
    scontrol reconfigure
    wait_until cluster_daemons_run
    restart_node n1
    gets n1:2,6 --gres=gpu:2
    same "$(scontrol show node n1 | grep Comment=)" "$shown"
}

@test "a state file of format 1 opens whole, and takes a drain" {
    cluster_nodes n1 Gres=gpu:8
    printf '%s\n' 'slurm-gpu-chunk state 1' \
        'n1 gpu:sizes=2/4;order=0/4/2/6/1/5/3/7;devices=0/1/2/3/4/5/6/7' \
        'end ac592d03fcb0ca61' >state/gpu_chunk_state
    cluster_gres 'Name=gpu File=@[0-7]'
    cluster_start_controller
    node_shows n1 'GresChunks=gpu:sizes=2/4;order=0/4/2/6/1/5/3/7'
    drain n1 4
    same "$(drained n1)" 4
    grep -q '^n1 gpu:sizes=2/4.* 4;since=' state/gpu_chunk_state
}

@test "a drain outlasts a damaged state file" {
    gpu_cluster n1
    drain n1 0
    cluster_stop_daemon slurmctld
    truncate -s 40 state/gpu_chunk_state
    cluster_start_controller -R
    logged slurmctld 'is damaged'
    gets n1:2,6 --gres=gpu:2
    same "$(drained n1)" 0
}

@test "a drain that cannot be saved is in force, and says so" {
    gpu_cluster n1
    wait_until grep -qs sizes= state/gpu_chunk_state
    mkdir state/gpu_chunk_state.new
    run -1 drain n1 0
    has "$output" 'in force, but is not yet saved'
    gets n1:2,6 --gres=gpu:2
    rmdir state/gpu_chunk_state.new
    wait_until grep -qs since= state/gpu_chunk_state
}

@test "a thousand cloud nodes are drained at once, and stay so over a restart" {
    cluster_sleeping_nodes 'c[0001-1000]' Gres=gpu:8
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    cluster_start_controller
    drain 'c[0001-1000]' 0
    cluster_stop_daemon slurmctld KILL
    cluster_start_controller -R
    same "$(scontrol show nodes | grep -c GresDrained=0)" 1000
    holds c1000:2,6 --gres=gpu:2 -w c1000
}

@test "requests at once are all kept, beside an admin's Comment" {
    gpu_cluster n1
    scontrol update NodeName=n1 Comment='rack 7'
    seq 0 6 | xargs -P7 -I{} gpu-chunk drain n1 {} --reason 'GPU {}'
    node_shows n1 'Comment=rack 7'
    same "$(drained n1)" 0,1,2,3,4,5,6
    scontrol update NodeName=n1 Extra=ours
    holds n1:7 --gres=gpu:1
}

@test "a reason stays text" {
    gpu_cluster n1
    drain n1 3 $'Xid 79, 100%s "é" State=DOWN\n\033[2J\xff;$(x)'
    node_lacks n1 State=DOWN
    cluster_stop_daemon slurmctld
    cluster_start_controller -R
    node_shows n1 'reason=Xid%2079%2C%20100%25s%20%22%C3%A9%22%20State%3DDOWN%20%3F%5B2J%3F%3B%24%28x%29 '
    local since
    since=$(scontrol show node n1 | grep -oP 'since=\K\d+')
    run -0 gpu-chunk status
    has "$output" "GPU 3 of n1 is drained since $(date -d "@$since" +%FT%T): Xid 79, 100%s \"é\""
    has "$output" "?[2J?;\$(x)"
}

@test "a wrong node, index or right changes nothing" {
    cluster_nodes n1 Gres=gpu:8
    cluster_nodes n2 Gres=gpu:4
    cluster_nodes n3 Gres=gpu:8
    cluster_nodes n4
    cluster_gres "NodeName=n1 Name=gpu File=@[0-7] $PERMUTED" \
        'NodeName=n2 Name=gpu File=@[0-3] ChunkSizes=2' 'NodeName=n3 Name=gpu File=@[0-7]'
    cluster_start
    local nodes gpus message
    while read -r nodes gpus message; do
        run -1 drain "$nodes" "$gpus"
        has "$output" "$message"
    done <<'EOF'
n1,n9 0 there is no node 'n9'
n[1-2] 3-4 node n2 has no GPU 4; its indexes are 0 to 3
n1,n3 0 node n3 has no chunks
n1,n4 0 node n4 has no GPUs
n[2-1] 0 is not a list of nodes
n1 3-2 '3-2' is not a list of GPU indexes
n1 0, '0,' is not a list of GPU indexes
n1 4294967296 is not a list of GPU indexes
n1 0,GPU-1 no GPU of node n1 whose UUID or PCI address is 'GPU-1'
n[1-2] GPU-1 works only on the node itself
EOF
    run -2 gpu-chunk drain n1 0
    has "$output" --reason
    run -2 gpu-chunk drain n1 --reason why
    drain n2 1
    run -1 gpu-chunk resume n2,n9
    cp "$(command -v gpu-chunk)" .
    run -1 setpriv --reuid=nobody --regid=nogroup --clear-groups ./gpu-chunk drain n1 0 --reason why
    has "$output" 'permission denied'
    run -1 setpriv --reuid=nobody --regid=nogroup --clear-groups ./gpu-chunk resume n2
    same "$(drained 'n[1-4]')" 1
}

@test "a controller without our plugins says so, and changes nothing" {
    cluster_destroy
    CLUSTER_PLAIN=1 cluster_create
    CLUSTER_PLAIN=1 gpu_cluster n1 ''
    local before
    before=$(sinfo -h -o '%T %E %f %G')
    run -1 drain n1 0
    has "$output" 'runs without slurm-gpu-chunk'
    same "$(sinfo -h -o '%T %E %f %G')" "$before"
}

# refit COUNT FILES KEYS: as when GPUs have been taken out or put in.
refit() {
    sed -i "s/Gres=gpu:./Gres=gpu:$1/" slurm.conf
    cluster_gres "Name=gpu File=$2 $3"
    cluster_stop_daemon n1
    cluster_stop_daemon slurmctld
    cluster_start_controller
    cluster_start_node n1
}

@test "a drain follows its GPU when another is taken out and put back" {
    gpu_cluster n1 ChunkSizes=1,2,4,8
    drain n1 3,5
    refit 7 '@[0-2,4-7]' 'ChunkSizes=1,2,4,8 ChunkOrder=0,1,2,-,3,4,5,6'
    wait_until drained_are n1 4
    refit 8 '@[0-7]' ChunkSizes=1,2,4,8
    wait_until drained_are n1 5
    node_lacks n1 DRAIN
}

@test "no GPU is handed out once the drained one can no longer be told or kept apart" {
    gpu_cluster n1
    drain n1 5
    refit 6 '@[2-7]' ChunkSizes=1,2
    wait_until drained_are n1 0,1,2,3,4,5
    logged slurmctld 'GPU 5 was drained before the GPUs were renumbered (ECC errors)'
    gpu-chunk resume n1 0-2,4-5
    drain n1 3
    refit 6 '@[2-7]' ''
    wait_until node_shows n1 'Reason=GPU 3 was drained before the node lost its chunks (ECC errors)'
    node_shows n1 DRAIN
}

# The order in gres.conf is that of the minors, and not that of nvidia-smi.
four_nvidia_gpus() {
    without_readers
    add_node n1 gpu:4
    echo 'Name=gpu File=/dev/nvidia[0-3] ChunkSizes=1,2,4' >gres.conf
    nvidia_machine
    reader_cluster
    start_here ours
}

@test "on the node, a UUID or a PCI address names a GPU" {
    four_nvidia_gpus
    local name
    for name in GPU-20 0000:20:00.0 00000000:20:00.0 20:00.0 0000:20:00; do
        as ours here gpu-chunk drain n1 "$name" --reason why
        same "$(drained n1)" 3
        as ours here gpu-chunk resume n1 gpu-20
        same "$(drained n1)" ''
    done
    as ours here gpu-chunk drain n1 GPU-30,1 --reason why
    same "$(drained n1)" 0,1
}

@test "the example of a HealthCheckProgram drains a GPU with errors, and a node that has lost one" {
    mkdir bin
    printf '#!/bin/sh\nexec cat %s\n' "$CLUSTER/counts" >bin/nvidia-smi
    printf '%s\n' 'GPU-10, 0' 'GPU-20, [N/A]' 'GPU-30, 12' 'GPU-40, 0' >counts
    cat >bin/check <<EOF
#!/bin/sh
export PATH="$CLUSTER/bin:$PATH" SLURM_CONF=$CLUSTER/n1/slurm.conf
exec $BATS_TEST_DIRNAME/../../etc/gpu-health-check.example
EOF
    chmod +x bin/*
    cluster_set "HealthCheckProgram=$CLUSTER/bin/check" HealthCheckInterval=1
    four_nvidia_gpus
    wait_until drained_are n1 0
    node_shows n1 reason=12%20uncorrected%20ECC%20errors
    node_lacks n1 DRAIN
    rm ../counts
    wait_until node_shows n1 'Reason=health check: nvidia-smi fails'
}
