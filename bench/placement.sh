# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# How well jobs are placed, and what alignment costs them.

# Four links within a pair, two within a four, and none between the fours.
links_of() {
    local other links=()
    for other in {0..7}; do
        links+=($((other == $1 ? -1 : other / 2 == $1 / 2 ? 4 : other / 4 == $1 / 4 ? 2 : 0)))
    done
    tr ' ' , <<<"${links[*]}"
}

allocate() {
    salloc --no-shell --immediate --gres=gpu:"$1" 2>&1 | grep -oP 'Granted job allocation \K\d+'
}

# churn LABEL KEYS: random jobs of 1, 2 and 4 GPUs come and go on one real node.
churn() {
    local gpu lines=() jobs=() sizes=(1 1 2 2 4) size job victim started=0 aligned=0
    cluster_create
    cluster_nodes n1 Gres=gpu:a100:8
    for gpu in {0..7}; do
        lines+=("Name=gpu Type=a100 File=@$gpu ${2/LINKS/$(links_of "$gpu")}")
    done
    cluster_gres "${lines[@]}"
    cluster_start
    RANDOM=1
    while ((started < 200)); do
        size=${sizes[RANDOM % 5]}
        until job=$(allocate "$size"); do
            victim=$((RANDOM % ${#jobs[@]}))
            scancel "${jobs[victim]}"
            wait_until job_has_left "${jobs[victim]}"
            jobs=("${jobs[@]:0:victim}" "${jobs[@]:victim+1}")
        done
        jobs+=("$job")
        ((size > 1)) || continue
        started=$((started + 1))
        [[ $(job_gpus "$job") =~ ^n1:(0,1|2,3|4,5|6,7|0,1,2,3|4,5,6,7)$ ]] && aligned=$((aligned + 1))
    done
    echo "| $1 | $aligned of $started |"
}

measure_churn() {
    echo '| Jobs of 2 and 4 GPUs | Aligned |'
    CLUSTER_PLAIN=1 alone churn 'Plain Slurm' ''
    CLUSTER_PLAIN=1 alone churn 'Plain Slurm with Links' Links=LINKS
    alone churn 'With chunks' ChunkSizes=1,2,4,8
}
