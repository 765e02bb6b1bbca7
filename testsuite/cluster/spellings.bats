#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# gres.conf as sites write it.

load helpers
load machines

KEYS='ChunkSizes=1,2 ChunkOrder=0,2,1,3'

# reads TEXT: printf's escapes apply, and @ is the stem of the device files.
reads() {
    printf '%b' "${1//@/$CLUSTER/dev/gpu}" >gres.conf
    run -0 slurmd_lists n2
    has "$output" 'GresChunks=gpu:a100:sizes=1/2;order=0/2/1/3;devices=0/1/2/3'
    lacks "$output" error
}

each_spelling() {
    reads "Name=gpu Type=a100 File=@[0-3] $KEYS\n"
    reads "Name=gpu Type=a100 File=@[0-3] $KEYS"
    reads "# GPUs\r\n\r\nName=gpu Type=a100 File=@[0-3] $KEYS\r\n"
    reads 'NAME=gpu chunkorder=0,2,1,3\ttype=a100 CHUNKSIZES=1,2 file=@[0-3] # ChunkSizes=4\n'
    reads 'Name="gpu" Type="a100" File="@[0-3]" ChunkSizes="1, 2" ChunkOrder = "0,2,1,3"\n'
    reads 'Name=gpu Type=a100 \\\n  ChunkSizes=1,2 \\\n  ChunkOrder=0,2,\\\n1,3 File=@[0-3]\n'
    reads 'Name=gpu Type=a100 \\\r\n  File=@[0-3] \\\r\n  '"$KEYS"'\r\n'
    reads "NodeName=n[1-3,7] Name=gpu Type=a100 Files=@[0-3] $KEYS\nNodeName=n4 Name=gpu File=@0 ChunkSizes=1\n"
    reads "NodeName=m1,n2 $KEYS Type=a100 File=@[2-3,0-1] Name=gpu\n"
    reads "Name=gpu Type=a100 File=@[2,3] $KEYS\nName=gpu Type=a100 File=@[1,0] Count=2 $KEYS\n"
    echo "Name=gpu Type=a100 File=$CLUSTER/dev/gpu[2-3] $KEYS" >more.conf
    reads "Name=gpu Type=a100 File=@[0-1] $KEYS\nInclude $CLUSTER/more.conf\n"
    reads "Name=gpu Type=a100 File=@[0-1] $KEYS\ninclude more.conf\n"
    reads "$(printf "Name=gpu Type=a100 MultipleFiles=@%s,@%s $KEYS\\\\n" 0 4 1 5 2 6 3 7)"
}

four_gpus() {
    cluster_nodes n2 Gres=gpu:a100:4
    cluster_gres ''
}

four_fake_gpus() {
    four_gpus
    fake_wiring 4 0-2:1 1-3:1 | sed 's/^(null)/nvidia_a100/' >fake_gpus.conf
}

@test "every spelling gives the same chunks" {
    four_gpus
    each_spelling
}

@test "every spelling gives the same chunks after a merge" {
    four_fake_gpus
    each_spelling
}

@test "Links on a chunked line do not lose a detected GPU" {
    four_fake_gpus
    reads "Name=gpu Type=a100 File=@[0-3] Links=-1,5,5,5 $KEYS\n"
    has "$output" 'Ignoring Links for Name=gpu Type=a100'
}
