#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Our readers in a slurmd that has none of Slurm's, from the driver's files to the variables of a job.

load helpers
load machines

# rooted_gres LINE...: writes gres.conf for the machine in root/, with its /dev.
rooted_gres() {
    without_readers
    export GPU_CHUNK_ROOT=$CLUSTER/root
    printf '%s\n' "$@" | sed "s|\([=,]\)/dev/|\1$GPU_CHUNK_ROOT/dev/|g" >gres.conf
}

# sees VARIABLES OPTION...: a job has just these variables that select GPUs.
sees() {
    same "$(srun "${@:2}" env | grep -E '^(.*_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|ZE_AFFINITY_MASK)=')" "$1"
}

# slurmd and slurmstepd see the CPUs of the made-up machine too.
on_hwloc_machine() {
    hwloc_machine "$@"
    export HWLOC_XMLFILE=$CLUSTER/root/hwloc.xml
}

nvidia_node() {
    nvidia_four
    cluster_devices root/dev/nvidia{0..3}
    cluster_nodes n1 "$@"
}

@test "an MI210 node registers and gives aligned chunks" {
    kfd_capture mi210-8gpu-2hives
    cluster_devices root/dev/dri/renderD{128..135}
    cluster_nodes n1 Gres=gpu:mi210:8
    rooted_gres AutoDetect=rsmi "Name=gpu Type=mi210 File=/dev/dri/renderD[128-135] Flags=amd_gpu_env $PERMUTED"
    cluster_start
    logged n1 'renderD130 at 0000:03:00.0'
    logged n1 'ChunkOrder=0,1,2,3,4,5,6,7 follows it better'
    holds n1:0,4 --gres=gpu:2
    sees ROCR_VISIBLE_DEVICES=1,3,5,7 --gres=gpu:4
    sed -i 's/ChunkOrder=\S*/ChunkOrder=0,4,1,5,2,6,3,7/' gres.conf
    scontrol reconfigure
    wait_until node_shows n1 order=0/4/1/5/2/6/3/7
    sees ROCR_VISIBLE_DEVICES=2,3,6,7 --gres=gpu:4
}

@test "an MI300X node registers 63 partitions, and 56 give whole packages" {
    kfd_capture mi300x-cpx
    cluster_devices root/dev/dri/renderD{128..190}
    cluster_nodes n1 Gres=gpu:63
    without_readers
    cluster_nodes n2 Gres=gpu:mi300x:56
    rooted_gres "$(gpu-chunk suggest --root root -N n1 | sed '/Name=gpu/s/$/ Flags=amd_gpu_env/')" \
        'NodeName=n2 AutoDetect=rsmi' \
        'NodeName=n2 Name=gpu Type=mi300x File=/dev/dri/renderD[128-183] Flags=amd_gpu_env ChunkSizes=1,2,4,8'
    cluster_start
    node_shows n1 'GresChunks=gpu:sizes=1/2/4/8/16/32/64;'
    sees "ROCR_VISIBLE_DEVICES=$(seq -s, 0 62)" -w n1 --gres=gpu:63
    holds n2:0 -w n2 --gres=gpu:1
    sees ROCR_VISIBLE_DEVICES=8,9,10,11,12,13,14,15 -w n2 --gres=gpu:8
    run ! logged n2 'across the wiring'
}

@test "AMD GPUs that we supply come in KFD's order, with ROCm's variable alone" {
    local value
    kfd_gpu 1 129 0xc100
    kfd_gpu 2 128 0x0900
    cluster_devices root/dev/dri/renderD{128,129}
    cluster_nodes n1 Gres=gpu:mi250x:2
    for value in rsmi amd; do
        rooted_gres AutoDetect=$value
        run -0 slurmd_lists n1
        has "$output" "GPU 0 is $CLUSTER/root/dev/dri/renderD129 at 0000:c1:00.0"
        lacks "$output" 'unknown autodetect flag'
    done
    cluster_start
    sees ROCR_VISIBLE_DEVICES=0,1 --gres=gpu:2
}

# Slurm passes over a line that lacks the Type of slurm.conf, so the devices are ours to supply.
@test "an NVIDIA node counts in PCI order, and keeps its chunks when the minors change" {
    nvidia_node Gres=gpu:a100:4
    rooted_gres AutoDetect=nvidia 'Name=gpu File=/dev/nvidia[0-3] ChunkSizes=1,2 ChunkOrder=2,1,0,3'
    cluster_start
    logged n1 "GPU 2 is $CLUSTER/root/dev/nvidia0 at 0000:30:00.0"
    sees CUDA_VISIBLE_DEVICES=2 --gres=gpu:1
    sees CUDA_VISIBLE_DEVICES=1,2 --gres=gpu:2
    nvidia_four 1 0 3 2
    restart_node n1
    wait_until logged n1 "GPU 2 is $CLUSTER/root/dev/nvidia3 at 0000:30:00.0"
    wait_until cluster_listens $((CLUSTER_NEXT_PORT - 1))
    sees CUDA_VISIBLE_DEVICES=1,2 --gres=gpu:2
}

@test "bridges that cross the chunks get one warning, and jobs still follow gres.conf" {
    nvidia_node Gres=gpu:4
    fake_nvml bridged
    rooted_gres AutoDetect=nvml 'Name=gpu File=/dev/nvidia[0-3] ChunkSizes=2 ChunkOrder=0,3,1,2'
    cluster_start
    holds n1:0,3 --gres=gpu:2
    same "$(grep -c 'no link joins; ChunkOrder=0,2,1,3 follows it better' log/n1.log)" 1
}

