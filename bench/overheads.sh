# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Our plugin's own time, start-up, memory and the time of each gpu-chunk command.

# median_ms RUNS COMMAND...: wall-clock time.
median_ms() {
    local start
    for _ in $(seq "$1"); do
        start=${EPOCHREALTIME/./}
        "${@:2}" >/dev/null
        echo $((${EPOCHREALTIME/./} - start))
    done | median_of_us
}

median_of_us() {
    sort -n | awk '{ value[NR] = $1 } END { printf "%.1f", value[int((NR + 1) / 2)] / 1000 }'
}

# own_time WHAT < OPTIONS: perf samples the controller every 50 microseconds of its CPU time.
own_time() {
    cat >options
    sdiag --reset >/dev/null
    export -f start_each submit_each wait_until have_started
    perf record -q -e cpu-clock -c 50000 -p "$(<run/slurmctld.pid)" -o samples -- bash -c start_each
    have_started "$(wc -l <options)"
    perf script -i samples -F ip,dso | grep -cF "$(realpath "$GC_PLUGINS")/" |
        awk -v row="$1 | $NODES" -v jobs="$(wc -l <options)" '{ printf "| %s | %.0f µs |\n", row, 50 * $1 / jobs }'
}

# The first job reads every node that is new or has changed, which is timed apart.
measure_own() {
    bench_cluster
    own_time 'The first job, which reads every node' <<<--gres=gpu:1
    sample "$(batch_size)" 1 1 8 | as_options | own_time 'Start a GPU job, empty nodes'
    sample "$(wide_batch_size)" 3 16 64 | as_whole_nodes | own_time 'The same on 2 to 8 nodes'
    start_afresh
    fill_nine_tenths
    own_time 'The first job after a tenth of all jobs have ended' <<<--gres=gpu:1
    sample "$(busy_batch_size)" 6 1 8 | as_options | own_time 'Start a GPU job, 90% full'
}

measure_startup() {
    bench_configure
    cluster_nodes n1 Gres=gpu:a100:8 CoresPerSocket=32
    printf 'Controller start, CPU\t%s\tms\n' "$(for _ in {1..7}; do
        cluster_start_controller
        controller_cpu
        cluster_stop_daemon slurmctld
    done | median_of_us)"
    cluster_start_controller
    printf 'slurmd start, CPU\t%s\tms\n' "$(for _ in {1..7}; do
        scontrol update NodeName=n1 State=DOWN Reason=restart
        cluster_start_node n1
        wait_until node_is_idle
        "$GC_BUILD/bench/cputime" "$(<run/n1.pid)"
        cluster_stop_daemon n1
    done | median_of_us)"
}

node_is_idle() {
    [[ $(sinfo -h -n n1 -o %T) == idle ]]
}

# The bytes of the controller's heap that are in use.
heap_in_use() {
    gdb -q -batch -p "$(<run/slurmctld.pid)" -ex 'call (void)malloc_stats()' &>/dev/null
    awk '/in use bytes/ { bytes = $NF } END { print bytes }' log/slurmctld.out
}

# Jobs that have ended stay in memory until the controller purges them, once a minute.
settled_heap() {
    cancel_all
    wait_until none_in all
    heap_in_use
}

heap_after_use() {
    bench_cluster
    sbatch -Q -o /dev/null -N"$NODES" --gres=gpu:2 job.sh
    wait_until none_in PD
    settled_heap
}

# Plain Slurm's heap grows too, as it queues a launch message for each job on a sleeping node.
heap_over_jobs() {
    local ran
    NODES=500 bench_cluster
    for ((ran = 2000; ran <= 100000; ran += 2000)); do
        sdiag --reset >/dev/null
        array_starts 2000
        cancel_all
        ((ran % 20000)) || echo "$ran $(settled_heap)"
    done
}

measure_memory() {
    local plain ours
    plain=$(CLUSTER_PLAIN=1 alone heap_after_use)
    ours=$(alone heap_after_use)
    echo "Added to the heap for each of $NODES nodes: $(((ours - plain) / NODES)) bytes"
    paste <(CLUSTER_PLAIN=1 alone heap_over_jobs) <(alone heap_over_jobs) |
        awk '{ printf "Added after %d jobs on 500 nodes: %d KiB\n", $1, ($4 - $2) / 1024 }'
}

time_commands() {
    local command job
    bench_cluster
    fill
    job=$(squeue -h -o %A | sed -n 1p)
    echo "| Command, $NODES nodes and $(squeue -hr | wc -l) jobs | Median of 5 |"
    for command in 'gpu-chunk status' 'gpu-chunk status --json' 'gpu-chunk status --prometheus' \
        'gpu-chunk status --prometheus --no-jobs' "gpu-chunk job $job" 'gpu-chunk check' \
        'gpu-chunk check -N c00001' 'squeue'; do
        # shellcheck disable=SC2086
        echo "| $command | $(median_ms 5 $command) ms |"
    done
}

measure_commands() {
    alone time_commands
}
