#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What gpu-chunk check says of the running cluster, before the keys take effect.

load helpers

@test "it lists each slurmd that the keys would stop, and those are the ones that stop" {
    cluster_nodes 'n[1-4]' Gres=gpu:8
    cluster_nodes 'cpu[1-2]'
    cluster_gres 'NodeName=n[1-4] Name=gpu File=@[0-7]'
    cluster_start_controller
    local node
    for node in n1 n2 cpu1; do
        cluster_start_node $node
    done
    CLUSTER_PLAIN=1 cluster_start_node n3
    CLUSTER_PLAIN=1 cluster_start_node cpu2
    sed "s|^PluginDir=.*|PluginDir=$GC_SLURM_PLUGINDIR|" slurm.conf >old.conf
    SLURM_CONF=$CLUSTER/old.conf cluster_start_node n4
    for node in n{1..4} cpu{1,2}; do
        wait_until cluster_node_is_up "$node"
    done

    run -0 gpu-chunk check
    has "$output" 'ok: cpu1,n[1-2]: slurmd runs with the preload'
    has "$output" 'warning: cpu2,n3: slurmd lacks the preload'
    has "$output" 'warning: n4: slurmd has the preload but runs without our directory'
    run ! grep -iE 'error.*(pid|job.?id|rpc)' log/n3.out

    cluster_gres "NodeName=n[1-4] Name=gpu File=@[0-7] $PERMUTED"
    run -1 gpu-chunk check
    has "$output" 'fault: cpu2,n3: slurmd lacks the preload'
    has "$output" 'fault: n4: slurmd has the preload but'
    scontrol reconfigure
    wait_until logged n3 'unrecognized key: ChunkSizes'
    wait_until logged cpu2 'unrecognized key: ChunkSizes'
    wait_until logged n4 'they would be ignored'
    wait_until node_shows n1 GresChunks
    srun -w cpu1 true
}

@test "it says which slurmd it could not ask, and when there is no controller" {
    cluster_sleeping_nodes 'c[1-3]' Gres=gpu:8
    gpu_cluster 'n[1-2]'
    cluster_stop_daemon n2 KILL
    run -0 gpu-chunk check
    has "$output" 'ok: n1: slurmd runs with the preload'
    has "$output" 'unknown: n2: slurmd does not answer'
    has "$output" 'unknown: c[1-3]: slurmd is not running'
    lacks "$output" error

    cluster_stop_daemon slurmctld
    run -0 gpu-chunk check
    has "$output" 'unknown: cluster: slurmctld does not answer'
    lacks "$output" error
}

@test "a plain controller is enough to ask the nodes" {
    cluster_set "PluginDir=$GC_SLURM_PLUGINDIR"
    CLUSTER_PLAIN=1 gpu_cluster 'n[1-2]' ''
    cluster_set "PluginDir=$GC_PLUGINS:$GC_SLURM_PLUGINDIR"
    restart_node n1
    wait_until logged n1 'gpu_chunk: version'
    srun -w n1 true
    run -0 gpu-chunk check
    has "$output" 'ok: n1: slurmd runs with the preload'
    has "$output" 'warning: n2: slurmd lacks the preload'
}

# queue LIST OPTION...: submits a job, held so that it waits, and adds its id to the array.
queue() {
    local -n list=$1
    submit -H "${@:2}"
    list+=("$JOB")
}

# listed VERDICT OUTPUT: the jobs on such lines.
listed() {
    grep -oP "^$1: jobs \\K[0-9,]+" <<<"$2" | tr , '\n' | sort -n | xargs
}

