#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# gpu-chunk check finds what the daemons would, before they restart.

load helpers

# finds TEXT LINE...
finds() {
    cluster_gres "${@:2}"
    run -1 gpu-chunk check
    has "$(grep '^fault: ' <<<"$output")" "$1"
}

@test "a sound cluster passes, with like nodes on one line" {
    cluster_sleeping_nodes 'c[1-300]' Gres=gpu:8
    cluster_sleeping_nodes 'p[1-2]' Gres=gpu:2
    cluster_gres "NodeName=c[1-100] Name=gpu File=@[0-7] $PERMUTED" \
        "NodeName=c[101-300] Name=gpu File=@[0-7] $PERMUTED" 'NodeName=p[1-2] Name=gpu File=@[0-1]'
    run -0 gpu-chunk check
    same "$(grep -v '^unknown: cluster: ' <<<"$output")" "ok: install: Slurm $GC_SLURM_RELEASE loads our plugins from $GC_PLUGINS
ok: c[1-300]: GresChunks=gpu:sizes=1/2/4/8;order=0/4/2/6/1/5/3/7
ok: p[1-2]: no chunks"
    run -1 gpu-chunk check -N c999
}

@test "it finds each fault of the keys, those that drain too" {
    cluster_set GresTypes=gpu,nic
    cluster_nodes n1 Gres=gpu:4
    local gpus='Name=gpu File=@[0-3]'
    finds 'n1: slurmd would stop: gres.conf line' "$gpus ChunkSizes=2,3"
    finds 'invalid ChunkOrder 0,0' "$gpus ChunkSizes=2 ChunkOrder=0,0"
    finds 'ChunkOrder requires ChunkSizes' "$gpus ChunkOrder=0,1,2,3"
    finds 'ChunkSizes requires File or MultipleFiles' 'Name=gpu Count=4 ChunkSizes=2'
    finds 'must match' 'Name=gpu File=@[0-1] ChunkSizes=2' 'Name=gpu File=@[2-3]'
    finds 'for Name=gpu only' "$gpus" 'Name=nic Count=1 ChunkSizes=1'
    finds 'CountOnly' "$gpus Flags=CountOnly ChunkSizes=2"
    finds 'would drain: gres/gpu: ChunkSizes value (2,8) is larger' "$gpus ChunkSizes=2,8"
    finds 'does not divide' "$gpus ChunkSizes=3"
    finds 'has 2 entries but 4 devices' "$gpus ChunkSizes=2 ChunkOrder=0,1"
    cluster_gres "$gpus ChunkSize=2"
    run -1 gpu-chunk check
    has "$output" 'unrecognized key: ChunkSize'
}

@test "it finds the faults that Slurm has words for" {
    cluster_nodes n1 Gres=gpu:4
    finds 'count does not match File' 'Name=gpu File=@[0-3] Count=2 ChunkSizes=2'
    finds 'count reported lower than configured (2 < 4)' 'Name=gpu File=@[0-1] ChunkSizes=2'
    finds 'gpu90 does not exist' 'Name=gpu File=@[90-93] ChunkSizes=2'
    finds '176-191' 'Name=gpu File=@[0-3] Cores=0-7,176-191 ChunkSizes=2'
    finds 'slurmd would stop' 'Name=gpu File=@[0,1,1,2] ChunkSizes=2'
    if slurm_from 24.11; then
        finds 'socket' 'Name=gpu File=@[0-3] Cores=0-3 ChunkSizes=2'
    fi
}

@test "it lists a node's GPUs, and warns of chunks that cut across the wiring" {
    cluster_nodes n1 Gres=gpu:a100:4
    cluster_gres 'Name=gpu Type=a100 File=@[0-3] ChunkSizes=1,2'
    printf "nvidia_a100|16|0-7|%s|$CLUSTER/dev/gpu%s\n" -1,0,4,0 0 0,-1,0,4 1 4,0,-1,0 2 0,4,0,-1 3 >cards
    run -0 gpu-chunk check -N n1 --fake-gpus cards
    has "$(grep ^warning: <<<"$output")" ChunkOrder=0,2,1,3
    has "$output" "Index=3 File=$CLUSTER/dev/gpu3 Type=a100 Cores=0-7"
    cluster_gres 'Name=gpu Type=a100 File=@[0-3] ChunkSizes=1,2 ChunkOrder=0,2,1,3'
    run -0 gpu-chunk check -N n1 --fake-gpus cards
    lacks "$output" warning:
    cluster_gres 'Name=gpu Type=a100 Count=4'
    printf "nvidia_a100|16|0-7|(null)|$CLUSTER/dev/gpu%s\n" 0 1 2 >fake_gpus.conf
    run -1 gpu-chunk check
    has "$output" '3 GPUs are found where slurm.conf gives it 4'
}

@test "it finds a half-done install, which without keys is only a warning" {
    GC_PRELOAD='' gpu_cluster n1 ''
    run -0 gpu-chunk check
    has "$output" 'warning: install: slurmd runs without LD_PRELOAD='
    finds 'install: slurmctld runs without LD_PRELOAD=' "Name=gpu File=@[0-7] $PERMUTED"
    has "$output" 'fault: install: slurmd runs without LD_PRELOAD='
    cluster_stop_daemon n1
    cluster_stop_daemon slurmctld
    cluster_start
    run -0 gpu-chunk check
    cluster_set "PluginDir=$GC_SLURM_PLUGINDIR:$GC_PLUGINS"
    run -1 gpu-chunk check
    has "$output" "set PluginDir=$GC_PLUGINS:$GC_SLURM_PLUGINDIR"
    cluster_set "PluginDir=$GC_PLUGINS:$GC_SLURM_PLUGINDIR" SchedulerType=sched/builtin
    run -1 gpu-chunk check
    has "$output" 'set SchedulerType=sched/backfill'
}
