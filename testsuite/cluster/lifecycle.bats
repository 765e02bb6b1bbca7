#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Edits, restarts and each kind of node.

load helpers

OTHER='ChunkSizes=1,2 ChunkOrder=0,7,1,6,2,5,3,4'

saved() {
    grep -qs "$1" state/gpu_chunk_state
}

job_was_tried() {
    ! job_waits_for "$1" None
}

# With -R, as after a takeover, nodes are schedulable before they register.
restart_controller() {
    cluster_stop_daemon slurmctld "$@"
    cluster_start_controller -R
}

# edits_take_effect COMMAND...
edits_take_effect() {
    gpu_cluster n1 ''
    holds n1:0,1,2 --gres=gpu:3
    local unaligned=$JOB

    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    "$@"
    wait_until node_shows n1 order=0/4/2/6
    same "$(job_gpus "$unaligned")" n1:0,1,2
    gets n1:3,7 --gres=gpu:2
    finish "$unaligned"

    cluster_gres "Name=gpu File=@[0-7] $OTHER"
    "$@"
    wait_until node_shows n1 order=0/7/1/6
    gets n1:0,7 --gres=gpu:2

    cluster_gres 'Name=gpu File=@[0-7]'
    "$@"
    wait_until node_lacks n1 GresChunks
    gets n1:0,1,2 --gres=gpu:3
}

@test "keys are added, changed and removed by restarting slurmd alone, under running jobs" {
    edits_take_effect restart_node n1
}

@test "keys are added, changed and removed by scontrol reconfigure, under running jobs" {
    edits_take_effect scontrol reconfigure
}

# Only the node and the state file will know of the chunks.
forget_all_but_state() {
    wait_until saved sizes=
    kill -STOP "$(<run/n1.pid)"
    cluster_gres 'Name=gpu File=@[0-7]'
}

@test "layouts survive a crash of the controller, before any node registers" {
    gpu_cluster n1
    holds n1:0 --gres=gpu:1
    wait_until grep -qa gres.gpu state/job_state
    forget_all_but_state
    restart_controller KILL
    node_shows n1 order=0/4/2/6
    refused --gres=gpu:3
    holds n1:2,6 --gres=gpu:2
}

@test "a restart loses neither Types nor Cores" {
    cluster_nodes n1 Gres=gpu:t4:2,gpu:a100:4
    local line='Name=gpu Type=a100 ChunkSizes=1,2 ChunkOrder=0,2,1,3'
    cluster_gres 'Name=gpu Type=t4 File=@[0-1] Cores=0-7' "$line File=@2 Cores=8-15" \
        "$line File=@3 Cores=0-7" "$line File=@4 Cores=8-15" "$line File=@5 Cores=0-7"
    cluster_start
    wait_until saved sizes=
    kill -STOP "$(<run/n1.pid)"
    restart_controller
    has "$(sbatch --test-only --gres=gpu:a100:2 --wrap true 2>&1)" 'on nodes n1'
    kill -CONT "$(<run/n1.pid)"
    wait_until cluster_node_is_up n1
    holds n1:2,4 --gres=gpu:a100:2 --gres-flags=enforce-binding
    has "$(scontrol -d show job "$JOB")" CPU_IDs=8
    holds n1:0,1 --gres=gpu:t4:2
}

@test "a backup controller takes over with the layouts and the drained GPUs" {
    # The backup needs another host name and its own address, since both use one port.
    sed -i -e '/^SlurmctldHost/a SlurmctldHost=backup(127.0.0.2)' "$SLURM_CONF"
    cluster_set SlurmctldTimeout=10
    cluster_nodes n1 Gres=gpu:8
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    cluster_start_controller
    sed "s|run/slurmctld.pid|run/backup.pid|" "$SLURM_CONF" >backup.conf
    printf '127.0.0.1 localhost %s\n127.0.0.2 backup\n' "$(uname -n)" >hosts
    cluster_spawn backup unshare --uts --mount sh -c \
        'hostname backup && mount --bind hosts /etc/hosts && exec slurmctld -D -f backup.conf'
    wait_until logged backup 'background mode'
    cluster_start_node n1
    wait_until saved sizes=
    gpu-chunk drain n1 0 --reason 'ECC errors'
    forget_all_but_state
    scontrol takeover
    wait_until logged backup 'Running as primary'
    node_shows n1 order=0/4/2/6
    refused --gres=gpu:3
    gpu-chunk drain n1 2 --reason 'ECC errors'
    node_shows n1 GresDrained=0
    same "$(grep -o 'since=' state/gpu_chunk_state | wc -l)" 2
}

