#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# gpu-chunk detect and suggest on data from real machines.

load helpers
load machines

setup() {
    needs_captures
    cd "$BATS_TEST_TMPDIR" && mkdir root
}

# hwloc_capture NAME ADDRESS...: the machine, with a GPU at each address or bus.
hwloc_capture() {
    local address minor=0
    rm -rf root/*
    cp "$FIXTURES/hwloc/$1.xml" root/hwloc.xml
    for address in "${@:2}"; do
        [[ $address == *:* ]] || address=0000:$address
        nvidia_gpu "$address:00.0" $((minor++))
    done
}

# rccl_model NAME: prints the XGMI links of one of RCCL's models as a fake_gpus.conf.
rccl_model() {
    local pairs
    mapfile -t pairs < <(awk -F'"' '
        /<pci /  { bus = $2 }
        /<gpu /  { device[bus] = gpu = $2 }
        /<xgmi / { count[gpu " " $2] = $4 }
        END { for (key in count) { split(key, end, " "); print end[1] "-" device[end[2]] ":" count[key] } }
    ' "$FIXTURES/links/rccl-$1.xml")
    fake_wiring 8 "${pairs[@]}"
}

@test "8 MI210 in two hives" {
    kfd_capture mi210-8gpu-2hives
    same "$(detected '.pci[5:7]')" '63 43 03 26 e3 c3 83 a3'
    same "$(detected .numa)" '0 0 0 0 1 1 1 1'
    same "$(detected 'select(.index == 5) | [.file, .type, .gfx, .cus, .hive, .links]')" \
        '["/dev/dri/renderD133","0x740f","gfx90a",104,"18091350218769748594",[0,0,0,0,1,-1,1,1]]'
    same "$(suggested --root root)" ChunkSizes=1,2,4,8
}

@test "63 partitions of 8 MI300X" {
    kfd_capture mi300x-cpx
    same "$(detected 'select(.partition == 7) | "\(.index)/\(.pci[5:7])/\(.numa)"')" \
        '7/05/0 15/27/0 23/47/0 31/65/0 39/85/1 47/a7/1 55/c7/1'
    same "$(detected 'select(.index == 62) | [.file, .type, .gfx, .cus, .links[54:]]')" \
        '["/dev/dri/renderD190","0x74a1","gfx942",38,[1,1,16,16,16,16,16,16,-1]]'
    same "$(suggested --root root)" "ChunkSizes=1,2,4,8,16,32,64 ChunkOrder=$(seq -s, 0 62),-"
    has "$(gpu-chunk suggest --root root)" 'Jobs for 1,2,4,8,16,32 or 63 GPUs run'
}

@test "an old kernel, and single cards" {
    local name node=2
    kfd_capture vega10-old-kernel
    for name in gfx906-radeon-vii gfx1102-w7500 gfx1032-navi23 gfx942-mi300x-spx; do
        mkdir "$KFD/$((++node))"
        sed "s/^drm_render_minor 0/drm_render_minor $((130 + node))/" \
            "$FIXTURES/kfd/single-nodes/$name.properties" >"$KFD/$node/properties"
    done
    same "$(detected '"\(.pci[5:7])/\(.gfx)/\(.cus)/\(.cus_per_wgp)"')" \
        '19/null/64/1 19/null/64/1 63/gfx906/60/1 66/gfx1102/28/2 43/gfx1032/32/2 26/gfx942/304/1'
}

@test "NVIDIA's procfs, old and new" {
    mkdir -p root/proc/driver/nvidia
    cp -r --no-preserve=mode "$FIXTURES"/nvidia/{h100-one-gpu,gtx1070-2gpu}/gpus root/proc/driver/nvidia
    same "$(detected '"\(.file)/\(.type)/\(.uuid)"')" '/dev/nvidia0/geforce_gtx_1070/null'\
' /dev/nvidia1/geforce_gtx_1070/null'\
' /dev/nvidia5/nvidia_h100_80gb_hbm3/GPU-9221d5d1-b60b-a624-bf14-0a1819cfda3b'
}

@test "affinity from hwloc" {
    local place='"\(.numa):\(.cpus)"'
    hwloc_capture tioga-mi250x c1 c6 c9 ce d1 d6 d9 de
    same "$(detected '"\(.numa):\(.cores)"')" '3:48-55 3:56-63 1:16-23 1:24-31 0:0-7 0:8-15 2:32-39 2:40-47'
    same "$(suggested --root root)" ChunkSizes=1,2,4,8
    hwloc_capture mi300a-cpx 0000:02 0003:02
    same "$(detected "$place")" '0:0-23,96-119 3:72-95,168-191'
    hwloc_capture xe8640-4xh100 4e 5f cb db
    same "$(detected "$place")" '3:42-55,154-167 1:14-27,126-139 7:98-111,210-223 5:70-83,182-195'
    hwloc_capture sierra-4xv100 0004:04 0035:03
    same "$(detected "$place")" '0:0-87 8:88-175'
    hwloc_capture corona-8xmi50 63 83
    same "$(detected "$place")" '0:0-23,48-71 1:24-47,72-95'
    hwloc_capture mixed-gtx1070-vega 08
    kfd_gpu 1 129 0x4400
    same "$(detected "$place")" '0:0-7,32-39 2:8-15,40-47'
    has "$(gpu-chunk suggest --root root)" 'this node has two, so it stays off'
}

@test "the PCIe switches of a DGX-2 give its pairs and fours, in any device order" {
    local bus node=0
    hwloc_capture dgx2-16xv100
    for bus in 34 57 39 5c 36 59 3b 5e; do
        kfd_gpu $((++node)) $((128 + node)) "0x${bus}00"
    done
    same "$(suggested --root root)" 'ChunkSizes=1,2,4,8 ChunkOrder=0,4,2,6,1,5,3,7'
}

@test "saved nvidia-smi matrices" {
    same "$(suggested --topo "$FIXTURES/links/v100-cube-mesh.txt")" \
        'ChunkSizes=1,2,4,8 ChunkOrder=0,3,1,2,4,7,5,6'
    same "$(suggested --topo "$FIXTURES/links/a100-8gpu-nvswitch.txt")" ChunkSizes=1,2,4,8
    same "$(suggested --topo "$FIXTURES/links/a100-pcie-bridged-pairs.txt")" ChunkSizes=1,2,4
}

@test "the fours of an MI250 node are joined by their widest links" {
    local name
    same "$(suggested --fake-gpus <(rccl_model mi250-8gcd))" \
        'ChunkSizes=1,2,4,8 ChunkOrder=0,1,4,5,2,3,6,7'
    for name in mi250x-8gcd mi300x-8gpu gfx906-2rings; do
        same "$(suggested --fake-gpus <(rccl_model $name))" ChunkSizes=1,2,4,8
    done
}
