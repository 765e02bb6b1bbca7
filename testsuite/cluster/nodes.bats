#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What a site has configured still decides the node. Most clusters here have more nodes than the
# shortlist that cons_tres is shown first.

load helpers

many_nodes() {
    cluster_sleeping_nodes 'c[01-40]' Gres=gpu:8
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
}

@test "Weight, features, --nodelist and --exclude" {
    cluster_nodes 'n[1-5]' Gres=gpu:8 Weight=10
    cluster_nodes 'n[6-7]' Gres=gpu:8 Weight=5
    cluster_nodes n8 Gres=gpu:8 Weight=20 Features=fast
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    cluster_start
    holds n6:0,4 --gres=gpu:2
    holds n7:0,4 --gres=gpu:2 -x n6
    holds n8:0,4 --gres=gpu:2 -C fast
    holds n5:0,4 --gres=gpu:2 -w n5
    holds 'n6:1,3,5,7 n7:1,3,5,7' -N2 --gpus=8
}

@test "LLN takes the least loaded node" {
    many_nodes
    cluster_add 'PartitionName=lln Nodes=ALL LLN=YES'
    cluster_start
    start -N39 -w 'c[01-28,30-40]' -c4
    start -w c29 -c2
    wait_until node_shows c29 POWERING_UP
    holds c29:0,4 -p lln --gres=gpu:2
    holds c29:2,6 -p lln --gres=gpu:2 -c2
    # Now it has more CPUs in use than the others, and only LLN keeps a job from the free four.
    start -p lln --gres=gpu:2
    lacks "$(job_gpus "$JOB")" c29
    holds c29:1,3,5,7 -x c01 --gres=gpu:4
}

@test "a tree topology keeps a job under one switch" {
    many_nodes
    cluster_set TopologyPlugin=topology/tree
    {
        for i in {1..20}; do
            printf 'SwitchName=s%d Nodes=c%02d,c%02d\n' "$i" "$i" $((i + 20))
        done
        echo 'SwitchName=top Switches=s[1-20]'
    } >topology.conf
    cluster_start
    holds 'c01:0,2,4,6 c21:0,2,4,6' -N2 --gpus=8
}

# spread_of NODES: how many are heavy, whether they need the top switch, and under how many leaves they lie.
spread_of() {
    scontrol show hostnames "$1" | awk '
        NR == FNR { leaf[$1] = $2; middle[$1] = $3; next }
        { middles += !seen[middle[$1]]++; leaves += !seen[leaf[$1]]++; weight += $1 > "c36" }
        END { print weight, (middles > 1), leaves }' switches -
}

# Prints the spread of jobs on a tree of uneven leaves whose nodes are no neighbours, as it fills.
tree_spreads() {
    local leaf middle nodes request busy
    cluster_set TopologyPlugin=topology/tree
    cluster_sleeping_nodes 'c[01-36]' Gres=gpu:8
    cluster_sleeping_nodes 'c[37-40]' Gres=gpu:8 Weight=9
    cluster_gres "Name=gpu File=@[0-7] $1"
    while read -r leaf middle nodes; do
        echo "SwitchName=$leaf Nodes=$nodes" >>topology.conf
        scontrol show hostnames "$nodes" | sed "s/$/ $leaf $middle/" >>switches
    done <<'END'
s1 m1 c[01-06,21-26]
s2 m1 c[07-10,27-29]
s3 m2 c[11-12,30-31,37-38]
s4 m2 c[13-20,32-36]
s5 m2 c[39-40]
END
    printf 'SwitchName=%s\n' 'm1 Switches=s[1-2]' 'm2 Switches=s[3-5]' 'top Switches=m[1-2]' >>topology.conf
    cluster_start
    for busy in c40 'c[01,07-09,13-15]' 'c[11,21-24,32-33]' 'c[02,16-17,27]'; do
        start -w "$busy" --gres=gpu:8
        for request in -N1 -N3 -N5 '-N2 --switches=1' -N8 -N12 -N14 -N19 '-N2 -w c20,c28'; do
            # shellcheck disable=SC2086
            spread_of "$(sbatch --test-only $request --gres=gpu:8 --wrap true 2>&1 | grep -oP 'on nodes \K\S+')"
        done
    done
}

switch_to_plain() {
    cluster_destroy
    export CLUSTER_PLAIN=1
    setup
}

@test "in a tree a job is spread no wider than in plain Slurm" {
    tree_spreads "$PERMUTED" >"$BATS_TEST_TMPDIR/ours"
    switch_to_plain
    tree_spreads '' >"$BATS_TEST_TMPDIR/plain"
    paste "$BATS_TEST_TMPDIR"/{ours,plain} |
        awk '{ print } !$3 || $1 > $4 || $2 > $5 || ($2 == $5 && $3 > $6) { bad = 1 } END { exit bad || NR != 36 }'
}

