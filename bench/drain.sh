# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What a drained GPU on each of $NODES cloud nodes costs.

measure_drain() {
    local count TIMEFORMAT=$'Drain a GPU of every node\t%R\ts'
    count=$(batch_size)
    bench_cluster
    sample "$count" 1 1 4 | as_options | cost_of_jobs 'Start a GPU job, no drains'
    cd / || return
    cluster_destroy
    bench_cluster
    time gpu-chunk drain "$(node_range 1 "$NODES")" 3 --reason benchmark
    sample "$count" 1 1 4 | as_options | cost_of_jobs 'The same with a drained GPU on every node'
} 2>&1
