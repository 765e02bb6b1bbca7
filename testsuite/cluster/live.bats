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