# Prints how many pairs of blocks, and how many blocks, jobs would span as eight blocks of four fill.
block_spreads() {
    local block busy request
    cluster_set TopologyPlugin=topology/block
    cluster_sleeping_nodes 'c[01-32]' Gres=gpu:8
    cluster_gres "Name=gpu File=@[0-7] $1"
    for block in {0..7}; do
        printf 'BlockName=b%d Nodes=c[%02d-%02d]\n' "$block" $((4 * block + 1)) $((4 * block + 4))
    done >topology.conf
    if slurm_from 24.05; then echo BlockSizes=4,8,16,32; else echo BlockLevels=0-3; fi >>topology.conf
    cluster_start
    for busy in c01 'c[05-06]' 'c[13-15]' 'c[17,18]'; do
        start -w "$busy" --gres=gpu:8
        for request in -N1 -N2 -N3 -N4 -N5 -N6 -N8; do
            # shellcheck disable=SC2086
            scontrol show hostnames "$(sbatch --test-only $request --gres=gpu:8 --wrap true 2>&1 |
                grep -oP 'on nodes \K\S+')" | awk '
                { node = substr($1, 2) - 1; pairs += !in_pair[int(node / 8)]++; blocks += !in_block[int(node / 4)]++ }
                END { print pairs + 0, blocks + 0 }'
        done
    done
}

@test "a job spans no more blocks than in plain Slurm" {
    needs_slurm 23.11
    block_spreads "$PERMUTED" >"$BATS_TEST_TMPDIR/ours"
    holds 'c16:0,4' --gres=gpu:2 -w c16
    switch_to_plain
    block_spreads '' >"$BATS_TEST_TMPDIR/plain"
    paste "$BATS_TEST_TMPDIR"/{ours,plain} |
        awk '{ print } !$2 || $1 > $3 || $2 > $4 { bad = 1 } END { exit bad || NR != 28 }'
}

@test "in a tree, the search follows an edit, and leaves a leaf that lacks memory" {
    many_nodes
    cluster_set TopologyPlugin=topology/tree
    printf 'SwitchName=%s\n' 's1 Nodes=c[01-18,21-40]' 's2 Nodes=c[19-20]' 'top Switches=s[1-2]' >topology.conf
    cluster_start
    has "$(sbatch --test-only -N2 --gres=gpu:2 --wrap true 2>&1)" 'c[19-20]'
    printf 'SwitchName=%s\n' 's1 Nodes=c[01-38]' 's2 Nodes=c[39-40]' 'top Switches=s[1-2]' >topology.conf
    scontrol reconfigure
    holds 'c39:0,4 c40:0,4' -N2 --gres=gpu:2 --mem=15000
    holds 'c01:0,4 c02:0,4' -N2 --gres=gpu:2 --mem=2000
}

@test "a job takes neighbouring nodes, and --contiguous holds" {
    many_nodes
    cluster_start
    start -N10 -w 'c[02,04,06,08,10,12,14,16,18,20]' --gres=gpu:8
    holds 'c21:0,4 c22:0,4 c23:0,4' -N3 --gres=gpu:2
    start -N3 --contiguous --gres=gpu:8
    [[ $(job_field "$JOB" NodeList) =~ ^c\[..-..\]$ ]]
}

@test "the search widens when the first nodes lack memory or CPUs" {
    many_nodes
    cluster_start
    start -N39 -w 'c[01-32,34-40]' --mem=15000
    holds c33:0,4 --gres=gpu:2 --mem=8000
    start -n600 --gres=gpu:4 --mem=100 -N1-40 -O
    same "$(job_gpus "$JOB" | wc -w)" 40
}

@test "only a job for all memory passes over a node that has some in use" {
    cluster_set DefMemPerCPU=0
    cluster_add 'PartitionName=pergpu Nodes=ALL DefMemPerGPU=1000'
    gpu_cluster 'n[1-2]'
    holds n2:0 -w n2 --gres=gpu:1 --mem=100
    gets n1:0,4 --gres=gpu:2 --mem=0
    gets n1:0,4 --gres=gpu:2
    gets n2:2,6 --gres=gpu:2 --mem-per-gpu=100
    gets n2:2,6 --gres=gpu:2 -p pergpu
}

@test "a reservation of nodes is respected" {
    many_nodes
    cluster_start
    scontrol create reservation ReservationName=kept StartTime=now Duration=60 Users=root 'Nodes=c[01-38]'
    holds c39:0,4 --gres=gpu:2 -t 5
    holds c01:0,4 --gres=gpu:2 -t 5 --reservation=kept
}

reserve() {
    scontrol create reservation ReservationName="$1" StartTime=now Duration=60 Users=root \
        Nodes=n1 "TRESPerNode=cpu=4,gres/gpu=$2"
}