@test "the waiting jobs that it lists are those that the keys then hold" {
    cluster_nodes 'n[1-3]' Gres=gpu:a100:8 Features=big,fast
    cluster_nodes p1 Gres=gpu:t4:4 Features=small
    cluster_add 'PartitionName=chunked Nodes=n[1-3]' 'PartitionName=plain Nodes=p1' \
        'PartitionName=whole Nodes=n[1-3] OverSubscribe=EXCLUSIVE'
    local plain='NodeName=p1 Name=gpu Type=t4 File=@[0-3]' held=() fine=() job
    cluster_gres 'NodeName=n[1-3] Name=gpu Type=a100 File=@[0-7]' "$plain"
    cluster_start
    export JOB_SCRIPT=true

    queue held --gres=gpu:5
    queue held --gres=gpu:a100:3
    queue held -p chunked --gpus=3
    queue held -p chunked --gpus=11
    queue held -p chunked -N1 -n3 --gpus-per-task=1
    queue held -p chunked -N2 --gpus=6
    queue held -p chunked -N2 --gpus-per-node=3
    queue held -p chunked -n6 --ntasks-per-gpu=2
    queue held -p chunked --gres=gpu:3 --cpus-per-gpu=2 --mem-per-gpu=100
    queue held -p chunked --gres=gpu:3 --exclusive=user
    queue held --gres=gpu:3 -w n2
    queue held --gres=gpu:3 -x p1
    queue held --gres=gpu:3 -C 'big&fast'
    queue fine
    queue fine --gres=gpu:3
    queue fine --gres=gpu:t4:3
    queue fine --gres=gpu:3 -C 'big|small'
    queue fine --gres=gpu:3 -p chunked,plain
    queue fine --gres=gpu:3 -p whole
    queue fine -p chunked --gres=gpu:3 --exclusive
    queue fine -p chunked --gres=gpu:2
    queue fine -p chunked --gpus=12
    queue fine -p chunked --gpus=16
    queue fine -p chunked -N1-3 --gpus=6
    queue fine -p chunked -N2 -n4 --gpus-per-task=2
    queue fine -p chunked -n8 --ntasks-per-gpu=2

    cluster_gres "NodeName=n[1-3] Name=gpu Type=a100 File=@[0-7] $PERMUTED" "$plain"
    run -0 gpu-chunk check
    same "$(listed warning "$output")" "${held[*]}"
    same "$(listed unknown "$output")" ''
    has "$output" "jobs ${held[0]}: would be held as BadConstraints: GPUs here come in chunks of 1, 2, 4 or 8"

    scontrol reconfigure
    for job in n1 n2 n3; do
        wait_until node_shows $job GresChunks
    done
    scontrol release "${fine[*]}"
    for job in "${fine[@]}"; do
        wait_until job_is "$job" COMPLETED
    done
    scontrol release "${held[*]}"
    for job in "${held[@]}"; do
        wait_until job_waits_for "$job" BadConstraints
    done
    run -0 gpu-chunk check
    has "$output" 'ok: jobs: the chunks would hold no waiting job'
}

@test "it says which waiting jobs it cannot judge" {
    cluster_nodes n1 Gres=gpu:8
    cluster_nodes p1 Gres=gpu:8
    cluster_set PrivateData=jobs
    cluster_gres 'Name=gpu File=@[0-7]'
    cluster_start
    scontrol create reservation ReservationName=mine Nodes=n1 Users=root StartTime=now Duration=60
    local unsure=()
    queue unsure --reservation=mine --gres=gpu:3
    submit -H --reservation=mine --gres=gpu:2

    cluster_gres "NodeName=n1 Name=gpu File=@[0-7] $PERMUTED" 'NodeName=p1 Name=gpu File=@[0-7]'
    run -0 gpu-chunk check
    same "$(listed unknown "$output")" "${unsure[*]}"
    has "$output" 'their reservation or constraint'

    cluster_gres 'NodeName=n1 Name=gpu File=@[0-7] ChunkSizes=3' 'NodeName=p1 Name=gpu File=@[0-7]'
    run -1 gpu-chunk check
    same "$(listed unknown "$output")" "${unsure[*]} $JOB"

    cp "$(command -v gpu-chunk)" .
    run setpriv --reuid=nobody --regid=nogroup --clear-groups ./gpu-chunk check
    has "$output" "unknown: jobs: PrivateData may hide other users' jobs"
}

@test "of waiting jobs that only -N1 would hold, it says that it cannot see the -N" {
    cluster_nodes n1 Gres=gpu:8
    cluster_nodes 'q[1-2]' Gres=gpu:2
    cluster_gres 'NodeName=n1 Name=gpu File=@[0-7]' 'NodeName=q[1-2] Name=gpu File=@[0-1]'
    cluster_start
    submit -H -N1 --gpus=4
    sed -i 's/$/ ChunkSizes=1,2/' gres.conf
    run -0 gpu-chunk check
    same "$(listed unknown "$output")" "$JOB"
    has "$output" 'limit their nodes with -N'
}
