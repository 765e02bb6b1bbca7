# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Slurm's own readers on made-up machines. Each node has a directory, with its machine in root/ and
# its own gres.conf. A machine has two sockets of eight cores, each a NUMA node.

export HWLOC_SYNTHETIC='package:2 core:8 pu:1'

# Debian's Slurm can load gpu/nvml, but the plugin is not in Debian main. Call this from setup_file.
build_nvml_plugin() {
    local gpu=$GC_SLURM_SOURCE/src/plugins/gpu top=$BATS_TEST_DIRNAME/../..

    grep -qsa 'nvml functionality, but that lib' "$GC_SLURM_PLUGINDIR/libslurmfull.so" || return 0
    cc -shared -fPIC -w -D_GNU_SOURCE -DHAVE_MIG_SUPPORT=1 -I"$top/src/slurm/shim" \
        -I"$top/testsuite/shims/nvml" -I"$GC_SLURM_SOURCE" -I"$GC_SLURM_PREFIX/include" \
        "$gpu/nvml/gpu_nvml.c" "$gpu/common/gpu_common.c" -lm -Wl,-z,lazy \
        -o "$BATS_FILE_TMPDIR/gpu_nvml.so"
}

# with_reader nvml|nvidia|rsmi: installs that reader of Slurm's and its library, and no other.
with_reader() {
    local plugin=$SLURM_OWN_PLUGINS/gpu_$1.so
    [[ $1 == nvml ]] && plugin=$BATS_FILE_TMPDIR/gpu_nvml.so
    [[ -f $plugin ]] || skip "this Slurm has no gpu/$1"

    without_readers
    ln -s "$plugin" "$GC_SLURM_PLUGINDIR"
    mkdir -p "$CLUSTER/lib"
    export LD_LIBRARY_PATH=$CLUSTER/lib
    if [[ $1 == rsmi ]]; then
        ln -sf "$(ldconfig -p | grep -om1 '/.*/librocm_smi64\.so\.[0-9]*$')" "$CLUSTER/lib/librocm_smi64.so"
    else
        ln -sf "$GC_BUILD/shims/nvml/libnvidia-ml.so.1" "$CLUSTER/lib/libnvidia-ml.so"
        ln -sf libnvidia-ml.so "$CLUSTER/lib/libnvidia-ml.so.1"
    fi
}

# NVML is installed, and Slurm has no plugin for it.
with_nvml_alone() {
    without_readers
    export LD_LIBRARY_PATH=$GC_BUILD/shims/nvml
}

rsmi_keeps_blanks() {
    ! slurm_from 24.11
}

# pci_device ADDRESS SOCKET
pci_device() {
    local node dir=root/sys/bus/pci/devices/$1
    mkdir -p "$dir"
    echo "$((8 * $2))-$((8 * $2 + 7))" >"$dir/local_cpulist"
    echo "$2" >"$dir/numa_node"
    for node in 0 1; do
        dir=root/sys/devices/system/node/node$node
        mkdir -p "$dir"
        echo "$((8 * node))-$((8 * node + 7))" >"$dir/cpulist"
        printf '%08x\n' $((0xff << 8 * node)) >"$dir/cpumap"
        printf 'Node %s MemTotal: 8000000 kB\nNode %s MemFree: 8000000 kB\n' $node $node >"$dir/meminfo"
    done
}

# nvidia_card BUS MINOR SOCKET [STATE [INSTANCES [NAME]]]: in PCI order. See fake_nvml.c.
nvidia_card() {
    local instance name=${6:-NVIDIA A100-SXM4-80GB} instances=${5:-0} caps=root/proc/driver/nvidia-caps
    nvidia_gpu "0000:$1:00.0" "$2" "GPU UUID: GPU-$1"
    sed -i "s/^Model:.*/Model: \t\t $name/" "root/proc/driver/nvidia/gpus/0000:$1:00.0/information"
    pci_device "0000:$1:00.0" "$3"
    mkdir -p root/sys/bus/pci/drivers/nvidia $caps
    ln -s "../../devices/0000:$1:00.0" root/sys/bus/pci/drivers/nvidia
    cluster_devices "root/dev/nvidia$2"
    printf '%s %s %s %x 0 0 %s %s\n' "$1" "$2" "${4:-ok}" $((0xff << 8 * $3)) "$instances" "$name" >>root/nvml
    for instance in {1..9}; do
        [[ $instances == *$instance* ]] || continue
        printf 'gpu%s/gi%s/%saccess %s\n' "$2" "$instance" '' "1$2${instance}0" \
            "$2" "$instance" ci0/ "1$2${instance}1" >>$caps/mig-minors
        cluster_devices "root/dev/nvidia-caps/nvidia-cap1$2$instance"{0,1}
    done
}

