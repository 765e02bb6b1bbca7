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

@test "local cores outrank a better fit, and only a bound job waits for them" {
    two_sockets
    holds n1:0,2 --gres=gpu:2 -c8 --gres-flags=enforce-binding
    same "$(cpus_of "$JOB")" 0-7
    gets n1:4,6 --gres=gpu:2 -c2
    holds n1:4,6 --gres=gpu:2 -n1 -c2 --gres-flags=enforce-binding
    [[ $(cpus_of "$JOB") == 8-* ]]
    waits --gres=gpu:2 -c7 --gres-flags=enforce-binding
    finish "$JOB"
    holds n1:5,7 --gres=gpu:2 -c2
    holds n1:1,3 --gres=gpu:2 -c2
}

@test "an idle node of 16 GPUs is opened for local cores only by a bound job" {
    local keys='ChunkSizes=1,2,4,8 ChunkOrder=0,1,2,3,4,5,6,7,15,14,13,12,11,10,9,8'
    cluster_nodes 'n[1-2]' Gres=gpu:16
    cluster_gres "Name=gpu File=@[0-7] Cores=0-7 $keys" "Name=gpu File=@[8-15] Cores=8-15 $keys"
    cluster_start
    holds n1:0,1,2,3,4,5,6,7 -w n1 --gres=gpu:8 -c1
    holds n1:15 -w n1 --gres=gpu:1 -c8
    gets n1:14 --gres=gpu:1 -c2
    gets n2:0 --gres=gpu:1 -c2 --gres-flags=enforce-binding
}

@test "a job takes the GPUs beside its cores" {
    cluster_nodes n1 Gres=gpu:4
    cluster_gres 'Name=gpu File=@[0-1] Cores=0-7 ChunkSizes=1,2,4 ChunkOrder=1,0,3,2' \
        'Name=gpu File=@[2-3] Cores=8-15 ChunkSizes=1,2,4 ChunkOrder=1,0,3,2'
    cluster_start
    holds n1:1 --gres=gpu:1 -c8
    holds n1:3 --gres=gpu:1 -c4
    same "$(cpus_of "$JOB")" 8-11
}

@test "--gpus-per-socket gets a chunk with that many on each socket" {
    two_sockets
    gets n1:0,2 -N1 --sockets-per-node=1 --gpus-per-socket=2
    gets n1:0,1,2,3,4,5,6,7 -N1 -n2 --sockets-per-node=2 --gpus-per-socket=4
    refused -N1 -n2 --sockets-per-node=2 --gpus-per-socket=2
    holds n1:0,1,2,3 --gres=gpu:4
    holds n1:4,6 -N1 --sockets-per-node=1 --gpus-per-socket=2
    same "$(cpus_of "$JOB")" 8
}

@test "enforced binding finds the right socket on each node" {
    two_sockets 'n[1-2]'
    holds n1:0,2 -w n1 --gres=gpu:2 -c7 --gres-flags=enforce-binding
    holds 'n1:4,6 n2:0,2' -N2 --gpus=4 -c4 --gres-flags=enforce-binding
}

@test "a bound job gets the whole of a chunk that spans the sockets" {
    two_sockets n1 "$PERMUTED"
    gets n1:0,4 --gres=gpu:2 -c4 --gres-flags=enforce-binding
    gets n1:0,4 -N1 --gpus=2 --gres-flags=enforce-binding
    same "$(srun -N1 --gpus=2 --gres-flags=enforce-binding printenv SLURM_STEP_GPUS)" 0,4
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
