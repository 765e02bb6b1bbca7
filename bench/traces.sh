# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What chunks do to waiting times: traces through the replay, and the replay beside real daemons.

# replay_jobs FILE SEED: the trace as bench/replay reads it. A seed moves each submission by up to
# a minute. Where the trace has none, it also draws the CPUs, and a limit of one to five times the
# run time, rounded up to a usual one.
replay_jobs() {
    awk -F, -v seed="$2" '
        function draw() { return (seed = (seed * 48271 + 1) % 2147483647) / 2147483647 }
        function usual(seconds, i) {
            for (i = 1; i in hours; i++)
                if (seconds <= hours[i] * 3600) return hours[i] * 3600
            return (int(seconds / 604800) + 1) * 604800
        }
        NR == 1 {
            for (i = 1; i <= NF; i++) at[$i] = i
            split("1 2 4 8 12 24 48 72 168", hours, " ")
            next
        }
        {
            gpus = $at["gpus"]
            limit = "limit_s" in at ? $at["limit_s"] : usual($at["duration_s"] * (1 + 4 * draw()))
            cpus = "cpus" in at ? $at["cpus"] : gpus * (2 + int(7 * draw()))
            printf "%d %d %d %d %d %d %d\n", $at["submit_s"] + 60 * draw(), $at["duration_s"], limit,
                "nodes" in at ? $at["nodes"] : 0, gpus, cpus, "mem_mb" in at ? $at["mem_mb"] : 0
        }' "$1" | sort -sn -k1,1
}

# trace_node FILE: the GPUs, a socket's cores and the memory of the nodes that it is replayed on.
trace_node() {
    if [[ $1 == *cedar* ]]; then echo 4 16 192000; else echo 8 32 512000; fi
}

# nodes_for FILE GPUS LOAD: on how many nodes the trace's mean demand is LOAD percent of the GPUs.
nodes_for() {
    trace_jobs "$1" | awk -v gpus="$2" -v load="$3" '
        { work += $2 * $3; span = $1 }
        END { printf "%d\n", work / span / gpus / load * 100 + 0.5 }'
}

# replay_row FILE LOAD SEED...
replay_row() {
    local node nodes seed jobs policy
    read -ra node < <(trace_node "$1")
    nodes=$(nodes_for "$1" "${node[0]}" "$2")
    for seed in "${@:3}"; do
        jobs=$(replay_jobs "$1" "$seed")
        for policy in plain chunks; do
            "$GC_BUILD/bench/replay" "$policy" "$nodes" "${node[@]}" 30 <<<"$jobs"
        done | paste -sd' '
    done | awk -v trace="$(basename "$1" .csv)" -v load="$2" -v nodes="$nodes" '
        {
            for (i = 1; i <= NF; i++) sum[i] += $i
            ratio = $1 ? $5 / $1 : 1
            if (NR == 1 || ratio < least) least = ratio
            if (ratio > most) most = ratio
        }
        END {
            printf "| %s | %d%% | %d | %.2f h | %.3f (%.2f to %.2f) | %.2f h | %.3f | %.0f%% |\n", trace,
                load, nodes, sum[1] / NR / 3600, sum[1] ? sum[5] / sum[1] : 1, least, most,
                sum[2] / NR / 3600, sum[2] ? sum[6] / sum[2] : 1, 100 * sum[3] / NR
        }'
}

measure_replay() {
    local trace load
    echo '| Trace | Load | Nodes | Plain wait | Ours / plain | Plain wait, whole nodes | Ours / plain | Plain unaligned |'
    for trace in "$TRACES"/*.csv; do
        for load in 60 75 90; do
            replay_row "$trace" "$load" {101..108}
        done
    done
}