# Four A100 whose minors are 2, 3, 0, 1 in PCI order.
nvidia_machine() {
    nvidia_card 10 2 0
    nvidia_card 20 3 0
    nvidia_card 30 0 1
    nvidia_card 40 1 1
}

# amd_card BUS NUMBER SOCKET [NAME]: NUMBER counts them in the order in which the driver met them.
amd_card() {
    local address=0000:$1:00.0 node=$(($2 + 2)) render=renderD$((128 + $2)) cpu name
    local dir=root/sys/bus/pci/devices/$address
    for cpu in 0 1; do
        kfd_write $cpu cpu_cores_count 8 simd_count 0 location_id 0 domain 0
        echo 0 >"$KFD/$cpu/gpu_id"
        mkdir -p "$KFD/$cpu/io_links"
        echo >"$KFD/$cpu/name"
    done
    kfd_write $node cpu_cores_count 0 simd_count 1216 simd_per_cu 4 gfx_target_version 90402 \
        vendor_id 4098 device_id $((0x74a1)) drm_render_minor $((128 + $2)) location_id $((0x${1}00)) \
        domain 0 hive_id 0 unique_id $((1000 + $2)) simd_arrays_per_engine 1 cu_per_simd_array 10 \
        array_count 32
    kfd_write $node/io_links/0 type 2 node_from $node node_to "$3" weight 20 min_bandwidth 0 max_bandwidth 0
    echo $((5000 + $2)) >"$KFD/$node/gpu_id"
    echo 'ip discovery' >"$KFD/$node/name"

    pci_device "$address" "$3"
    mkdir -p "$dir/drm/"{"card$2","$render"} "$dir/hwmon/hwmon$2" root/sys/class/drm
    echo 0x1002 >"$dir/vendor"
    echo 0x74a1 >"$dir/device"
    echo 113-M3000100-102 >"$dir/vbios_version"
    printf '%x\n' $((1000 + $2)) >"$dir/unique_id"
    echo "${4-AMD Instinct MI300X OAM}" >"$dir/product_name"
    echo vddgfx >"$dir/hwmon/hwmon$2/in0_label"
    echo edge >"$dir/hwmon/hwmon$2/temp1_label"
    echo amdgpu >"$dir/hwmon/hwmon$2/name"
    echo $(((100 + $2) * 1000000)) >"$dir/hwmon/hwmon$2/power1_average"
    for name in "card$2" "$render"; do
        ln -s "../../bus/pci/devices/$address/drm/$name" root/sys/class/drm
        ln -s "../../../$address" "$dir/drm/$name/device"
    done
    cluster_devices root/dev/dri/{"card$2","$render"}
}

# Four MI300X that the driver met in another order than PCI's.
amd_machine() {
    amd_card 63 0 0
    amd_card 43 1 0
    amd_card e3 2 1
    amd_card 83 3 1
}

# add_node NAME GRES: makes its directory the current one.
add_node() {
    mkdir -p "$CLUSTER/"{"$1/root","spool/$1"}
    cd "$CLUSTER/$1" || return
    cp ../cgroup.conf .
    cluster_add "NodeName=$1 NodeAddr=127.0.0.1 Port=$((CLUSTER_NEXT_PORT++))\
 Sockets=2 CoresPerSocket=8 RealMemory=16000 ${2:+Gres=$2}"
}

# as ours|plain COMMAND...: with the configuration of the node whose directory is the current one.
# NODE_SETTING is a line that only its slurm.conf has.
as() {
    local plain=
    cat ../slurm.conf - >slurm.conf <<<"${NODE_SETTING:-}"
    if [[ $1 == plain ]]; then
        plain=1
        sed -i "s|^PluginDir=.*|PluginDir=$GC_SLURM_PLUGINDIR|" slurm.conf
    fi
    SLURM_CONF=$PWD/slurm.conf CLUSTER_PLAIN=$plain "${@:2}"
}

# here COMMAND...: on that node's machine.
here() {
    "$BATS_TEST_DIRNAME/on-machine" root "$@"
}

# listing ours|plain: what "slurmd -G" makes of it.
listing() {
    cluster_start_munge
    { as "$1" cluster_daemon here slurmd -N "${PWD##*/}" -G 2>&1 || echo 'Gres Name=failed'; } |
        grep -o 'Gres Name=.*' || :
}

