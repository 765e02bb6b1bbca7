#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Two sockets of 8 cores, with GPUs 0-3 on the first and 4-7 on the second.

load helpers

# two_sockets [NODES [KEYS]]
two_sockets() {
    local keys=${2:-ChunkSizes=1,2,4 ChunkOrder=0,2,1,3,4,6,5,7}
    cluster_nodes "${1:-n1}" Gres=gpu:8
    cluster_gres "Name=gpu File=@[0-3] Cores=0-7 $keys" "Name=gpu File=@[4-7] Cores=8-15 $keys"
    cluster_start
}

cpus_of() {
    scontrol -d show job "$1" | grep -oP 'CPU_IDs=\K\S+' | xargs
}

@test "a chunk gets the cores of its own socket" {
    two_sockets
    holds n1:0,1,2,3 --gres=gpu:4 -c2
    same "$(cpus_of "$JOB")" 0-1
    holds n1:4,6 --gres=gpu:2 -c2
    same "$(cpus_of "$JOB")" 8-9
}

@test "among equal chunks the one with idle cores wins" {
    two_sockets
    start -n8 -m block:block
    same "$(cpus_of "$JOB")" 0-7
    holds n1:4,6 --gres=gpu:2 -c2
}

@test "a better fit outranks idle cores, unless binding is enforced" {
    two_sockets
    holds n1:0,2 --gres=gpu:2 -c8 --gres-flags=enforce-binding
    same "$(cpus_of "$JOB")" 0-7
    gets n1:1,3 --gres=gpu:2 -c2
    holds n1:4,6 --gres=gpu:2 -c2 --gres-flags=enforce-binding
    [[ $(cpus_of "$JOB") == 8-* ]]
    waits --gres=gpu:2 -c7 --gres-flags=enforce-binding
}

@test "enforced binding finds the right socket on each node" {
    two_sockets 'n[1-2]'
    holds n1:0,2 -w n1 --gres=gpu:2 -c7 --gres-flags=enforce-binding
    holds 'n1:4,6 n2:0,2' -N2 --gpus=4 -c4 --gres-flags=enforce-binding
}

@test "a bound job gets the whole of a chunk that spans the sockets" {
    two_sockets n1 "$PERMUTED"
    gets n1:0,4 --gres=gpu:2 -c4 --gres-flags=enforce-binding
    gets n1:0,2,4,6 --gpus=4 -n2 -c2 --gres-flags=enforce-binding
    holds n1:0,1,2,3,4,5,6,7 --gres=gpu:8 --mem-per-gpu=100M --gres-flags=enforce-binding
    has "$(scontrol -d show job "$JOB")" ' Mem=800 '
    same "$(job_field "$JOB" GresEnforceBind)" Yes
}

@test "a bound job is promised the chunk whose cores free first" {
    two_sockets
    holds n1:0,2 --gres=gpu:2 -c8 -t 100 --gres-flags=enforce-binding
    holds n1:4,6 --gres=gpu:2 -c8 -t 30 --gres-flags=enforce-binding
    same "$(promised --gres=gpu:2 -c4 --gres-flags=enforce-binding)" "$(job_field "$JOB" EndTime)"
}
