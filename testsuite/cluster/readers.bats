#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A node's devices beside those that plain Slurm gives it with its real readers.

load helpers
load machines
load readers

setup_file() {
    build_nvml_plugin
}

add_keys() {
    sed -i '/^Name=/s/$/ ChunkSizes=1/' gres.conf
}

without_links() {
    sed 's/ Links=\S*//; s/ (null)$//'
}

# Whether a GPU of the node does not answer, or has MIG on.
is_irregular() {
    grep -qsE ' (lost|mig) ' root/nvml
}

# compare_with_reader READER. Bats' tracing of each command would take most of the time.
compare_with_reader() (
    local seed plain files records=0
    trap - DEBUG
    for ((seed = 1; seed <= ${GC_SEEDS:-15}; seed++)); do
        random_node "$seed" "$1"
        echo "seed $seed"
        plain=$(listing plain)
        files=$(files_of <<<"$plain")
        same "$(listing ours)" "$plain"
        same "$(check_here | files_of)" "$files"
        add_keys
        records=$((records + $(wc -w <<<"$files")))
        is_irregular && continue
        same "$(listing ours | without_links)" "$(without_links <<<"$plain")"
        # rocm_smi sorts by PCI address from release 6, and a capture cannot tell which it has.
        [[ $1 == rsmi ]] && ! sorts_by_address && continue
        same "$(check_capture | files_of)" "$files"
    done
    ((records > ${GC_SEEDS:-15}))
)

sorts_by_address() {
    [[ $(dpkg-query -W -f '${Version}' librocm-smi64-1) != 5.* ]]
}

@test "with gpu/nvml, slurmd and check list what plain Slurm does" {
    with_reader nvml
    compare_with_reader nvml
}

@test "with gpu/nvidia, slurmd and check list what plain Slurm does" {
    with_reader nvidia
    compare_with_reader nvidia
}

@test "with gpu/rsmi, slurmd and check list what plain Slurm does" {
    with_reader rsmi
    compare_with_reader rsmi
}

# compare_without_reader READER
compare_without_reader() (
    local seed plain compared=0
    trap - DEBUG
    for ((seed = 1; seed <= ${GC_SEEDS:-8}; seed++)); do
        random_node "$seed" "$1"
        [[ $STYLE == bare ]] && continue
        echo "seed $seed"
        # Plain Slurm stops if it finds the library but not its plugin.
        sed -i s/^AutoDetect/#AutoDetect/ gres.conf
        plain=$(listing plain)
        sed -i s/^#AutoDetect/AutoDetect/ gres.conf
        add_keys
        same "$(listing ours)" "$plain"
        same "$(check_here | files_of)" "$(files_of <<<"$plain")"
        ((++compared))
    done
    ((compared > 2))
)

@test "without Slurm's reader, Files stand in the order written" {
    with_nvml_alone
    compare_without_reader nvml
    compare_without_reader rsmi
}

# supplies_like_reader READER: what Slurm's reader finds for a gres.conf with no lines, ours does.
supplies_like_reader() (
    local seed theirs ours records=0
    trap - DEBUG
    for ((seed = 1; seed <= ${GC_SEEDS:-10}; seed++)); do
        random_node "$seed" "$1"
        echo "seed $seed"
        echo "AutoDetect=$1" >gres.conf
        # gpu/nvidia does not notice a lost GPU.
        [[ $1 == nvidia ]] && sed -i 's/ lost / ok /' root/nvml
        # We take the name that later releases give too.
        rsmi_keeps_blanks && sed -i s/amd_instinct_mi300x_oam/mi300x/ ../slurm.conf
        with_reader "$1"
        theirs=$(listing plain | without_links)
        without_readers
        ours=$(listing ours | without_links)
        # Only nvml has the order of the vendor's runtime, and on 22.05 not for MIG instances.
        if [[ $1 != nvml ]] || { is_irregular && ! slurm_from 23.02; }; then
            theirs=$(sort <<<"$theirs") ours=$(sort <<<"$ours")
        fi
        same "$ours" "$theirs"
        records=$((records + $(grep -c File= <<<"$ours" || :)))
    done
    ((records > ${GC_SEEDS:-10}))
)

@test "our reader gives the Types, Cores, flags and order of gpu/nvml" {
    with_reader nvml
    supplies_like_reader nvml
}

@test "our reader gives the Types, Cores and flags of gpu/nvidia" {
    with_reader nvidia
    supplies_like_reader nvidia
}

@test "our reader gives the Types, Cores and flags of gpu/rsmi" {
    with_reader rsmi
    supplies_like_reader rsmi
}

