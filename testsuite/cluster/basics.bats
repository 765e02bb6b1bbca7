#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# One node, from gres.conf to placed jobs.

load helpers

# Four GPUs whose links join only 1 and 2.
four_fake_gpus() {
    cluster_nodes n1 Gres=gpu:4
    cluster_gres "NodeName=n1 Name=gpu File=@[0-3] $1"
    cat >fake_gpus.conf <<EOF
(null)|16|(null)|-1,0,0,0|$CLUSTER/dev/gpu0
(null)|16|(null)|0,-1,2,0|$CLUSTER/dev/gpu1
(null)|16|(null)|0,2,-1,0|$CLUSTER/dev/gpu2
(null)|16|(null)|0,0,0,-1|$CLUSTER/dev/gpu3
EOF
    cluster_start
}

@test "a node with fake GPUs registers idle, shows its chunks and gives pairs" {
    four_fake_gpus ChunkSizes=2
    node_shows n1 'State=IDLE '
    logged n1 'Adding fake system GPU data'
    node_shows n1 'GresChunks=gpu:sizes=2;order=0/1/2/3'
    holds n1:0,1 --gres=gpu:2
    holds n1:2,3 --gres=gpu:2
    refused --gres=gpu:3
    refused --gres=gpu:1
}

@test "ChunkOrder decides the pairs, not the links, and renumbers nothing" {
    four_fake_gpus 'ChunkSizes=2 ChunkOrder=0,2,1,3'
    holds n1:0,2 --gres=gpu:2
    same "$(srun --gres=gpu:2 printenv SLURM_STEP_GPUS)" 1,3
    holds n1:1,3 --gres=gpu:2
}

@test "a pair waits while the two free GPUs are linked but no chunk" {
    four_fake_gpus ChunkSizes=1,2
    occupy n1 4
    release 1 2
    waits --gres=gpu:2
    has "$(scontrol show job "$JOB")" 'SystemComment=Waiting for a whole GPU chunk'
    release 3
    wait_until job_is "$JOB" RUNNING
    same "$(job_gpus "$JOB")" n1:2,3
    lacks "$(scontrol show job "$JOB")" SystemComment
}

@test "a job that waits for CPUs or for more GPUs is not said to wait for a chunk" {
    four_fake_gpus ChunkSizes=1,2
    occupy n1 4
    release 1 2
    waits --gres=gpu:4
    lacks "$(scontrol show job "$JOB")" SystemComment
    finish "$JOB"
    waits --gres=gpu:2 -c16
    lacks "$(scontrol show job "$JOB")" SystemComment
}

@test "small jobs come from the smallest free chunk" {
    gpu_cluster n1 ChunkSizes=1,2,4,8
    occupy n1 8
    release 0 1 2 3 6 7
    holds n1:6 --gres=gpu:1
    holds n1:0,1,2,3 --gres=gpu:4
}

@test "the two dies of a package are not split" {
    gpu_cluster n1 ChunkSizes=1,2,4,8
    holds n1:0 --gres=gpu:1
    holds n1:2,3 --gres=gpu:2
    holds n1:1 --gres=gpu:1
}

@test "the whole domain is always a size, and sizes need not be powers of two" {
    cluster_nodes n1 Gres=gpu:12
    cluster_gres 'Name=gpu File=@[0-11] ChunkSizes=1,2,6'
    cluster_start
    gets n1:0,1,2,3,4,5,6,7,8,9,10,11 --gres=gpu:12
    holds n1:0 --gres=gpu:1
    holds n1:6,7,8,9,10,11 --gres=gpu:6
    refused --gres=gpu:4
}

@test "each Type is a domain, and one need not start at index 0" {
    cluster_nodes n1 Gres=gpu:t4:3,gpu:a100:4,gpu:l4:2
    cluster_gres 'Name=gpu Type=t4 File=@[0-2]' \
        'Name=gpu Type=a100 File=@[3-6] ChunkSizes=2,4 ChunkOrder=0,2,1,3' \
        'Name=gpu Type=l4 File=@[7-8] ChunkSizes=1'
    cluster_start
    node_shows n1 'GresChunks=gpu:a100:sizes=2/4;order=0/2/1/3,gpu:l4:sizes=1;order=0/1'
    refused --gres=gpu:a100:3
    gets n1:0,1,2 --gres=gpu:t4:3
    gets n1:3,5,7 --gres=gpu:a100:2,gpu:l4:1
    holds n1:3,5 --gres=gpu:a100:2
    holds n1:4,6 --gres=gpu:a100:2
}

@test "a MultipleFiles line is one device" {
    cluster_nodes n1 Gres=gpu:4
    local keys='ChunkSizes=2 ChunkOrder=0,3,1,2'
    cluster_gres "Name=gpu MultipleFiles=@0,@1 $keys" "Name=gpu MultipleFiles=@2,@3 $keys" \
        "Name=gpu MultipleFiles=@4,@5 $keys" "Name=gpu MultipleFiles=@[6-7] $keys"
    cluster_start
    holds n1:0,3 --gres=gpu:2
}

@test "Links on a chunked line are ignored with a warning" {
    cluster_nodes n1 Gres=gpu:a100:4
    local line='Name=gpu Type=a100 ChunkSizes=2 ChunkOrder=0,3,1,2'
    cluster_gres "$line File=@0 Links=-1,9,0,0" "$line File=@1 Links=9,-1,0,0" \
        "$line File=@2 Links=0,0,-1,9" "$line File=@3 Links=0,0,9,-1"
    cluster_start
    logged n1 'Ignoring Links for Name=gpu Type=a100, ChunkSizes takes precedence'
    holds n1:0,3 --gres=gpu:a100:2
}

@test "the preload reaches no job, prolog or epilog" {
    printf '#!/bin/sh\nenv >>%s/scripts.env\n' "$CLUSTER" >record
    chmod +x record
    cluster_set "Prolog=$CLUSTER/record" "Epilog=$CLUSTER/record" "PrologSlurmctld=$CLUSTER/record"
    gpu_cluster n1
    srun --gres=gpu:2 env >>scripts.env
    sbatch --wait --export=NONE --gres=gpu:2 -o batch.env --wrap env
    has "$(<batch.env)" SLURM_JOB_GPUS=
    has "$(<scripts.env)" SLURM_SCRIPT_CONTEXT=prolog_slurmd
    lacks "$(cat scripts.env batch.env)" LD_PRELOAD
}

@test "the private cluster listens on loopback only" {
    cluster_start_accounting
    gpu_cluster n1
    local pids sockets
    pids=$(cluster_processes | paste -sd'|')
    sockets=$(ss -Hltnp | grep -E "pid=($pids)," | awk '{ sub(/:[0-9]+$/, "", $4); print $4 }')
    same "$(wc -l <<<"$sockets")" 4
    lacks "$(grep -v '^127\.' <<<"$sockets" | sed 's/^/outside /')" outside
}
