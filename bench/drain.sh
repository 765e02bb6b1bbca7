# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# How long it takes to drain a GPU on each of $NODES cloud nodes.

drain_every_node() {
    gpu-chunk drain "$(node_range 1 "$NODES")" 3 --reason benchmark >/dev/null
}

measure_drain() {
    local TIMEFORMAT=$'Drain a GPU of every node\t%R\ts'
    bench_cluster
    time drain_every_node
} 2>&1