# The device files in a listing of slurmd's or of check's, without their directories.
files_of() {
    local files
    grep -oP '^(Gres Name=|    Index=).* File=\K\S+' | while read -r files; do
        if [[ $files == *[* ]]; then scontrol show hostnames "$files"; else echo "$files"; fi
    done | sed 's|[^,]*/||g' | paste -sd' '
}

# start_here ours|plain: starts its slurmd, and waits until the controller has heard from it.
start_here() {
    local node=${PWD##*/} before
    before=$(registrations "$node")
    as "$1" cluster_spawn "$node" "$BATS_TEST_DIRNAME/on-machine" "$PWD/root" slurmd -D -N "$node"
    wait_until has_registered_since "$node" "$before"
}

# It takes SlurmdDebug=debug.
registrations() {
    grep -sc 'slurmctld sent back .* TRES' "$CLUSTER/log/$1.out" || :
}

has_registered_since() {
    local now
    now=$(registrations "$1")
    ((${now:-0} > ${2:-0})) || node_shows "$1" INVALID_REG
}

reader_cluster() {
    cluster_set SlurmdDebug=debug DebugFlags=NO_CONF_HASH
    cluster_start_controller
}

check_here() {
    as ours here gpu-chunk check -N "${PWD##*/}" "$@"
}

# The same from another machine, where our reader must stand in for Slurm's.
check_capture() {
    FAKE_NVML=root/nvml as ours gpu-chunk check -N "${PWD##*/}" --root root
}

# These two set FILES, SOCKETS and TYPE.
random_nvidia_machine() {
    local i count name state socket minors
    draw count 2 3 4 8
    shuffle minors "$count"
    draw name 'NVIDIA A100-SXM4-80GB:a100' 'NVIDIA H100 80GB HBM3:nvidia_h100_80gb_hbm3' 'Tesla T4:T4'
    TYPE=${name#*:}
    for ((i = 0; i < count; i++)); do
        draw state ok:0{,,,,,,,,,,,} lost:0 mig:0 mig:15 mig:21
        # Up to 24.05 Slurm's reader stops slurmd for a MIG GPU with no instances.
        [[ $state == mig:0 ]] && ! slurm_from 24.11 && state=ok:0
        draw socket 0 1
        nvidia_card $((10 * i + 10)) "${minors[i]}" "$socket" "${state%:*}" "${state#*:}" "${name%:*}"
        FILES+=("/dev/nvidia${minors[i]}") SOCKETS+=("$socket")
    done
}

random_amd_machine() {
    local i count name socket buses
    draw count 2 3 4 8
    shuffle buses "$count"
    draw name 'AMD Instinct MI300X OAM:amd_instinct_mi300x_oam' 'AMD Instinct MI325X:mi325x'
    TYPE=${name#*:}
    for ((i = 0; i < count; i++)); do
        draw socket 0 1
        amd_card $((10 * buses[i] + 10)) "$i" "$socket" "${name%:*}"
        FILES+=("/dev/dri/renderD$((128 + i))") SOCKETS+=("$socket")
    done
}

# random_node SEED READER: adds the node READER-SEED, with a machine and a gres.conf that may or may
# not suit it. STYLE says how gres.conf names the GPUs.
random_node() {
    local i type extra order cores FILES=() SOCKETS=() TYPE
    seed_draws "$1"
    mkdir -p "$CLUSTER/$2-$1/root" && cd "$CLUSTER/$2-$1" || return
    if [[ $2 == rsmi ]]; then random_amd_machine; else random_nvidia_machine; fi
    draw STYLE bare bare files files files cores other-cores
    draw type "$TYPE" "$TYPE" "$TYPE" '' '' v100
    draw extra 0 0 0 0 0 -1 1
    add_node "$2-$1" "gpu:${type:+$type:}$((${#FILES[@]} + extra))"
    echo "AutoDetect=$2" >gres.conf
    [[ $STYLE == bare ]] && return
    shuffle order ${#FILES[@]}
    for i in "${order[@]}"; do
        case $STYLE in
        files) cores= ;;
        cores) cores=Cores=$((8 * SOCKETS[i]))-$((8 * SOCKETS[i] + 7)) ;;
        other-cores) cores=Cores=0-7 ;;
        esac
        echo "Name=gpu ${type:+Type=$type} File=${FILES[i]} $cores" >>gres.conf
    done
}
