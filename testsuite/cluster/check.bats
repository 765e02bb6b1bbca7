#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# gpu-chunk check finds what the daemons would, before they restart.

load helpers
load machines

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
    has "$output" 'count reported lower than configured (3 < 4)'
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

@test "of a node that detects its GPUs elsewhere, it says what follows and what it cannot know" {
    cluster_add 'NodeName=far Gres=gpu:a100:8 CPUs=16'
    finds 'far: would drain: gres/gpu:a100: ChunkOrder value (0,2,1,3) has 4 entries but 8 devices' \
        AutoDetect=nvml 'Name=gpu File=/dev/nvidia[0-7] ChunkSizes=2 ChunkOrder=0,2,1,3'
    cluster_gres AutoDetect=nvml "Name=gpu Type=nvidia_a100-sxm4-80gb File=/dev/nvidia[0-7] $PERMUTED"
    run -0 gpu-chunk check
    has "$output" 'unknown: far: GresChunks=gpu:a100:sizes=1/2/4/8;order=0/4/2/6/1/5/3/7 if all is as'
    has "$output" 'run check there'
    cluster_gres AutoDetect=nvml
    run -0 gpu-chunk check
    has "$output" 'unknown: far: no chunks'
    lacks "$output" 'ok: far'
    sed -i s/gpu:a100:8/gpu:a100:4,gpu:t4:2/ slurm.conf
    cluster_gres AutoDetect=nvml 'Name=gpu File=/dev/nvidia[0-5] ChunkSizes=4'
    run -0 gpu-chunk check
    has "$output" 'unknown: far: the chunks depend on the Type of each file'
}

@test "on a machine with no gres.conf, as a configless login node, it faults no node" {
    cluster_add 'NodeName=far[1-2] Gres=gpu:8 CPUs=16'
    run -0 gpu-chunk check
    has "$output" 'unknown: far[1-2]: this machine has no gres.conf'
}

@test "it judges a Type in another case as the controller does" {
    local node status
    cluster_nodes 'n[1-4]' Gres=gpu:a100:4
    nvidia_four
    cluster_devices root/dev/nvidia{0..3}
    without_readers
    cluster_gres "NodeName=n1 Name=gpu Type=A100 File=@[0-3] ChunkSizes=2" \
        "NodeName=n2 Name=gpu Type=A100 File=@[0-3]" \
        "NodeName=n3 Name=gpu Type=A100 File=$CLUSTER/root/dev/nvidia[0-3] AutoDetect=nvml ChunkSizes=2" \
        "NodeName=n4 Name=gpu Type=a100 File=@[0-3] ChunkSizes=2"
    GPU_CHUNK_ROOT=$CLUSTER/root cluster_start
    for node in n{1..4}; do
        status=0
        gpu-chunk check -N "$node" --root root || status=$?
        same "$node $status" "$node $(scontrol show node "$node" | grep -c DRAIN)"
    done
    if slurm_from 24.11; then
        node_shows n1 DRAIN
    fi
    node_shows n4 'State=IDLE '
}

@test "it finds a gres.conf from before the GPUs were partitioned" {
    local node
    for node in {0..7}; do
        kfd_gpu $((node + 1)) $((128 + node)) $((0x200 + node % 4)) domain $((node / 4))
    done
    without_readers
    cluster_nodes n1 Gres=gpu:2
    cluster_gres AutoDetect=rsmi 'Name=gpu File=/dev/dri/renderD[128,132] ChunkSizes=1,2'
    run -1 gpu-chunk check -N n1 --root root
    has "$output" 'fault: n1: its 2 GPUs are split into 8 partitions'
    sed -i s/gpu:2/gpu:8/ slurm.conf
    run -1 gpu-chunk check -N n1 --root root
    has "$output" 'count reported lower than configured (2 < 8)'
    sed -i s/gpu:8/gpu:4/ slurm.conf
    cluster_gres AutoDetect=rsmi 'Name=gpu File=/dev/dri/renderD[128-131] ChunkSizes=1,2'
    run -0 gpu-chunk check -N n1 --root root
    has "$output" "warning: n1: no job gets 4 of the driver's 8 GPUs"
}

@test "a client that fetches its configuration from the controller faults no healthy node" {
    [[ -e /etc/slurm/slurm.conf || -e /run/slurm/conf ]] && skip 'this machine has a configuration of its own'
    cluster_set SlurmctldParameters=enable_configless
    cluster_sleeping_nodes 'c[1-2]' Gres=gpu:8
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    cluster_start
    # Until it has a configuration, a client knows only munge's default socket.
    # shellcheck disable=SC2016
    run -0 env -u SLURM_CONF SLURM_CONF_SERVER="127.0.0.1:$CLUSTER_PORT" unshare --mount bash -ec \
        'mount -t tmpfs none /run; mkdir /run/munge; ln -s "$CLUSTER/run/munge" /run/munge/munge.socket.2
        gpu-chunk check'
    lacks "$output" fault:
    has "$output" 'unknown: c[1-2]: this machine has no gres.conf'
}
