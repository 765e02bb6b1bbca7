#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Switching on, upgrading and removing while jobs hold GPUs, with Slurm's real readers.

load helpers
load machines
load readers

setup_file() {
    build_nvml_plugin
}

# gpus_of JOB: the device files at the job's indexes, in the list of the slurmd that runs now.
gpus_of() {
    local index files placed
    read -ra files < <(tac "$CLUSTER/log/n1.out" | sed '/^started$/q' | tac | grep -o 'Gres Name=.*' |
        files_of)
    placed=$(job_gpus "$1")
    for index in $(tr , ' ' <<<"${placed#*:}"); do
        echo "${files[index]}"
    done | sort | paste -sd' '
}

# switch_to ours|plain: restarts both daemons, the controller first.
switch_to() {
    local name plain=
    [[ $1 == plain ]] && plain=1
    for name in n1 slurmctld; do
        [[ -s $CLUSTER/run/$name.pid ]] && cluster_stop_daemon $name
    done
    cluster_set SlurmdDebug=debug DebugFlags=NO_CONF_HASH,Gres \
        "PluginDir=$([[ $plain ]] || echo "$GC_PLUGINS:")$GC_SLURM_PLUGINDIR"
    CLUSTER_PLAIN=$plain cluster_start_controller
    echo started >>"$CLUSTER/log/n1.out"
    start_here "$1"
}

# step_sees JOB: the variables that select GPUs in a new step.
step_sees() {
    srun --overlap --jobid "$1" env | grep -E '^(.*_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL)=' | sort
}

# holds_through_switches KEYED_LINE: one job keeps its cards, and another gets the other two.
holds_through_switches() {
    local holder cards variables stage
    switch_to plain
    start --gres=gpu:2
    holder=$JOB cards=$(gpus_of "$JOB") variables=$(step_sees "$JOB")
    has "$variables" _VISIBLE_DEVICES=
    cp gres.conf plain.conf

    for stage in on keys off; do
        case $stage in
        on) switch_to ours ;;
        keys)
            sed -i '/^Name=/d' gres.conf
            echo "$1" >>gres.conf
            switch_to ours
            wait_until node_shows n1 GresChunks
            ;;
        off)
            cp plain.conf gres.conf
            switch_to ours
            switch_to plain
            ;;
        esac
        same "$(gpus_of "$holder")" "$cards"
        same "$(step_sees "$holder")" "$variables"
        start --gres=gpu:2
        same "$(tr ' ' '\n' <<<"$cards $(gpus_of "$JOB")" | sort -u | wc -l)" 4
        finish "$JOB"
    done
    job_is "$holder" RUNNING
}

@test "with gpu/nvidia, a job keeps its cards as we are switched on and removed" {
    with_reader nvidia
    add_node n1 gpu:4
    nvidia_machine
    echo AutoDetect=nvidia >gres.conf
    holds_through_switches 'Name=gpu File=/dev/nvidia[2-3,0-1] ChunkSizes=1,2'
}

@test "with gpu/nvml, a job keeps its cards as we are switched on and removed" {
    with_reader nvml
    add_node n1 gpu:a100:4
    nvidia_machine
    echo AutoDetect=nvml >gres.conf
    holds_through_switches 'Name=gpu Type=a100 File=/dev/nvidia[0-3] ChunkSizes=1,2'
}

@test "with gpu/rsmi, a job keeps its cards as we are switched on and removed" {
    local type=amd_instinct_mi300x_oam
    rsmi_keeps_blanks && type=mi300x
    with_reader rsmi
    add_node n1 gpu:$type:4
    amd_machine
    echo AutoDetect=rsmi >gres.conf
    holds_through_switches "Name=gpu Type=$type File=/dev/dri/renderD[128-131] ChunkSizes=1,2"
}

@test "with no reader, a job keeps its cards as we are switched on and removed" {
    without_readers
    add_node n1 gpu:4
    nvidia_machine
    printf '%s\n' AutoDetect=nvml 'Name=gpu File=/dev/nvidia[0-3]' >gres.conf
    holds_through_switches 'Name=gpu File=/dev/nvidia[0-3] ChunkSizes=1,2'
}

# Release 0.1.0 listed NVIDIA's GPUs in PCI order whatever Slurm would do. A fake_gpus.conf gives
# that list, unless GC_OLD_PLUGINS names the plugins of a real 0.1.0.
run_old_release() {
    if [[ ${GC_OLD_PLUGINS:-} ]]; then
        GC_PLUGINS=$GC_OLD_PLUGINS switch_to ours
        cluster_set "PluginDir=$GC_PLUGINS:$GC_SLURM_PLUGINDIR"
        return
    fi
    printf 'a100|16|0-15|%s|/dev/nvidia%s|(null)|nvidia_gpu_env\n' -1 2 0,-1 3 0,0,-1 0 0,0,0,-1 1 >fake_gpus.conf
    switch_to ours
    rm fake_gpus.conf
}

