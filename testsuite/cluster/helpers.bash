# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Each test gets a cluster of its own. A file that needs more calls these from its own setup.

bats_require_minimum_version 1.5.0

# shellcheck source=scripts/cluster.sh
source "$BATS_TEST_DIRNAME/../../scripts/cluster.sh"

# With this, the controller aborts if we are called without the locks that we rely on.
export GC_CONTROLLER_PRELOAD=$GC_BUILD/shims/locks.so

# Plain Slurm's first picks on an idle node are no chunks in this order.
# Pairs: 0,4 2,6 1,5 3,7. Fours: 0,2,4,6 and 1,3,5,7.
export PERMUTED='ChunkSizes=1,2,4,8 ChunkOrder=0,4,2,6,1,5,3,7'

setup() {
    cluster_create
    cd "$CLUSTER" || return
}

teardown() {
    if [[ ${CLUSTER:-} && -z ${BATS_TEST_COMPLETED:-} && -z ${BATS_TEST_SKIPPED:-} ]]; then
        timeout 5 squeue -o '%i %T %r %N %b %S' || :
        grep -sHE 'gpu_chunk|error|fatal' "$CLUSTER"/log/*.out |
            grep -vE 'pmix|state file|state save|http_parser|gpu_chunk: version' | tail -n 20
    fi
    cluster_destroy
}

needs_slurm() {
    slurm_from "$1" || skip "needs Slurm $1"
}

same() {
    [[ $1 == "$2" ]] || { printf 'got:      %s\nexpected: %s\n' "$1" "$2" >&2 && false; }
}

has() {
    [[ $1 == *"$2"* ]] || { printf 'got:   %s\nlacks: %s\n' "$1" "$2" >&2 && false; }
}

lacks() {
    [[ $1 != *"$2"* ]] || { printf 'got:          %s\nmust not have: %s\n' "$1" "$2" >&2 && false; }
}

# gpu_cluster NODES [KEYS]: starts nodes of 8 GPUs.
gpu_cluster() {
    cluster_nodes "$1" Gres=gpu:8
    cluster_gres "Name=gpu File=@[0-7] ${2-$PERMUTED}"
    cluster_start
}

# logged NAME TEXT
logged() {
    grep -qF -- "$2" "$CLUSTER/log/$1.out"
}

node_shows() {
    [[ $(scontrol -d show node "$1") == *"$2"* ]]
}

controller_knows() {
    [[ $(scontrol show assoc_mgr flags=qos) == *"$1"* ]]
}

node_lacks() {
    ! node_shows "$@"
}

# job_field ID FIELD: as in "scontrol show job".
job_field() {
    scontrol show job "$1" | grep -oP -m1 "(^| )$2=\\K\\S*"
}

job_is() {
    [[ $(job_field "$1" JobState) =~ ^($2)$ ]]
}

job_waits_for() {
    [[ $(squeue -h -j "$1" -o '%T %r') == "PENDING $2" ]]
}

# submit OPTION...: queues a job that runs until it is ended, and sets JOB.
submit() {
    JOB=$(sbatch --parsable -o /dev/null "$@" --wrap "${JOB_SCRIPT:-exec sleep 3000}")
}

# start OPTION...: the same, and waits until it has its GPUs.
start() {
    submit "$@"
    wait_until job_is "$JOB" 'RUNNING|CONFIGURING'
}

finish() {
    local job
    scancel "$@"
    for job; do
        wait_until job_has_left "$job"
    done
}

# holds PLACEMENT OPTION...: the job starts on exactly these GPUs, and keeps them.
holds() {
    start "${@:2}"
    same "$(job_gpus "$JOB")" "$1"
}

# gets PLACEMENT OPTION...: the same, and then it ends.
gets() {
    holds "$@"
    finish "$JOB"
}

# waits OPTION...: the scheduler has tried the job, and it pends for resources.
waits() {
    submit "$@"
    wait_until job_waits_for "$JOB" Resources
}

refused() {
    local output
    if output=$(sbatch -o /dev/null "$@" --wrap true 2>&1); then
        echo "accepted: $*" >&2
        return 1
    fi
    has "$output" 'Requested node configuration is not available'
}

# occupy NODE COUNT [OPTION...]: fills an idle node with one-GPU jobs; HOLDER[index] is each one's id.
occupy() {
    local job jobs=() placed
    HOLDER=()
    for _ in $(seq "$2"); do
        submit -w "$1" --gres=gpu:1 "${@:3}"
        jobs+=("$JOB")
    done
    for job in "${jobs[@]}"; do
        wait_until job_is "$job" 'RUNNING|CONFIGURING'
        placed=$(job_gpus "$job")
        HOLDER[${placed#*:}]=$job
    done
}

# release INDEX...: ends the jobs that "occupy" last put on these GPUs.
release() {
    local index jobs=()
    for index; do
        jobs+=("${HOLDER[index]}")
    done
    finish "${jobs[@]}"
}

# daemon_stops TEXT COMMAND...: the daemon exits 1 and says TEXT.
daemon_stops() {
    local output status=0
    cluster_start_munge
    output=$(cluster_daemon timeout 60 "${@:2}" 2>&1 </dev/null) || status=$?
    has "$output" "$1"
    same "$status" 1
}

restart_node() {
    cluster_stop_daemon "$1"
    cluster_start_node "$1"
}

# promised OPTION...: when "sbatch --test-only" says that the job would start.
promised() {
    sbatch --test-only "$@" --wrap true 2>&1 | grep -oP 'to start at \K\S+'
}
