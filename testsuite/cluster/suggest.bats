#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What gpu-chunk suggest says of links that it cannot see, and its lines in a real gres.conf.

load helpers
load machines

@test "links that could not be read are called unknown, not absent" {
    mkdir root
    nvidia_four
    fake_nvml broken
    run -0 gpu-chunk suggest --root root
    has "$output" 'The links are not known: NVML'
    has "$output" 'Size 2: {0,1} {2,3}, links unknown'
    lacks "$output" 'No order is better'

    fake_nvml switch
    lacks "$(gpu-chunk suggest --root root)" known

    printf 'a|4|0-1|(null)|/dev/a%s\n' 0 1 2 3 >fake
    has "$(gpu-chunk suggest --fake-gpus fake)" 'links unknown'
    fake_wiring 4 >fake
    has "$(gpu-chunk suggest --fake-gpus fake)" 'not joined by links'
}

@test "the suggested lines, in place of the node's own, give its chunks" {
    cluster_nodes n1 Gres=gpu:a100:4
    cluster_gres
    printf "a100|16|0-15|%s|$CLUSTER/dev/gpu%s\n" -1,0,4,0 0 0,-1,0,4 1 4,0,-1,0 2 0,4,0,-1 3 >fake
    gpu-chunk suggest --fake-gpus fake -N 'n[1-64]' >gres.conf
    cluster_start
    gets n1:0,2 --gres=gpu:2
}
