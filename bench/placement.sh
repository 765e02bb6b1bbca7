# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# How well jobs are placed while others come and go, on real daemons.

# placement_cluster NODES GPUS SOCKETS SOCKET_CORES: GPUs are dealt evenly to the sockets.
placement_cluster() {
    local gpu lines=() keys='' sizes=1 size socket
    for ((size = 2; $2 % size == 0; size *= 2)); do sizes+=,$size; done
    [[ ${CLUSTER_PLAIN:-} ]] || keys="ChunkSizes=$sizes ChunkMode=${CHURN_MODE:-enforce}"
    cluster_create
    cd "$CLUSTER" || return
    cluster_nodes "n[1-$1]" "Gres=gpu:a100:$2 Sockets=$3 CoresPerSocket=$4 RealMemory=512000"
    for ((gpu = 0; gpu < $2; gpu++)); do
        socket=$((gpu * $3 / $2))
        lines+=("Name=gpu Type=a100 File=@$gpu Cores=$((socket * $4))-$((socket * $4 + $4 - 1)) $keys")
    done
    cluster_set MinJobAge=2 SlurmctldDebug=error SlurmdDebug=error MaxJobCount=100000
    cluster_gres "${lines[@]}"
    cluster_start
}

# draw LIMIT: sets $DRAWN below it. $RANDOM is not the same in every bash.
draw() {
    SEED=$(((SEED * 48271 + 1) % 2147483647))
    DRAWN=$((SEED / 16 % $1))
}

# churn_jobs LIVE COUNT FEWEST MOST CAP LIMITS: each job has 1, 2 or 4 GPUs, from FEWEST to MOST
# CPUs for each but at most CAP, and one of LIMITS time limits. It takes a random one of LIVE slots,
# whose job leaves, so every set-up sees the same jobs come and go.
churn_jobs() {
    local sizes=(1 1 2 2 4) count slot gpus cpus
    for ((count = 0; count < $2; count++)); do
        draw "$1" && slot=$((count < $1 ? count : DRAWN))
        draw 5 && gpus=${sizes[DRAWN]}
        draw $(($4 - $3 + 1)) && cpus=$((gpus * ($3 + DRAWN)))
        draw "$6"
        echo "$slot $gpus $((cpus < $5 ? cpus : $5)) $((60 << DRAWN))"
    done | "$GC_BUILD/bench/churn"
}

# churn SHAPE SEED: SHAPE is the arguments of placement_cluster, then those of churn_jobs but COUNT.
# Prints the jobs that started, those with remote cores, those of several GPUs, those of them that
# were aligned, the mean number of free nodes, and the jobs with remote cores that are too large for
# a chunk's sockets.
churn() {
    local shape SEED=$2
    read -ra shape <<<"$1"
    placement_cluster "${shape[@]:0:4}"
    churn_jobs "${shape[4]}" "$CHURN_JOBS" "${shape[@]:5}" | awk -v nodes="${shape[0]}" \
        -v near=$((shape[1] / shape[2])) -v cores="${shape[3]}" -v live="${shape[4]}" '
        function expand(list, into, parts, ends, last, i, n, count) {
            split(list, parts, ",")
            for (i = 1; i in parts; i++) {
                last = split(parts[i], ends, "-")
                for (n = ends[1] + 0; n <= ends[last] + 0; n++) into[++count] = n
            }
            return count
        }
        { on[$1] = $2 }
        NF > 1 {
            delete sockets
            count = expand($4, gpu)
            for (i = 1; i <= count; i++) sockets[int(gpu[i] / near)]
            started++
            several += count > 1
            aligned += count > 1 && int(gpu[1] / count) == int(gpu[count] / count)
            for (i = size = expand($3, cpu); i && int(cpu[i] / cores) in sockets; i--) continue
            remote += i > 0
            large += i > 0 && size > cores * int((count + near - 1) / near)
        }
        NR > live {
            delete busy
            for (slot in on) if (on[slot]) busy[on[slot]]
            free += nodes - length(busy)
        }
        END { print started, remote, several, aligned, free / (NR - live), large }'
}

# churn_seeds SHAPE: a line for each seed. They mostly wait for the daemons, so they run side by side.
churn_seeds() {
    local seed pids=() pid
    for seed in $CHURN_SEEDS; do
        alone churn "$1" "$seed" &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
}

# churn_row LABEL SHAPE
churn_row() {
    churn_seeds "$2" | awk -v label="$1" -v jobs="$CHURN_JOBS" '
        { for (i = 1; i <= NF; i++) sum[i] += $i; squares += $5 * $5 }
        END {
            free = sum[5] / NR
            printf "| %s | %.1f%% | %.0f%% | %.1f%% | %.1f%% | %.2f ± %.2f |\n", label,
                100 * sum[1] / NR / jobs, 100 * sum[4] / sum[3], 100 * (sum[2] - sum[6]) / sum[1],
                100 * sum[6] / sum[1], free, NR < 2 ? 0 : sqrt((squares / NR - free * free) / (NR - 1))
        }'
}

: "${CHURN_SEEDS:=101 102 103 104 105 106}" "${CHURN_JOBS:=1500}"
CHURN_SHAPES=(
    '6 8 2 32 16 2 12 32 1' '6 8 2 32 18 2 12 32 1' '6 8 2 32 18 2 12 48 1' '8 4 2 12 11 2 6 24 6'
    '4 16 4 16 19 2 6 16 6' '5 16 2 48 26 2 8 48 3' '10 8 4 16 26 2 10 32 4'
)
[[ ! ${HEADLINE:-} ]] || CHURN_SHAPES=("${CHURN_SHAPES[1]}" "${CHURN_SHAPES[4]}")

measure_churn() {
    local shape
    echo '| Set-up | Started | Aligned | Remote cores | Remote, too large for a chunk | Free nodes |'
    for shape in "${CHURN_SHAPES[@]}"; do
        CLUSTER_PLAIN=1 churn_row "$shape: plain" "$shape"
        churn_row "$shape: chunks" "$shape"
    done
}
