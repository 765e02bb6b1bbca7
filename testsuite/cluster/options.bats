#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What the commands have in common: help, --json, host lists, and - for standard input.

load helpers
load machines

@test "help is a command" {
    local command
    same "$(gpu-chunk help)" "$(gpu-chunk --help)"
    for command in detect suggest check status job; do
        same "$(gpu-chunk help $command)" "$(gpu-chunk $command --help)"
    done
    run -2 gpu-chunk help nonsense
    has "$output" "unknown command 'nonsense'"
}

@test "check takes a host list, and its JSON has what its text has" {
    cluster_nodes 'n[1-3]' Gres=gpu:4
    cluster_gres 'NodeName=n[1,3] Name=gpu File=@[0-3] ChunkSizes=2' \
        $'NodeName=n2 Name=gpu File=@[0-3] ChunkSizes="2,\\\\x\xff"'
    cluster_start_munge
    run -1 gpu-chunk check -N 'n[1-2]'
    has "$output" 'ok: n1: GresChunks='
    has "$output" 'fault: n2: '
    lacks "$output" n3
    local text=$output

    run -1 gpu-chunk check --json --nodes n1,n2,n1
    iconv -f UTF-8 -t UTF-8 <<<"$output"
    same "$(jq -r '.findings[] | "\(.verdict): \(.subject): \(.text)"' <<<"$output")" "$(grep -v '^ ' <<<"$text")"
    same "$(jq -r '.gpus[] | "    \(.text)"' <<<"$output")" "$(grep '^ ' <<<"$text")"
    same "$(jq -c '[.faults, (.gpus | length), .gpus[0].node]' <<<"$output")" '[1,4,"n1"]'

    run -0 gpu-chunk check --node n3
    run -1 gpu-chunk check --json -N 'n[3-4]'
    same "$output" "gpu-chunk: slurm.conf has no node 'n4'"
    run -1 gpu-chunk check -N ''
    has "$output" 'is not a list of nodes'
}

@test "- is standard input" {
    cluster_nodes 'n[1-2]' Gres=gpu:4
    cluster_gres 'Name=gpu File=@[0-3] ChunkSizes=2'
    cluster_start_munge
    fake_wiring 4 0-2:4 1-3:4 >wiring
    same "$(fake_wiring 4 0-2:4 1-3:4 | gpu-chunk detect --fake-gpus -)" "$(gpu-chunk detect --fake-gpus wiring)"
    has "$(printf '\tGPU0\tGPU1\nGPU0\tX\tNV4\nGPU1\tNV4\tX\n' | gpu-chunk suggest --topo -)" ChunkSizes=1,2
    run -0 gpu-chunk check -N 'n[1-2]' --fake-gpus - < <(cat wiring)
    same "$(grep -c '^warning: n[12]: .*ChunkOrder=0,2,1,3' <<<"$output")" 2
    run -1 gpu-chunk detect --topo - < <(yes)
    has "$output" 'larger than the limit'
}