@test "a damaged state file is named, and nothing is placed until the node registers" {
    gpu_cluster n1
    wait_until saved sizes=
    kill -STOP "$(<run/n1.pid)"
    cluster_stop_daemon slurmctld
    sed -i 's|order=0/4|order=4/0|' state/gpu_chunk_state
    rm gres.conf
    cluster_start_controller -R
    logged slurmctld 'gpu_chunk_state is damaged: its checksum does not match'
    waits --gres=gpu:2
    kill -CONT "$(<run/n1.pid)"
    wait_until job_is "$JOB" RUNNING
    same "$(job_gpus "$JOB")" n1:0,4
}

@test "with no state file, gres.conf refuses bad counts before the node registers" {
    cluster_nodes n1 Gres=gpu:8
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    cluster_start_controller
    refused --gres=gpu:3
}

@test "a save that fails leaves the last good file, and is tried again" {
    gpu_cluster n1
    wait_until saved order=0/4
    ln -s /dev/full state/gpu_chunk_state.new
    cluster_gres "Name=gpu File=@[0-7] $OTHER"
    restart_node n1
    wait_until logged slurmctld 'No space left on device; the last good file stays'
    saved order=0/4
    wait_until saved order=0/7
}

@test "cloud nodes take their layout from the controller's gres.conf, and follow edits" {
    cluster_sleeping_nodes 'c[0-3]' Gres=gpu:a100:8
    cluster_gres "NodeName=c[0-3] Name=gpu Type=a100 File=@[0-7] $PERMUTED"
    cluster_start
    node_shows c1 GresChunks=gpu:a100:sizes=1/2/4/8
    holds c0:0,4 -w c0 --gres=gpu:2
    restart_controller
    holds c1:0,4 -w c1 --gres=gpu:a100:2
    cluster_gres "NodeName=c[0-2] Name=gpu Type=a100 File=@[0-7] $OTHER" \
        'NodeName=c3 Name=gpu Type=a100 File=@[0-7]'
    scontrol reconfigure
    wait_until node_shows c2 order=0/7
    holds c2:0,7 -w c2 --gres=gpu:2
    holds c3:0,1,2 --gres=gpu:3
}

@test "a powered-down node gets a chunk after a restart, and runs the job when it wakes" {
    cluster_set ResumeProgram=/bin/true SuspendProgram=/bin/true SuspendTime=60000 \
        SuspendTimeout=1 ResumeTimeout=600
    gpu_cluster n1
    wait_until saved sizes=
    cluster_stop_daemon n1
    scontrol update NodeName=n1 State=POWER_DOWN_FORCE Reason=test
    wait_until node_shows n1 POWERED_DOWN
    restart_controller
    JOB_SCRIPT='printenv SLURM_JOB_GPUS >seen' holds n1:0,4 --gres=gpu:2
    wait_until node_shows n1 POWERING_UP
    cluster_start_node n1 -b
    wait_until test -s seen
    same "$(<seen)" 0,4
}

@test "a dynamic node brings its layout, and takes it away when deleted" {
    cluster_set MaxNodeCount=10 TreeWidth=65533 SlurmdPort=$((CLUSTER_PORT + 30))
    cluster_nodes n1 Gres=gpu:8
    cluster_gres "NodeName=d1 Name=gpu File=@[0-7] $PERMUTED" 'NodeName=n1 Name=gpu File=@[0-7]'
    cluster_start
    cluster_start_node d1 -Z --conf 'CPUs=16 Sockets=2 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=1000 Gres=gpu:8'
    wait_until node_shows d1 order=0/4/2/6
    gets d1:0,4 -w d1 --gres=gpu:2
    refused -w d1 --gres=gpu:3
    cluster_stop_daemon d1
    scontrol delete NodeName=d1
    scontrol create NodeName=d2 State=FUTURE CPUs=16 Sockets=2 CoresPerSocket=8 Gres=gpu:8
    node_lacks d2 GresChunks
}