@test "each AutoDetect value works, whichever plugins Slurm has for it" {
    local value
    nvidia_node Gres=gpu:4
    fake_nvml bridged
    for value in NVML nvidia; do
        rooted_gres "NodeName=n1 AutoDetect=$value Name=gpu File=/dev/nvidia[0-3] ChunkSizes=2"
        run -0 slurmd_lists n1
        has "$output" 'nvidia2 at 0000:10:00.0'
        lacks "$output" 'unknown autodetect flag'
        lacks "$output" 'cannot create gpu context'
    done
    echo 'NodeName=n1 AutoDetect=rsmi' >>gres.conf
    daemon_stops 'a node has one AutoDetect value' slurmd -D -N n1
}

@test "affinity to half a socket registers" {
    nvidia_node Gres=gpu:a100:4 ThreadsPerCore=2
    on_hwloc_machine 30 40 10 20
    rooted_gres AutoDetect=nvml 'Name=gpu File=/dev/nvidia[0-3] ChunkSizes=2 ChunkOrder=0,3,1,2'
    run -0 slurmd_lists n1
    if slurm_from 24.11; then
        has "$output" 'nvidia3 Cores=8-15 '
    else
        has "$output" 'nvidia3 Cores=12-15 '
    fi
    cluster_start
    node_shows n1 'Gres=gpu:a100:4(S:0-1)'
    node_shows n1 'State=IDLE '
    sees CUDA_VISIBLE_DEVICES=0,3 --gres=gpu:2
}

@test "Cores with thread numbers give an error that names them" {
    cluster_nodes n1 Gres=gpu:1 CoresPerSocket=64 ThreadsPerCore=2
    cluster_gres 'Name=gpu File=@0 Cores=48-63,176-191'
    run slurmd_lists n1
    has "$output" '176-191 is out of range, as the node has cores 0-127'
}

@test "a MIG instance goes by its UUID, and a renamed profile is told with both names" {
    local right=3g.40gb wrong=3g.39gb
    slurm_from 23.02 || right=3g.39gb wrong=3g.40gb
    nvidia_node Gres=gpu:$right:2
    cluster_nodes n2 Gres=gpu:$wrong:2
    cluster_devices root/dev/nvidia-caps/nvidia-cap{282,283,318,319}
    fake_nvml mig
    mig_minors
    rooted_gres AutoDetect=nvml
    cluster_start
    sees CUDA_VISIBLE_DEVICES=MIG-10-1,MIG-10-5 --gres=gpu:$right:2
    grep "Type=$wrong is left out.*nvidia_a100_$right" log/n2.log
}

@test "a node that comes back with fewer GPUs drains with the count as the reason" {
    nvidia_node Gres=gpu:4
    rooted_gres AutoDetect=nvml 'Name=gpu File=/dev/nvidia[0-3] ChunkSizes=1,2'
    cluster_start
    node_shows n1 GresChunks=
    rm -r root/proc/driver/nvidia/gpus/0000:20:00.0
    rooted_gres AutoDetect=nvml
    restart_node n1
    wait_until node_shows n1 'count reported lower than configured (3 < 4)'
    wait_until node_lacks n1 GresChunks=
}

@test "shards build on the detected GPUs, and a slurmd without the preload detects too" {
    nvidia_node Gres=gpu:4,shard:8
    cluster_set GresTypes=gpu,shard
    rooted_gres AutoDetect=nvml 'Name=shard Count=8'
    GC_PRELOAD='' cluster_start
    logged n1 "GPU 0 is $CLUSTER/root/dev/nvidia2 at"
    node_shows n1 'State=IDLE '
    has "$(srun --gres=shard:1 env)" CUDA_VISIBLE_DEVICES=0
}

@test "with no driver gres.conf stands, and a malformed fake_gpus.conf stops slurmd" {
    cluster_nodes n1 Gres=gpu:2
    cluster_gres AutoDetect=rsmi 'Name=gpu File=@1' 'Name=gpu File=@0'
    without_readers
    run -0 slurmd_lists n1
    same "$(grep -oP 'Gres Name=.* File=\S*/\K\S*' <<<"$output" | paste -sd' ')" 'gpu1 gpu0'
    printf '# two\na100|16|0-7|/dev/null\n' >fake_gpus.conf
    daemon_stops 'fake_gpus.conf: line 2: it needs 5 to 7 fields, not 4' slurmd -N n1 -G
}

@test "Files for only some GPUs get no more than in plain Slurm, and the log says why" {
    nvidia_node Gres=gpu:4
    rooted_gres AutoDetect=nvml 'Name=gpu File=/dev/nvidia[0-1]'
    cluster_start
    node_shows n1 'count reported lower than configured (2 < 4)'
    logged n1 '2 of the 4 GPUs have no File, and Slurm lacks its plugin or library for AutoDetect=nvml'
}

@test "keys on a line that names none of the detected GPUs drain the node" {
    nvidia_node Gres=gpu:a100:4
    rooted_gres AutoDetect=nvml 'Name=gpu File=/dev/nvidia[4-5] ChunkSizes=2'
    cluster_devices root/dev/nvidia{4,5}
    cluster_start
    node_shows n1 "names none of the node's GPUs"
    node_shows n1 DRAIN
}
