# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Made-up and captured GPU machines, under root/ in the current directory.

FIXTURES=${GC_SHARED:-$BATS_TEST_DIRNAME/../../../shared}/fixtures
SLURM_OWN_PLUGINS=$GC_SLURM_PLUGINDIR
KFD=root/sys/class/kfd/kfd/topology/nodes

needs_captures() {
    if [[ ${GC_NEEDS_FIXTURES:-} && ! -d $FIXTURES ]]; then
        echo "the captures in $FIXTURES are missing" >&2
        return 1
    fi
    [[ -d $FIXTURES ]] || skip "needs the captures in $FIXTURES"
}

seed_draws() {
    SEED=$(($1 * 7919))
}

# draw VARIABLE CHOICE...: the same seed gives the same choices in every bash.
draw() {
    SEED=$(((SEED * 1103515245 + 12345) % 2147483648))
    printf -v "$1" %s "${@:2+(SEED>>16)%($#-1):1}"
}

# shuffle ARRAY COUNT: the numbers below COUNT.
shuffle() {
    local -n numbers=$1
    local i j places=()
    for ((i = 0; i < $2; i++)); do
        places+=("$i")
        draw j "${places[@]}"
        numbers[i]=${numbers[j]:-}
        numbers[j]=$i
    done
}

# Slurm's plugins, less its readers of GPUs, whichever of those are installed.
without_readers() {
    if [[ $GC_SLURM_PLUGINDIR == "$SLURM_OWN_PLUGINS" ]]; then
        GC_SLURM_PLUGINDIR=$CLUSTER/slurm-plugins
        mkdir "$GC_SLURM_PLUGINDIR"
        ln -s "$SLURM_OWN_PLUGINS"/*.so "$GC_SLURM_PLUGINDIR"
        cluster_set "PluginDir=$GC_PLUGINS:$GC_SLURM_PLUGINDIR"
    fi
    rm -f "$GC_SLURM_PLUGINDIR"/gpu_{nvml,nvidia,rsmi}.so
}

# product_name ADDRESS NAME
product_name() {
    mkdir -p "root/sys/bus/pci/devices/$1"
    echo "$2" >"root/sys/bus/pci/devices/$1/product_name"
}

# kfd_capture NAME
kfd_capture() {
    needs_captures
    mkdir -p "${KFD%/topology/*}"
    tar -xf "$FIXTURES/kfd/$1.tar.gz" -C "${KFD%/topology/*}"
}

# kfd_write DIRECTORY KEY VALUE...
kfd_write() {
    mkdir -p "$KFD/$1"
    printf '%s %s\n' "${@:2}" >"$KFD/$1/properties"
}

# kfd_gpu NODE MINOR LOCATION [KEY VALUE...]: an MI250X die on NUMA node 0, unless the keys differ.
kfd_gpu() {
    kfd_write 0 cpu_cores_count 16 simd_count 0
    kfd_write "$1" cpu_cores_count 0 simd_count 440 simd_per_cu 4 gfx_target_version 90010 \
        device_id $((0x7408)) drm_render_minor "$2" location_id $(($3)) some_new_key 7 "${@:4}"
    kfd_write "$1/io_links/0" type 2 node_from "$1" node_to 0 weight 20
    product_name "$(awk '$1 == "domain" { domain = $2 } $1 == "location_id" { at = $2 }
        END { printf "%04x:%02x:%02x.0", domain, at / 256, at % 256 / 8 }' "$KFD/$1/properties")" \
        'AMD Instinct MI250X'
}

# kfd_xgmi NODE NODE WEIGHT BANDWIDTH
kfd_xgmi() {
    kfd_write "$1/io_links/$2" type 11 node_to "$2" weight "$3" max_bandwidth "$4"
    kfd_write "$2/io_links/$1" type 11 node_to "$1" weight "$3" max_bandwidth "$4"
}

# nvidia_gpu ADDRESS MINOR [LINE...]
nvidia_gpu() {
    mkdir -p "root/proc/driver/nvidia/gpus/$1"
    printf '%s\n' $'Model: \t\t NVIDIA A100-SXM4-80GB' "Bus Location: "$'\t'" $1" \
        "Device Minor: "$'\t'" $2" "${@:3}" >"root/proc/driver/nvidia/gpus/$1/information"
}

# nvidia_four [MINOR...]: the GPUs that fake_nvml knows. By default their minors are 2, 3, 0, 1.
nvidia_four() {
    local bus=0 minor minors=("$@")
    (($#)) || minors=(2 3 0 1)
    for minor in "${minors[@]}"; do
        bus=$((bus + 10))
        nvidia_gpu "0000:$bus:00.0" "$minor" "GPU UUID: GPU-$bus" 'GPU Excluded: No'
    done
}

# fake_nvml KIND: an NVML for nvidia_four, whose GPUs are
#   bridged  joined by four NVLinks, 0 to 2 and 1 to 3
#   switch   each joined by six NVLinks to switches
#   mig      GPU 0 has two instances with an empty slot between them; GPU 1 has MIG on and none
#   denied   as bridged, but we may not ask about GPU 1
#   lost     as bridged, but GPU 1 does not answer
#   broken   the library does not start
fake_nvml() {
    local i state links instances
    export FAKE_NVML=$PWD/fake-nvml LD_LIBRARY_PATH=$GC_BUILD/shims/nvml
    for i in 0 1 2 3; do
        state=ok links="$((i ^ 2)) 4" instances=0
        case $1:$i in
        broken:*) echo broken ;;
        switch:*) links='-1 6' ;;
        mig:0) state=mig links='0 0' instances=105 ;;
        mig:1) state=mig links='0 0' ;;
        mig:*) links='0 0' ;;
        denied:1 | lost:1) state=$1 ;;
        esac
        echo "$((i + 1))0 $((i ^ 2)) $state ffff $links $instances NVIDIA A100-SXM4-80GB"
    done >"$FAKE_NVML"
}

mig_minors() {
    mkdir -p root/proc/driver/nvidia-caps
    printf '%s\n' 'config 1' 'gpu2/gi1/access 282' 'gpu2/gi1/ci0/access 283' \
        'gpu2/gi5/access 318' 'gpu2/gi5/ci0/access 319' >root/proc/driver/nvidia-caps/mig-minors
}

# hwloc_machine BUS...: two sockets of two NUMA nodes of four cores, whose second threads are CPUs
# 16 to 31. NUMA node N has the GPU at the Nth bus.
hwloc_machine() {
    local numa core cpus buses=("$@")
    sets() {
        printf 'cpuset="0x%x" complete_cpuset="0x%x" nodeset="0x%x" complete_nodeset="0x%x"' \
            "$1" "$1" "$2" "$2"
    }
    {
        echo '<?xml version="1.0" encoding="UTF-8"?>'
        echo '<topology version="2.0">'
        echo "<object type=\"Machine\" os_index=\"0\" $(sets 0xffffffff 15)>"
        for numa in 0 1 2 3; do
            cpus=$((0xf000f << 4 * numa))
            ((numa % 2)) || echo "<object type=\"Package\" os_index=\"$((numa / 2))\"" \
                "$(sets $((cpus | cpus << 4)) $((3 << numa)))>"
            echo "<object type=\"Group\" $(sets $cpus $((1 << numa)))>"
            echo "<object type=\"NUMANode\" os_index=\"$numa\" $(sets $cpus $((1 << numa)))/>"
            for ((core = 4 * numa; core < 4 * numa + 4; core++)); do
                echo "<object type=\"Core\" os_index=\"$core\" $(sets $((0x10001 << core)) $((1 << numa)))>"
                echo "<object type=\"PU\" os_index=\"$core\" $(sets $((1 << core)) $((1 << numa)))/>"
                echo "<object type=\"PU\" os_index=\"$((core + 16))\" $(sets $((0x10000 << core)) $((1 << numa)))/>"
                echo '</object>'
            done
            echo "<object type=\"PCIDev\" pci_busid=\"0000:${buses[numa]}:00.0\"" \
                'pci_type="0302 [10de:20b2] [0000:0000] a1"/></object>'
            ((numa % 2 == 0)) || echo '</object>'
        done
        echo '</object></topology>'
    } >root/hwloc.xml
}

# fake_wiring COUNT A-B:LINKS...: prints a fake_gpus.conf.
fake_wiring() {
    local -A links
    local pair a b row
    for pair in "${@:2}"; do
        IFS=-: read -r a b row <<<"$pair"
        links[$a,$b]=$row links[$b,$a]=$row
    done
    for ((a = 0; a < $1; a++)); do
        links[$a,$a]=-1 row=
        for ((b = 0; b < $1; b++)); do
            row+=,${links[$a,$b]:-0}
        done
        echo "(null)|16|(null)|${row#,}|${CLUSTER:-}/dev/gpu$a"
    done
}

# slurmd_lists NODE
slurmd_lists() {
    cluster_start_munge
    mkdir -p "$CLUSTER/spool/$1"
    cluster_daemon slurmd -N "$1" -G
}

# detected FILTER: each GPU of root/ through a jq filter, on one line.
detected() {
    gpu-chunk detect --root root --json | jq -rc ".gpus[] | $1" | paste -sd' '
}

# suggested OPTION...: the chunk keys of each suggested line.
suggested() {
    gpu-chunk suggest "$@" | grep -oP '^Name=.* \KChunkSizes=.*'
}