# check_foretells READER: of each random node, check finds a fault just if it drains or slurmd stops.
check_foretells() (
    local seed status replayed out_of_service faults=0 seeds=${GC_SEEDS:-12}
    trap - DEBUG
    for ((seed = 1; seed <= seeds; seed++)); do
        random_node "$seed" "$1"
        ((seed % 3)) && add_keys
    done
    reader_cluster
    for ((seed = 1; seed <= seeds; seed++)); do
        cd "$CLUSTER/$1-$seed" || exit
        echo "seed $seed"
        status=0 replayed=0 out_of_service=0
        check_here || status=$?
        check_capture >/dev/null || replayed=$?
        is_irregular || same "$replayed" $status
        if [[ $(listing ours) == *Name=failed ]]; then
            out_of_service=1
        else
            start_here ours
            node_shows "$1-$seed" DRAIN && out_of_service=1
            cluster_stop_daemon "$1-$seed"
        fi
        same "$status" $out_of_service || { scontrol show node "$1-$seed" && false; }
        faults=$((faults + status))
    done
    ((faults > 0 && faults < seeds))
)

@test "with gpu/nvml, check faults the nodes that drain and no others" {
    with_reader nvml
    check_foretells nvml
}

@test "with gpu/rsmi, check faults the nodes that drain and no others" {
    with_reader rsmi
    check_foretells rsmi
}

@test "with our reader alone, check faults the nodes that drain and no others" {
    with_nvml_alone
    check_foretells nvml
}

# drains_naming TEXT: the node has the chunks of four GPUs, and has lost one.
drains_naming() {
    local found status=0
    found=$(check_here) || status=$?
    same $status 1
    has "$found" "fault: n1: would drain: gres/gpu: $1"
    reader_cluster
    start_here ours
    has "$(scontrol show node n1 | grep Reason=)" "$1"
    node_shows n1 DRAIN
    node_lacks n1 GresChunks
}

chunked_four() {
    add_node n1 gpu:4
    printf '%s\n' "AutoDetect=$1" "Name=gpu File=$2 ChunkSizes=1,2,4" >gres.conf
}

@test "a GPU that NVML has lost drains the node, and keeps its position" {
    with_reader nvml
    chunked_four nvml '/dev/nvidia[0-3]'
    nvidia_machine
    sed -i '2s/ ok / lost /' root/nvml
    same "$(listing ours | files_of)" 'nvidia2 nvidia3 nvidia0 nvidia1'
    run -1 check_here
    has "$output" 'Gres=gpu:3 in slurm.conf'
    has "$output" 'NodeName=n1 Name=gpu File=/dev/nvidia[2,0-1] ChunkSizes=1,2,4 ChunkOrder=0,-,1,2'
    drains_naming '/dev/nvidia3 does not answer NVML'
}

@test "a card that fell off the bus and left its device file drains the node, and keeps its position" {
    with_reader nvml
    chunked_four nvml '/dev/nvidia[0-3]'
    nvidia_card 10 0 0
    nvidia_card 30 2 1
    nvidia_card 40 3 1
    cluster_devices root/dev/nvidia1
    same "$(listing ours | files_of)" 'nvidia0 nvidia1 nvidia2 nvidia3'
    drains_naming "/dev/nvidia1 is not among the driver's GPUs"
}

@test "an NVML of another version than the driver drains the node, also without Slurm's reader" {
    with_nvml_alone
    chunked_four nvml '/dev/nvidia[0-3]'
    nvidia_machine
    echo broken >root/nvml
    drains_naming '/dev/nvidia0 does not answer, as NVML does not start, and also lost: /dev/nvidia1'
    echo AutoDetect=nvml >gres.conf
    same "$(listing ours | files_of)" ''
}

@test "a lost AMD GPU drains the node, whatever gres.conf calls its file" {
    without_readers
    chunked_four amd '/dev/dri/by-path/gpu[0-3]'
    amd_machine
    mkdir root/dev/dri/by-path
    for i in 0 1 2 3; do
        cp -a --remove-destination /dev/null "root/dev/dri/renderD$((128 + i))"
        ln -s "../renderD$((128 + i))" "root/dev/dri/by-path/gpu$i"
    done
    run -0 check_here
    has "$output" 'Index=1 File=/dev/dri/by-path/gpu1 PCI=0000:43:00.0'
    rm -r "${KFD:?}/3"
    drains_naming "/dev/dri/by-path/gpu1 is not among the driver's GPUs"
}

@test "an AMD GPU that KFD lists, but whose render node has no device, drains the node" {
    with_reader rsmi
    chunked_four rsmi '/dev/dri/renderD[128-131]'
    amd_machine
    # Linux gives ENODEV for a misc device that nothing has registered, as for an unplugged card.
    rm root/dev/dri/renderD130
    mknod root/dev/dri/renderD130 c 10 254
    drains_naming '/dev/dri/renderD130 does not answer'
}