# job_under_old_release AUTODETECT
job_under_old_release() {
    add_node n1 gpu:4
    nvidia_machine
    printf '%s\n' "AutoDetect=$1" 'Name=gpu File=/dev/nvidia[0-3] ChunkSizes=1,2' >gres.conf
    run_old_release
    start --gres=gpu:2
    same "$(gpus_of "$JOB")" 'nvidia2 nvidia3'
}

# upgrades_under_a_job FILES: gres.conf has these Files by the time that the new release starts.
upgrades_under_a_job() {
    job_under_old_release nvml
    sed -i "s|File=\S*|File=$1|" gres.conf
    same "$(check_here | files_of)" 'nvidia2 nvidia3 nvidia0 nvidia1'
    switch_to ours
    same "$(gpus_of "$JOB")" 'nvidia2 nvidia3'
    start --gres=gpu:2
    same "$(gpus_of "$JOB")" 'nvidia0 nvidia1'
}

@test "an upgrade from 0.1.0 renumbers nothing under gpu/nvml" {
    with_reader nvml
    upgrades_under_a_job '/dev/nvidia[0-3]'
}

@test "with no reader, an upgrade from 0.1.0 renumbers nothing once File has the old order" {
    without_readers
    upgrades_under_a_job '/dev/nvidia[2-3,0-1]'
}

@test "an upgrade from 0.1.0 renumbers under gpu/nvidia, as check shows, and is safe after a drain" {
    with_reader nvidia
    job_under_old_release nvidia
    same "$(check_here | files_of)" 'nvidia0 nvidia1 nvidia2 nvidia3'
    scontrol update NodeName=n1 State=DRAIN Reason=upgrade
    finish "$JOB"
    switch_to ours
    scontrol update NodeName=n1 State=RESUME
    start --gres=gpu:2
    same "$(gpus_of "$JOB")" 'nvidia0 nvidia1'
}

@test "on a node with MIG instances, whole GPUs and an empty MIG GPU, jobs get plain Slurm's variables" {
    local side profile=3g.40gb
    local -A seen
    slurm_from 23.02 || profile=3g.39gb
    with_reader nvml
    add_node n1 "gpu:$profile:2,gpu:a100-sxm4:2"
    nvidia_card 10 2 0 mig 15
    nvidia_card 20 3 0
    nvidia_card 30 0 1
    nvidia_card 40 1 1 "$(slurm_from 24.11 && echo mig)"
    echo AutoDetect=nvml >gres.conf
    for side in plain ours; do
        switch_to $side
        seen[$side]=$(for gres in a100-sxm4:1 a100-sxm4:2 "$profile:2"; do
            srun --gres="gpu:$gres" printenv CUDA_VISIBLE_DEVICES
        done)
    done
    has "${seen[plain]}" MIG-10-1,MIG-10-5
    same "${seen[ours]}" "${seen[plain]}"
}

@test "a job's clocks are set on the card that it holds" {
    with_reader nvml
    add_node n1 gpu:4
    nvidia_machine
    printf '%s\n' AutoDetect=nvml 'Name=gpu File=/dev/nvidia[0-3] ChunkSizes=1,2 ChunkOrder=1,2,0,3' >gres.conf
    switch_to ours
    same "$(srun --gres=gpu:2 --gpu-freq=low,memory=low printenv CUDA_VISIBLE_DEVICES)" 1,2
    same "$(<root/nvml.clocks)" $'nvidia3 700 700\nnvidia0 700 700'
}

@test "AMD's power is measured as in plain Slurm" {
    with_reader rsmi
    add_node n1 gpu:4
    amd_machine
    cluster_set AcctGatherNodeFreq=1
    # The controller of Debian's 22.05 cannot load this plugin.
    export NODE_SETTING=AcctGatherEnergyType=acct_gather_energy/gpu
    printf '%s\n' AutoDetect=rsmi 'Name=gpu File=/dev/dri/renderD[128-131]' >gres.conf
    switch_to plain
    wait_until node_shows n1 'CurrentWatts=406 '
    sed -i '/^Name=/s/$/ ChunkSizes=1,2/' gres.conf
    echo 200000000 >root/sys/class/drm/card0/device/hwmon/hwmon0/power1_average
    switch_to ours
    wait_until node_shows n1 'CurrentWatts=506 '
}