@test "a configless node gets the keys, and edits, from the controller" {
    cluster_set SlurmctldParameters=enable_configless
    cluster_nodes n1 Gres=gpu:8
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    mv gres.conf gpus.conf
    echo 'Include gpus.conf' >gres.conf
    cluster_start_controller
    mkdir spool/n1
    # It fetches its files through munge's usual socket, and links them under /run.
    (
        unset SLURM_CONF
        cluster_spawn n1 unshare --mount sh -c "mount -t tmpfs none /run && mkdir /run/munge &&
            ln -s $CLUSTER/run/munge /run/munge/munge.socket.2 &&
            exec slurmd -D -N n1 --conf-server 127.0.0.1:$CLUSTER_PORT"
    )
    wait_until node_shows n1 order=0/4/2/6
    gets n1:0,4 --gres=gpu:2
    sed -i "s/$PERMUTED/$OTHER/" gpus.conf
    scontrol reconfigure
    wait_until node_shows n1 order=0/7
}

@test "an admin's Comment is kept, and the layout is shown beside it" {
    gpu_cluster n1
    scontrol update NodeName=n1 Comment='rack 4'
    wait_until node_shows n1 Extra=GresChunks=gpu:sizes=1/2/4/8
    scontrol update NodeName=n1 Extra=mine
    restart_node n1
    restart_controller
    node_shows n1 'Comment=rack 4'
    node_shows n1 Extra=mine
    scontrol update NodeName=n1 'Comment=GresChunks=gpu:sizes=3;order=0/1/2'
    holds n1:0,4 --gres=gpu:2
}

@test "a state file that is lost under a running controller is written again" {
    gpu_cluster n1
    forget_all_but_state
    rm state/gpu_chunk_state
    scontrol create PartitionName=other Nodes=n1
    wait_until saved sizes=
    has "$(sbatch --test-only --gres=gpu:2 --wrap true 2>&1)" 'on nodes n1'
}

@test "Links that the controller has from before the keys steer nothing" {
    cluster_nodes n1 Gres=gpu:a100:4
    local line='Name=gpu Type=a100'
    cluster_gres "$line File=@0 Links=-1,9,-2,-2" "$line File=@1 Links=9,-1,-2,-2" \
        "$line File=@2 Links=-2,-2,-1,9" "$line File=@3 Links=-2,-2,9,-1"
    cluster_start
    cluster_gres "$line File=@[0-3] ChunkSizes=2 ChunkOrder=0,3,1,2"
    restart_node n1
    wait_until node_shows n1 GresChunks
    gets n1:0,1,2,3 --gres=gpu:4
    gets n1:0,3 --gres=gpu:2
}

@test "a GPU stays busy until the last of its shards ends, over a restart too" {
    local first
    cluster_set GresTypes=gpu,shard
    cluster_nodes n1 Gres=gpu:2,shard:6
    cluster_gres 'Name=gpu File=@[0-1] ChunkSizes=1,2' 'Name=shard Count=6'
    cluster_start
    holds n1:0 --gres=gpu:1
    start --gres=shard:1
    first=$JOB
    start --gres=shard:1
    start --gres=shard:1
    finish "$first"
    waits --gres=gpu:1
    finish "$JOB"
    wait_until saved sizes=
    restart_controller
    wait_until node_lacks n1 SlurmdStartTime=None
    finish $((first + 1))
    waits --gres=gpu:1
    finish $((first + 2))
    wait_until job_is "$JOB" RUNNING
    same "$(job_gpus "$JOB")" n1:1
}

@test "before a node registers again, no shard is taken from a job's chunk" {
    cluster_set GresTypes=gpu,shard
    cluster_nodes n1 Gres=gpu:8,shard:16
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED" 'Name=shard Count=16'
    cluster_start
    holds n1:0,4 --gres=gpu:2
    wait_until saved sizes=
    kill -STOP "$(<run/n1.pid)"
    restart_controller
    submit --gres=shard:1
    wait_until job_was_tried "$JOB"
    kill -CONT "$(<run/n1.pid)"
    wait_until job_is "$JOB" RUNNING
    [[ $(scontrol -d show job "$JOB") =~ shard:1\((IDX:[1235-7]|0/2,.*1/2) ]]
}
