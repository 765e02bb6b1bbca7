#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The steps of docs/install.md, under running jobs.

load helpers

restart_all() {
    cluster_stop_daemon slurmctld
    cluster_start_controller
    restart_node n1
    wait_until cluster_node_is_up n1
}

# A copy of our directory, which a test can remove as the package's removal would.
install_copy() {
    cp -r "$GC_PLUGINS" "$CLUSTER/installed"
    GC_PLUGINS=$CLUSTER/installed
    cluster_set "PluginDir=$GC_PLUGINS:$GC_SLURM_PLUGINDIR" JobSubmitPlugins=gpu_chunk
}

@test "switching on loses no job" {
    cluster_set "PluginDir=$GC_SLURM_PLUGINDIR"
    CLUSTER_PLAIN=1 gpu_cluster n1 ''
    holds n1:0,1,2 --gres=gpu:3
    local running=$JOB

    install_copy
    restart_all
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    run -0 gpu-chunk check
    scontrol reconfigure
    wait_until node_shows n1 GresChunks
    holds n1:3,7 --gres=gpu:2
    same "$(job_gpus "$running")" n1:0,1,2
    job_is "$running" RUNNING
}

@test "removing loses no job, and jobs start after each step" {
    install_copy
    cluster_nodes n1 "NodeHostname=$(uname -n | cut -d. -f1)" Gres=gpu:8
    gpu_cluster off
    cluster_stop_daemon off
    scontrol update NodeName=off State=DOWN Reason=off
    # shellcheck disable=SC2034 # for cluster_daemons_run
    CLUSTER_NODES=(n1)
    JOB_SCRIPT='srun sh -c "touch began; until [ -e removed ]; do sleep 0.1; done" && srun touch ran' \
        holds n1:0,4 -w n1 --gres=gpu:2
    local running=$JOB
    wait_until test -e began

    cluster_gres 'Name=gpu File=@[0-7]'
    scontrol reconfigure
    wait_until node_lacks n1 GresChunks
    wait_until cluster_daemons_run
    srun -w n1 --gres=gpu:3 true
    run -0 "$GC_PLUGINS/in-use"
    has "$output" "PluginDir in $SLURM_CONF names $GC_PLUGINS"

    cluster_set "PluginDir=$GC_SLURM_PLUGINDIR"
    sed -i /^JobSubmitPlugins/d "$SLURM_CONF"
    srun -w n1 --gres=gpu:3 true
    run -0 "$GC_PLUGINS/in-use"
    has "$output" 'Restart slurmd first'

    cluster_stop_daemon slurmctld
    rm state/gpu_chunk_state
    cluster_start_controller
    restart_node n1
    wait_until cluster_node_is_up n1
    srun -w n1 --gres=gpu:3 true
    run -1 "$GC_PLUGINS/in-use"

    rm -r "$GC_PLUGINS"
    srun -w n1 --gres=gpu:3 true
    scontrol reconfigure
    wait_until cluster_daemons_run
    holds n1:1,2,3,5,6,7 -w n1 --gres=gpu:6
    touch removed
    wait_until job_is "$running" COMPLETED
    [[ -e ran ]]
}

@test "with no keys, our controller takes a plain slurmd, and a plain controller ours" {
    cluster_nodes n1 Gres=gpu:8
    cluster_gres 'Name=gpu File=@[0-7]'
    cluster_set "PluginDir=$GC_SLURM_PLUGINDIR"
    CLUSTER_PLAIN=1 cluster_start
    local plain
    plain=$(scontrol -o show node n1 | grep -oP '(Gres|State|Comment|Version)=\S+')

    install_copy
    restart_node n1
    wait_until logged n1 'gpu_chunk: version'
    srun --gres=gpu:3 true
    wait_until node_shows n1 State=IDLE
    same "$(scontrol -o show node n1 | grep -oP '(Gres|State|Comment|Version)=\S+')" "$plain"

    cluster_stop_daemon slurmctld
    cluster_stop_daemon n1
    cluster_start_controller
    cluster_set "PluginDir=$GC_SLURM_PLUGINDIR"
    CLUSTER_PLAIN=1 cluster_start_node n1
    srun --gres=gpu:3 true
    wait_until node_shows n1 State=IDLE
    same "$(scontrol -o show node n1 | grep -oP '(Gres|State|Comment|Version)=\S+')" "$plain"
}