@test "a reservation of a chunk size gets a chunk, and jobs keep in or out of it" {
    needs_slurm 23.11
    cluster_start_accounting
    gpu_cluster n1
    reserve four 4
    holds n1:1,5 --gres=gpu:2 -t 5
    holds n1:0,2,4,6 --gres=gpu:4 -t 5 --reservation=four
    finish "$JOB"
    holds n1:3,7 --gres=gpu:2 -t 5
    submit --gres=gpu:2 -t 5
    wait_until job_waits_for "$JOB" 'Resources'
}

@test "a reservation may hold any number of GPUs" {
    needs_slurm 23.11
    cluster_start_accounting
    gpu_cluster n1
    reserve three 3
    holds n1:3,7 --gres=gpu:2 -t 5
    holds n1:0 --gres=gpu:1 -t 5 --reservation=three
}

@test "GPUs reserved before the node had chunks stay reserved" {
    needs_slurm 23.11
    cluster_start_accounting
    gpu_cluster n1 ''
    reserve four 4
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    restart_node n1
    wait_until node_shows n1 GresChunks
    holds n1:0,2,4,6 --gres=gpu:4 -t 5
    waits --gres=gpu:1 -t 5
    holds n1:1,5 --gres=gpu:2 -t 5 --reservation=four
}

@test "reserved GPUs make a total wait for one node, not spread over two" {
    needs_slurm 23.11
    cluster_start_accounting
    gpu_cluster 'n[1-2]'
    scontrol create reservation ReservationName=pairs StartTime=now Duration=60 Users=root \
        'Nodes=n[1-2]' TRESPerNode=cpu=2,gres/gpu=2
    waits --gpus=8 -t 5
    holds 'n1:1,3,5,7 n2:1,3,5,7' -N2 --gpus=8 -t 5
}

@test "a job breaks the smallest free chunk of any node" {
    gpu_cluster 'n[1-2]' ChunkSizes=1,2,4,8
    holds n1:0,1,2,3 -w n1 --gres=gpu:4
    occupy n2 5
    release 1 3
    holds n2:1 --gres=gpu:1
    holds n2:6,7 --gpus=2
    holds n1:4,5,6,7 --gres=gpu:4
}

@test "single GPUs fill one node, so that a four can start" {
    cluster_nodes 'n[1-2]' Gres=gpu:4
    cluster_gres 'Name=gpu File=@[0-1] Cores=0-7 ChunkSizes=1,2' 'Name=gpu File=@[2-3] Cores=8-15 ChunkSizes=1,2'
    cluster_start
    holds n1:0 --gres=gpu:1 -c8
    holds n1:2 --gres=gpu:1 -c8
    holds n2:0,1,2,3 --gres=gpu:4
}

@test "a job on several nodes takes those that are partly used" {
    gpu_cluster 'n[1-4]'
    start -w n2,n4 --gres=gpu:4
    holds 'n2:1,5 n4:1,5' -N2 --gres=gpu:2
}

@test "a long job goes beside a long job, by the limits as they are now" {
    gpu_cluster 'n[1-2]'
    holds n1:0 -w n1 --gres=gpu:1 -t 30
    local first=$JOB
    holds n2:0 -w n2 --gres=gpu:1 -t 600
    gets n2:4 --gres=gpu:1 -t 500
    gets n1:4 --gres=gpu:1 -t 20
    scontrol update JobId="$first" TimeLimit=900
    gets n1:4 --gres=gpu:1 -t 800
    cluster_stop_daemon slurmctld
    cluster_start_controller
    scontrol update JobId="$first" TimeLimit=30
    gets n2:4 --gres=gpu:1 -t 500
}

@test "backfill plans a job for the node on which it breaks the least" {
    gpu_cluster 'n[1-2]'
    start -w n2 --gres=gpu:4 -t 600
    start -N2 --gres=gpu:4 -t 30
    start -w n1 --gres=gpu:4 -t 20
    start -N2 -c13 -t 30
    has "$(sbatch --test-only --gres=gpu:4 -c4 -t 500 --wrap true 2>&1)" 'on nodes n2'
}

reserves_and_replaces() {
    [[ $(scontrol show reservation) != *"Nodes=$1 "* ]]
}

@test "a reservation of GPUs that replaces its nodes is given a chunk again" {
    needs_slurm 24.11
    cluster_start_accounting
    gpu_cluster 'n[1-2]'
    scontrol create reservation ReservationName=four StartTime=now Duration=60 Users=root NodeCnt=1 \
        Flags=REPLACE TRESPerNode=gres/gpu=4
    holds n1:0,2,4,6 --gres=gpu:4 -t 5 --reservation=four
    wait_until reserves_and_replaces n1
    finish "$JOB"
    start --gres=gpu:4 -t 5 --reservation=four
    [[ $(job_gpus "$JOB") =~ :(0,2,4,6|1,3,5,7)$ ]]
}
