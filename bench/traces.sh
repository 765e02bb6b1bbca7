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

# replay_seeds FILE NODES SEED...: a line for each, with plain Slurm's figures and then ours.
replay_seeds() {
    local node seed jobs policy
    read -ra node < <(trace_node "$1")
    for seed in "${@:3}"; do
        jobs=$(replay_jobs "$1" "$seed")
        for policy in plain chunks; do
            "$GC_BUILD/bench/replay" "$policy" "$2" "${node[@]}" 30 <<<"$jobs"
        done | paste -sd' '
    done
}

# replay_row FILE LOAD SEED...: with half of the seeds in the background.
replay_row() {
    local node nodes half=$((($# - 2) / 2))
    read -ra node < <(trace_node "$1")
    nodes=$(nodes_for "$1" "${node[0]}" "$2")
    {
        replay_seeds "$1" "$nodes" "${@:3:half}" &
        replay_seeds "$1" "$nodes" "${@:3+half}"
        wait $!
    } | awk -v trace="$(basename "$1" .csv)" -v load="$2" -v nodes="$nodes" '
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
    local trace load loads='60 75 90'
    [[ ! ${HEADLINE:-} ]] || loads=75
    echo '| Trace | Load | Nodes | Plain wait | Ours / plain | Plain wait, whole nodes | Ours / plain | Plain unaligned |'
    for trace in "$TRACES"/*.csv; do
        for load in $loads; do
            replay_row "$trace" "$load" {101..132}
        done
    done
}

# Sixty jobs in 45 seconds, more than three nodes can keep up with. Limits are far longer than the
# run, and far enough apart that backfill's rounding of them does not matter.
short_trace() {
    # shellcheck disable=SC2034 # draw reads it
    local SEED=$1 sizes=(1 1 1 2 2 4 4 8) count gpus duration limit
    for ((count = 0; count < 60; count++)); do
        draw 8 && gpus=${sizes[DRAWN]}
        draw 12 && duration=$((4 + DRAWN))
        draw 3 && limit=$(((duration / 4 + DRAWN) * 3600))
        draw 7
        echo "$((count * 3 / 4)) $duration $limit 1 $gpus $((gpus * (2 + DRAWN))) 0"
    done
}

queue_is_empty() {
    [[ -z $(squeue -h) ]]
}

# run_trace SEED: runs it, and prints each job as it really went, with its wait and its node.
run_trace() {
    local began submit duration limit gpus cpus
    placement_cluster 3 8 2 32
    began=$SECONDS
    while read -r submit duration limit _ gpus cpus _; do
        until ((SECONDS - began >= submit)); do sleep 0.1; done
        sbatch -Q -o /dev/null --gres="gpu:$gpus" -c"$cpus" -t$((limit / 60)) \
            --comment="$limit 1 $gpus $cpus 0" --wrap="sleep $duration"
    done < <(short_trace "$1")
    wait_until queue_is_empty
    SLURM_TIME_FORMAT=%s squeue -h -t all -S i -o '%V %S %e %N %k' |
        awk '{ print $1, $3 - $2, $5, $6, $7, $8, $9, $2 - $1, substr($4, 2) }'
}

# fidelity_row plain|chunks SEED
fidelity_row() {
    local real
    real=$(CLUSTER_PLAIN=${1#chunks} alone run_trace "$2")
    "$GC_BUILD/bench/replay" "$1" 3 8 32 512000 1 each <<<"$real" | paste -d' ' <(echo "$real") - |
        awk -v label="$1 | $2" '
        { real += $8; model += $10; close_by += ($8 - $10) ^ 2 <= 9; same += $9 == $11 }
        END { printf "| %s | %.1f s | %.1f s | %d of %d | %d |\n", label, real / NR, model / NR, close_by, NR, same }'
}

measure_fidelity() {
    local seed
    echo '| Set-up | Seed | Real wait | Replayed wait | Starts within 3 s | Same node |'
    for seed in 1 2; do
        fidelity_row plain "$seed"
        fidelity_row chunks "$seed"
    done
}

# sacct_history JOBS NODES LOAD: the output of sacct for jobs drawn from the traces, that come at
# random at a rate that would keep LOAD percent of the GPUs busy. One in twenty asks for 3.
sacct_history() {
    trace_jobs "$TRACES"/*.csv | awk -v jobs="$1" -v gpus=$((8 * $2)) -v load="$3" '
        function draw() { return (seed = (seed * 48271 + 1) % 2147483647) / 2147483647 }
        function stamp(time) {
            time = int(time)
            return sprintf("%d-%02d-%02dT%02d:%02d:%02d", 2020 + time / 29030400, time / 2419200 % 12 + 1,
                time / 86400 % 28 + 1, time / 3600 % 24, time / 60 % 60, time % 60)
        }
        { seconds[NR] = $2; count[NR] = $3; work += $2 * $3 }
        END {
            print "JobID|User|Partition|Submit|Start|End|TimelimitRaw|ReqTRES|AllocTRES"
            for (job = 1; job <= jobs; job++) {
                now += 2 * draw() * work / NR / gpus / load * 100
                pick = 1 + int(draw() * NR)
                asked = job % 20 ? count[pick] : 3
                tres = sprintf("billing=1,cpu=%d,gres/gpu=%d,mem=%dG,node=%d", asked * 4, asked, asked * 32,
                    (asked + 7) / 8)
                printf "%d|user%d|main|%s|%s|%s|%d|%s|%s\n", job, draw() * 500, stamp(now), stamp(now),
                    stamp(now + seconds[pick]), 1 + seconds[pick] * (1 + 4 * draw()) / 60, tres, tres
            }
        }'
}

time_preview() {
    local size TIMEFORMAT='%U %S'
    NODES=1000 CLUSTER_PLAIN=1 bench_configure
    sed 's/$/ ChunkSizes=1,2,4,8/' gres.conf >proposed.conf
    for size in '100000 70' '1000000 70' '1000000 150'; do
        sacct_history "${size% *}" 1000 "${size#* }" >jobs.txt
        # The limit on memory is in KiB.
        (ulimit -v 500000 && time gpu-chunk preview --gres proposed.conf --sacct jobs.txt >/dev/null) 2>&1 |
            awk -v size="${size/ / | }" '{ printf "| %s%% | %.1f s |\n", size, $1 + $2 }'
    done
}

measure_preview() {
    echo '| Jobs | Load | CPU time |'
    alone time_preview
}
