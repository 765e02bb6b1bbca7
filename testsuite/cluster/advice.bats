#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# JobSubmitPlugins=gpu_chunk.

load helpers

advised_cluster() {
    cluster_set JobSubmitPlugins=gpu_chunk
    cluster_sleeping_nodes 'c[1-4]' Gres=gpu:a100:8 Features=big
    cluster_sleeping_nodes p1 Gres=gpu:t4:4
    cluster_add 'PartitionName=chunked Nodes=c[1-4]'
    cluster_gres "NodeName=c[1-4] Name=gpu Type=a100 File=@[0-7] $PERMUTED" \
        'NodeName=p1 Name=gpu Type=t4 File=@[0-3]'
    cluster_start
}

# told TEXT OPTION...
told() {
    run ! sbatch -o /dev/null "${@:2}" --wrap true
    has "$output" "$1"
    has "$output" 'Requested node configuration is not available'
}

@test "a refused user reads the cause and the nearest counts" {
    advised_cluster
    told 'GPUs here come in chunks of 1, 2, 4 or 8, and 3 on a node is not one of them. The nearest counts that would run are 2 and 4.' \
        -p chunked --gres=gpu:3
    told 'are 2 and 4' --gres=gpu:a100:3
    told 'are 2 and 4' --gres=gpu:3 -C big
    told 'are 2 and 4' --gpus=3 -w c1
    told 'are 4 and 8' --gres=gpu:6
    told 'is 8' --gres=gpu:9
    told 'are 8 and 12' -p chunked --gpus=11
    told 'are 4 and 8' -p chunked -N2 --gpus=6
    told 'are 4 and 8' -p chunked -n3 --gpus-per-task=2
    told 'is 32' -p chunked --gpus=1000000000000
    told 'none has 3 on each of 1 sockets' -p chunked --gpus-per-socket=3 --sockets-per-node=1
    told '11 on one node is not one of them. The nearest count that would run is 8.' -p chunked -n1 --gpus=11
    told 'is 4.' -p chunked --gres=gpu:6 --cpus-per-gpu=3
    told 'is 8.' -p chunked --gpus=9 -x 'c[2-4]'
    run ! srun -p chunked --gres=gpu:3 true
    has "$output" 'are 2 and 4'
}

@test "a job that runs is told nothing" {
    advised_cluster
    local request
    for request in --gres=gpu:2 --gres=gpu:3 --gpus=12 '-p chunked --exclusive --gres=gpu:3' \
        '-p chunked -N3 --gpus=6' '-p chunked -n3 -c16 --gpus-per-task=1' -c2 \
        '-n16 --gpus-per-task=1 -w c3' '-p chunked -N1-3 -n3 --gpus-per-task=2'; do
        # shellcheck disable=SC2086
        run -0 sbatch -o /dev/null $request --wrap true
        [[ $output =~ ^Submitted\ batch\ job\ [0-9]+$ ]]
    done
}
