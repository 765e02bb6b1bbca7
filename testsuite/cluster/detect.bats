#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# gpu-chunk detect and suggest on made-up machines. They need no cluster.

load helpers
load machines

setup() {
    cd "$BATS_TEST_TMPDIR" && mkdir root
}

# Nodes 8 to 11: packages {0,2} and {1,3} of 4 links, 2 links from 0 to 1, and the rest indirect.
four_dies() {
    kfd_gpu 8 130 0xc100 unique_id 18446744073709551615 hive_id 12609507387757274807
    kfd_gpu 9 128 0x0900
    kfd_gpu 10 200 0xc600 domain 1
    kfd_gpu 11 131 0x0e00
    kfd_xgmi 8 10 15 200000
    kfd_xgmi 9 11 15 200000
    kfd_xgmi 8 9 15 100000
    kfd_xgmi 8 11 30 0
    kfd_xgmi 9 10 30 0
    kfd_xgmi 10 11 45 0
}

@test "AMD GPUs come in KFD's numeric order, with their addresses and link widths" {
    four_dies
    same "$(detected '.file | ltrimstr("/dev/dri/renderD")')" '130 128 200 131'
    same "$(detected .pci)" '0000:c1:00.0 0000:09:00.0 0001:c6:00.0 0000:0e:00.0'
    same "$(detected .uuid)" 'GPU-ffffffffffffffff null null null'
    same "$(detected .links)" '[-1,2,4,0] [2,-1,0,4] [4,0,-1,0] [0,4,0,-1]'
    same "$(detected 'select(.index == 0) | [.type, .gfx, .cus, .cus_per_wgp, .hive, .partition]')" \
        '["amd_instinct_mi250x","gfx90a",110,1,"12609507387757274807",null]'
    has "$(gpu-chunk detect --root root | tr -s ' ')" \
        '2 /dev/dri/renderD200 0001:c6:00.0 amd_instinct_mi250x 0 - gfx90a, 110 CUs'
    has "$(gpu-chunk detect --root root | tr -s ' ')" $'LINKS 0 1 2 3\n0 X 2 4 .\n'
    has "$(gpu-chunk suggest --root root -N 'n[1-4]')" 'NodeName=n[1-4] Name=gpu'\
' Type=amd_instinct_mi250x File=/dev/dri/renderD[130,128,200,131] ChunkSizes=1,2,4 ChunkOrder=0,2,1,3'
}

@test "a card has the name that sysfs gives, or else its device id" {
    kfd_gpu 1 128 0x100
    kfd_gpu 2 129 0x200 device_id $((0x744c)) gfx_target_version 120001 simd_per_cu 2
    product_name 0000:01:00.0 'AMD Instinct MI300X OAM'
    product_name 0000:02:00.0 ''
    same "$(detected '[.type, .cus_per_wgp]')" '["amd_instinct_mi300x_oam",1] ["0x744c",2]'
}

@test "partitions are grouped by package, and no chunk cuts one" {
    local node
    for node in {0..11}; do
        kfd_gpu $((node + 1)) $((128 + node)) $((0x200 + node % 3)) domain $((node / 3))
    done
    same "$(detected 'select(.index < 5) | "\(.pci)/\(.partition)"')" \
        '0000:02:00.0/0 0000:02:00.0/1 0000:02:00.0/2 0001:02:00.0/0 0001:02:00.0/1'
    same "$(suggested --root root)" 'ChunkSizes=1,3,6,12 ChunkRound=up'
    has "$(gpu-chunk suggest --root root)" 'Jobs for 1 to 12 GPUs run'
    rm -r "$KFD/12"
    same "$(suggested --root root)" \
        'ChunkSizes=1,2,4,8,16 ChunkOrder=0,1,2,-,3,4,5,-,6,7,8,-,9,10,-,- ChunkRound=up'
}

@test "a KFD node that cannot be read, or has no render node, is skipped with no error" {
    four_dies
    run -0 --separate-stderr env LD_PRELOAD="$GC_BUILD/shims/deny_read.so" DENY_READ=/nodes/9/ \
        gpu-chunk detect --root root --json
    same "$(jq -c '[.gpus[].links]' <<<"$output")" '[[-1,4,0],[4,-1,0],[0,0,-1]]'
    # shellcheck disable=SC2154 # set by run
    same "$stderr" ''
    cluster_devices root/dev/dri/renderD{128,130,131}
    same "$(detected .pci)" '0000:c1:00.0 0000:09:00.0 0000:0e:00.0'
}

@test "a KFD node that cannot be opened is skipped with no error" {
    local user=()
    ((EUID)) || user=(setpriv '--bounding-set=-dac_override,-dac_read_search')
    four_dies
    chmod 0 "$KFD/8/properties"
    run -0 "${user[@]}" gpu-chunk detect --root root --json
    same "$(jq -c '[.gpus[].links]' <<<"$output")" '[[-1,0,4],[0,-1,0],[4,0,-1]]'
}

@test "NVIDIA GPUs come in PCI order, uninitialised ones too, and excluded ones do not" {
    nvidia_gpu 00010000:00:00.0 0 'GPU UUID: GPU-????????-????-????-????-????????????'
    nvidia_gpu 0000:a0:00.0 1 'Model: Unknown'
    nvidia_gpu 0000:0b:00.0 4 'GPU UUID: GPU-1f'
    nvidia_gpu 0000:0c:00.0 2 'GPU Excluded: Yes'
    nvidia_gpu 0000:0d:00.0 3 $'Blacklisted:\t Yes'
    same "$(detected '[.file, .pci, .uuid]')" '["/dev/nvidia4","0000:0b:00.0","GPU-1f"]'\
' ["/dev/nvidia1","0000:a0:00.0",null] ["/dev/nvidia0","10000:00:00.0",null]'
    has "$(gpu-chunk detect --root root 2>&1)" '0000:0c:00.0 is left out: the driver excludes it'
}