@test "a MIG instance that is gone drains the node, in whatever order gres.conf names its files" {
    with_nvml_alone
    add_node n1 gpu:2
    nvidia_card 10 0 0 mig 15
    printf '%s\n' AutoDetect=nvml >gres.conf
    printf 'Name=gpu MultipleFiles=/dev/nvidia-caps/nvidia-cap10%s1,/dev/nvidia-caps/nvidia-cap10%s0,/dev/nvidia0 ChunkSizes=1\n' \
        1 1 5 5 >>gres.conf
    check_here
    sed -i 's/ 15 / 10 /' root/nvml
    drains_naming "/dev/nvidia-caps/nvidia-cap1051,/dev/nvidia-caps/nvidia-cap1050,/dev/nvidia0 is not among"
}

@test "AutoDetect=amd lists each render node with its card, and libdrm names a card that sysfs does not" {
    local card minor minors=(5 7)
    without_readers
    add_node n1 gpu:rx_7900:1,gpu:0x74a1:1
    amd_card 63 0 0 ''
    amd_card 43 1 1 ''
    # libdrm goes by the device numbers. These are of /dev/zero and /dev/full, which open.
    for card in 0 1; do
        minor=${minors[card]}
        rm "root/dev/dri/renderD$((128 + card))"
        mknod "root/dev/dri/renderD$((128 + card))" c 1 "$minor"
        mkdir -p "root/sys/dev/char/1:$minor/device/drm/card$((1 - card))"
    done
    printf '%s\n' AutoDetect=amd 'Name=gpu File=/dev/dri/renderD[128-129] ChunkSizes=1' >gres.conf
    GC_PRELOAD="$GC_PLUGINS/libgpu_chunk_keys.so $GC_BUILD/shims/fake_amdgpu.so" run -0 listing ours
    same "$(files_of <<<"$output")" 'renderD128,card1 renderD129,card0'
    has "${lines[0]}" 'Type=rx_7900 '
    has "${lines[1]}" 'Type=0x74a1 '
}

# numbered_like_slurmd: detect has slurmd's order, and so has slurmd with the lines of suggest.
numbered_like_slurmd() {
    local files found
    files=$(listing plain | files_of)
    same "$(as ours here gpu-chunk detect --json | jq -r '.gpus[].file' | sed 's|.*/||' | paste -sd' ')" "$files"
    as ours here gpu-chunk suggest >suggested
    mv suggested gres.conf
    sed -i "s/Gres=.*/$(grep -o 'Gres=.*' gres.conf)/" ../slurm.conf
    same "$(listing ours | files_of)" "$files"
    found=$(check_here)
    lacks "$found" 'across the wiring'
}

@test "detect and suggest count as gpu/nvidia does" {
    with_reader nvidia
    add_node n1 gpu:4
    nvidia_machine
    echo AutoDetect=nvidia >gres.conf
    numbered_like_slurmd
    has "$(<gres.conf)" 'File=/dev/nvidia[0-3] '
}

@test "check, detect and suggest follow the reader that AutoDetect=full finds" {
    needs_slurm 26.05
    with_reader nvidia
    add_node n1 gpu:4
    nvidia_machine
    echo AutoDetect=full >gres.conf
    has "$(check_here)" 'ok: n1: no chunks'
    has "$(check_capture)" 'unknown: n1:'
    numbered_like_slurmd
    has "$(<gres.conf)" AutoDetect=full
}

@test "detect and suggest count as the installed rocm_smi does" {
    with_reader rsmi
    add_node n1 gpu:4
    amd_machine
    echo AutoDetect=rsmi >gres.conf
    numbered_like_slurmd
}

@test "detect and suggest keep the order of a gres.conf that has no AutoDetect" {
    with_reader nvml
    add_node n1 gpu:4
    nvidia_machine
    printf 'Name=gpu File=/dev/nvidia%s\n' 1 2 0 3 >gres.conf
    numbered_like_slurmd
    has "$(<gres.conf)" 'File=/dev/nvidia[1-2,0,3] ChunkSizes=1,2,4'
}

@test "half a socket drains from 24.11 as in plain Slurm, and check names the cause" {
    needs_slurm 24.11
    with_reader nvidia
    chunked_four nvidia '/dev/nvidia[0-3]'
    nvidia_machine
    echo 0-3 >root/sys/bus/pci/devices/0000:10:00.0/local_cpulist
    run -1 check_here
    has "$(grep '^fault: n1: would drain' <<<"$output")" socket
}
