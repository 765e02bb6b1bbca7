#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The steps of docs/install.md, under a running job.

load helpers

restart_all() {
    cluster_stop_daemon slurmctld
    cluster_start_controller
    restart_node n1
    wait_until cluster_node_is_up n1
}

@test "switching on and removing again loses no job" {
    cluster_set "PluginDir=$GC_SLURM_PLUGINDIR"
    CLUSTER_PLAIN=1 gpu_cluster n1 ''
    holds n1:0,1,2 --gres=gpu:3
    local running=$JOB

    cluster_set "PluginDir=$GC_PLUGINS:$GC_SLURM_PLUGINDIR" JobSubmitPlugins=gpu_chunk
    restart_all
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    run -0 gpu-chunk check
    scontrol reconfigure
    wait_until node_shows n1 GresChunks
    holds n1:3,7 --gres=gpu:2
    local aligned=$JOB

    cluster_gres 'Name=gpu File=@[0-7]'
    scontrol reconfigure
    wait_until node_lacks n1 GresChunks
    wait_until cluster_daemons_run
    cluster_set "PluginDir=$GC_SLURM_PLUGINDIR"
    sed -i /^JobSubmitPlugins/d "$SLURM_CONF"
    CLUSTER_PLAIN=1 restart_all
    node_lacks n1 GresChunks
    holds n1:4,5,6 --gres=gpu:3
    same "$(job_gpus "$running") $(job_gpus "$aligned")" 'n1:0,1,2 n1:3,7'
    job_is "$running" RUNNING
    job_is "$aligned" RUNNING
}