@test "NVML adds bridges, switches, PCIe distances and what procfs lacks" {
    nvidia_four
    echo 'Model: Unknown' >root/proc/driver/nvidia/gpus/0000:20:00.0/information
    fake_nvml bridged
    same "$(detected .links)" '[-1,0,4,0] [0,-1,0,4] [4,0,-1,0] [0,4,0,-1]'
    same "$(detected 'select(.index == 1) | [.file, .type, .uuid]')" \
        '["/dev/nvidia3","nvidia_a100-sxm4-80gb","GPU-20"]'
    has "$(gpu-chunk suggest --root root)" 'File=/dev/nvidia[2-3,0-1] ChunkSizes=1,2,4 ChunkOrder=0,2,1,3'
    fake_nvml switch
    same "$(detected .links)" '[-1,6,6,6] [6,-1,6,6] [6,6,-1,6] [6,6,6,-1]'
    same "$(suggested --root root)" 'ChunkSizes=1,2,4 ChunkOrder=0,3,1,2'
}

@test "an NVML that refuses a GPU, or does not start, loses no device" {
    nvidia_four
    fake_nvml denied
    same "$(detected .links)" '[-1,0,4,0] [0,-1,0,4] [4,0,-1,0] [0,4,0,-1]'
    fake_nvml broken
    same "$(detected '.links | add')" '-1 -1 -1 -1'
    has "$(gpu-chunk detect --root root 2>&1)" 'does not start (NVML error 18)'
}

@test "a GPU that does not answer NVML is left out with a warning" {
    nvidia_four
    fake_nvml lost
    same "$(detected .uuid)" 'GPU-10 GPU-30 GPU-40'
    has "$(gpu-chunk detect --root root 2>&1)" '/dev/nvidia3 is left out: it does not answer NVML'
}

@test "MIG instances replace their GPU, named and placed as by this release's gpu/nvml" {
    local profile=3g.40gb order='GPU-30 GPU-40 MIG-10-1 MIG-10-5'
    slurm_from 23.02 || profile=3g.39gb order='MIG-10-1 MIG-10-5 GPU-30 GPU-40'
    slurm_from 24.11 && order="GPU-20 $order"
    nvidia_four
    fake_nvml mig
    run -1 gpu-chunk detect --root root
    has "$output" 'MIG is on: cannot read root/proc/driver/nvidia-caps/mig-minors'
    mig_minors
    same "$(detected .uuid)" "$order"
    run -0 gpu-chunk suggest --root root
    slurm_from 24.11 || has "$output" '0000:20:00.0 is left out: MIG is on, and it has no instances'
    has "$output" "Type=nvidia_a100_$profile MultipleFiles=/dev/nvidia2,"\
'/dev/nvidia-caps/nvidia-cap318,/dev/nvidia-caps/nvidia-cap319 ChunkSizes=1,2'
}

@test "hwloc gives CPUs, cores and NUMA nodes, and sysfs those of a device that it lacks" {
    nvidia_four
    hwloc_machine 30 10 20 77
    mkdir -p root/sys/bus/pci/devices/0000:40:00.0
    echo 4-7,20-23 >root/sys/bus/pci/devices/0000:40:00.0/local_cpulist
    echo 1 >root/sys/bus/pci/devices/0000:40:00.0/numa_node
    same "$(detected '"\(.numa)/\(.cpus)/\(.cores)"')" \
        '1/4-7,20-23/4-7 2/8-11,24-27/8-11 0/0-3,16-19/0-3 1/4-7,20-23/null'
    same "$(suggested --root root)" 'ChunkSizes=1,2,4 ChunkOrder=0,3,1,2'
    echo '<topology' >root/hwloc.xml
    run -0 gpu-chunk detect --root root
    has "$output" 'hwloc cannot read root/hwloc.xml'
}

@test "a name stays text in JSON, and cannot add keys to a suggested line" {
    printf '%s\n' 'é "x" \ big_one Count=9 #|4|0-1|(null)|/dev/a0' >fake
    same "$(gpu-chunk detect --fake-gpus fake --json | jq -r '.gpus[0].type')" 'é "x" \ big_one Count=9 #'
    same "$(gpu-chunk suggest --fake-gpus fake | grep '^[^#]')" \
        'Name=gpu Type=big_one File=/dev/a0 ChunkSizes=1'
    echo 'a|4|0-1|(null)|/dev/a0 Count=9' >fake
    run -1 gpu-chunk suggest --fake-gpus fake
    has "$output" 'a file that gres.conf cannot name'
}

@test "faults exit 1 and name their place, and misuse exits 2" {
    same "$(gpu-chunk detect --root root --json | jq -c .)" '{"gpus":[]}'
    run -1 gpu-chunk suggest --root root
    has "$output" 'no GPUs found'
    run -1 gpu-chunk detect --root nowhere
    has "$output" 'the root nowhere is not a directory'
    run -1 gpu-chunk detect --fake-gpus /dev/zero
    has "$output" 'larger than the limit of 8 MiB'
    kfd_write 1 cpu_cores_count 0 simd_count many
    run -1 gpu-chunk detect --root root
    has "$output" 'nodes/1/properties: line 2: simd_count needs a number'
    run -2 gpu-chunk detect --root root --topo file
    run -2 gpu-chunk suggest --nodes 'n1 Count=2'
    run -2 gpu-chunk suggest stray
}
