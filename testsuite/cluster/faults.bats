#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What is wrong in gres.conf stops slurmd or drains the node, and says why.

load helpers

# stops TEXT LINE...
stops() {
    cluster_gres "${@:2}"
    daemon_stops "$1" slurmd -D -N n1
}

one_node() {
    cluster_nodes n1 Gres=gpu:4
    mkdir spool/n1
}

# drains TEXT LINE...
drains() {
    cluster_nodes n1 Gres=gpu:4
    cluster_gres "${@:2}"
    cluster_start
    wait_until node_shows n1 DRAIN
    has "$(scontrol show node n1 | grep Reason=)" "$1"
    node_lacks n1 GresChunks
}

@test "bad values stop slurmd" {
    one_node
    local sizes
    for sizes in two 0 1025 4,2 2,3 '2,' -2 99999999999999999999; do
        stops "invalid ChunkSizes $sizes" "Name=gpu File=@[0-3] ChunkSizes=$sizes"
    done
    stops 'invalid ChunkOrder 0,1,1,3' 'Name=gpu File=@[0-3] ChunkSizes=2 ChunkOrder=0,1,1,3'
    stops 'invalid ChunkOrder 1,2,3,4' 'Name=gpu File=@[0-3] ChunkSizes=2 ChunkOrder=1,2,3,4'
    stops 'has too many entries' "Name=gpu File=@[0-3] ChunkSizes=2 ChunkOrder=$(seq -s, 0 1024)"
    stops 'invalid ChunkRound down' 'Name=gpu File=@[0-3] ChunkSizes=2 ChunkRound=down'
    stops 'invalid ChunkMode soft' 'Name=gpu File=@[0-3] ChunkSizes=2 ChunkMode=soft'
    stops 'ChunkMode requires ChunkSizes' 'Name=gpu File=@[0-3] ChunkMode=prefer'
}

@test "a message names the node and the line" {
    one_node
    stops 'node n1: gres.conf line "NodeName=n1 Name=gpu Count=4 ChunkSizes=2": ChunkSizes requires File or MultipleFiles' \
        'NodeName=n1 Name=gpu Count=4 ChunkSizes=2'
}

@test "keys that are incomplete or on the wrong line stop slurmd" {
    one_node
    cluster_set GresTypes=gpu,nic
    stops 'ChunkOrder requires ChunkSizes' 'Name=gpu File=@[0-3] ChunkOrder=0,1,2,3'
    stops 'line "Name=nic Count=2 ChunkSizes=2": ChunkSizes, ChunkOrder, ChunkRound and ChunkMode are for Name=gpu' \
        'Name=gpu File=@[0-3]' 'Name=nic Count=2 ChunkSizes=2'
    stops 'line "ChunkSizes=2"' 'Name=gpu File=@[0-3]' 'ChunkSizes=2'
    stops 'line 1' 'Name=gpu File=@[0-3] ChunkSizes=1, 2'
    stops 'line 1' 'Name=gpu File=@[0-3] ChunkSizes='
    stops 'ChunkSize' 'Name=gpu File=@[0-3] ChunkSize=2'
}

@test "sizes need File even when GPUs are detected" {
    one_node
    cluster_gres ''
    printf '(null)|16|(null)|(null)|%s\n' "$CLUSTER"/dev/gpu{0..3} >fake_gpus.conf
    stops 'ChunkSizes requires File or MultipleFiles' 'Name=gpu Count=4 ChunkSizes=2'
}

@test "lines of one domain must match" {
    one_node
    local message='ChunkSizes and ChunkOrder must match'
    stops "$message" 'Name=gpu File=@[0-1] ChunkSizes=2' 'Name=gpu File=@[2-3] ChunkSizes=1,2'
    stops "$message" 'Name=gpu File=@[0-1] ChunkSizes=2' 'Name=gpu File=@[2-3]'
    stops "$message" 'Name=gpu File=@[0-1]' 'Name=gpu File=@[2-3] ChunkSizes=2'
    stops "$message" 'Name=gpu File=@[0-1] ChunkSizes=2 ChunkOrder=0,2,1,3' \
        'Name=gpu File=@[2-3] ChunkSizes=2'
    # slurm.conf gives no Type, so Slurm drops these and the GPUs are one domain.
    stops "$message" 'Name=gpu Type=a File=@[0-1] ChunkSizes=2' 'Name=gpu Type=b File=@[2-3]'
}

@test "keys that Slurm would never hand to our plugin stop slurmd" {
    one_node
    stops 'take CountOnly out of Flags' 'Name=gpu File=@[0-3] Flags=CountOnly ChunkSizes=2'
    cluster_set GresTypes=nic
    stops 'list gpu in GresTypes' 'Name=gpu File=@[0-3] ChunkSizes=2'
}

@test "a size above the count drains the node" {
    drains 'ChunkSizes value (2,8) is larger than the 4 devices configured' \
        'Name=gpu File=@[0-3] ChunkSizes=2,8'
}

@test "a lost GPU drains the node with both counts" {
    drains 'chunk size 2 does not divide the count of 3' 'Name=gpu File=@[0-2] ChunkSizes=2'
    node_shows n1 'count reported lower than configured (3 < 4)'
}

@test "an order of the wrong length drains the node, until it is fixed" {
    drains 'ChunkOrder value (0,1) has 2 entries but 4 devices' \
        'Name=gpu File=@[0-3] ChunkSizes=2 ChunkOrder=0,1'
    cluster_gres 'Name=gpu File=@[0-3] ChunkSizes=2 ChunkOrder=0,3,1,2'
    restart_node n1
    wait_until node_shows n1 GresChunks
    scontrol update NodeName=n1 State=RESUME
    holds n1:0,3 --gres=gpu:2
}

@test "one node's bad line stops neither the controller nor other nodes" {
    cluster_nodes n1 Gres=gpu:8
    cluster_sleeping_nodes c1 Gres=gpu:8
    cluster_gres "NodeName=n1 Name=gpu File=@[0-7] $PERMUTED" \
        'NodeName=c1 Name=gpu File=@[0-7] ChunkSizes=3,4'
    cluster_start
    node_shows c1 'invalid ChunkSizes 3,4'
    holds n1:0,4 --gres=gpu:2
}
