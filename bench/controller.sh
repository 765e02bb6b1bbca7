# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What scheduling costs the controller, on $NODES cloud nodes with no slurmd.

GROUP=50

node_range() {
    printf 'c[%05d-%05d]' "$1" "$2"
}

bench_configure() {
    local keys="ChunkSizes=1,2,4,8 ${MORE_KEYS:-}"
    [[ ${CLUSTER_PLAIN:-} ]] && keys=''
    cluster_create
    cd "$CLUSTER" || return
    cluster_set MaxJobCount=200000 MaxArraySize=20001 MinJobAge=2 MessageTimeout=100 \
        SlurmctldDebug=error "$@" \
        "SchedulerParameters=$(tr -d ' \n' <<<'batch_sched_delay=0,sched_min_interval=0,
            default_queue_depth=100000,max_sched_time=50,bf_interval=10,bf_max_job_test=1000,
            bf_max_job_array_resv=1000,bf_max_time=3000,bf_yield_interval=10000000,bf_window=10080,
            bf_yield_sleep=1,bf_continue')"
    cluster_sleeping_nodes "$(node_range 1 "$NODES")" Gres=gpu:a100:8 CoresPerSocket=32 RealMemory=512000
    cluster_gres "Name=gpu Type=a100 File=@[0-3] Cores=0-31 $keys" \
        "Name=gpu Type=a100 File=@[4-7] Cores=32-63 $keys"
    printf '#!/bin/sh\n' >job.sh
}

bench_cluster() {
    bench_configure
    cluster_start_controller
}

controller_cpu() {
    "$GC_BUILD/bench/cputime" "$(<"$CLUSTER/run/slurmctld.pid")"
}

# sample COUNT SEED FEWEST MOST: "gpus minutes" of random jobs with a count of GPUs in that range. Of 100 jobs
# on one node, 76 have one GPU, 4 two, 7 four and 13 eight, as in public traces. Larger counts are equally likely.
sample() {
    awk -v count="$1" -v seed="$2" -v fewest="$3" -v most="$4" '
        function draw(limit) { seed = (seed * 48271 + 1) % 2147483647; return int(seed / 16) % limit }
        BEGIN {
            for (gpus = fewest; gpus <= most; gpus *= 2)
                for (share = gpus == 1 ? 76 : gpus == 2 ? 4 : gpus == 4 ? 7 : 13; share; share--)
                    sizes[n++] = gpus
            for (; count; count--)
                print sizes[draw(n)], 60 + draw(4320)
        }'
}

as_options() {
    awk -v form="${1:---gres=gpu:}" '{ printf "%s%d -c%d -t%d\n", form, $1, $1 < 8 ? 4 * $1 : 32, $2 }'
}

as_whole_nodes() {
    awk '{ printf "-N%d --gres=gpu:8 -t%d\n", $1 / 8, $2 }'
}

# submit_each: one sbatch for each line of options.
submit_each() {
    sed 's/$/ job.sh/' | xargs -r -L1 -P2 sbatch -Q -o /dev/null
}

# cost WHAT COUNT COMMAND...: the controller's CPU for each of COUNT things that the command does.
cost() {
    local before
    before=$(controller_cpu)
    "${@:3}"
    awk -v used=$(($(controller_cpu) - before)) -v count="$2" -v what="$1" \
        'BEGIN { printf "%s\t%f\tms\n", what, used / count / 1000 }'
}

# sbatch returns before the scheduler has started the job.
start_each() {
    submit_each <options
    WAIT_SECONDS=120 wait_until have_started "$(wc -l <options)"
}

# cost_of_jobs WHAT < OPTIONS
cost_of_jobs() {
    cat >options
    sdiag --reset >/dev/null
    cost "$1" "$(wc -l <options)" start_each
}

none_in() {
    [[ -z $(squeue -h -t "$1" -o %i) ]]
}

cancel_all() {
    scancel --user=root
    wait_until none_in PD,CF,R,CG
}

# With no jobs. Cancelling them would leave the controller calling on their nodes.
start_afresh() {
    cluster_stop_daemon slurmctld KILL
    rm -r state/*
    cluster_start_controller
}

# How many jobs to time: enough to measure, and few enough to find room.
batch_size() {
    echo $((NODES < 1000 ? NODES : 300))
}

# The same for jobs of up to 8 nodes.
wide_batch_size() {
    echo $(($(batch_size) / (NODES < 1000 ? 12 : 5)))
}

array_starts() {
    sbatch -Q -o /dev/null --array="1-$1" --gres=gpu:2 -c8 job.sh
    wait_until have_started "$1"
}

have_started() {
    sleep 0.2
    [[ $(sdiag | awk '/Jobs started/ { print $3 }') -ge $1 ]]
}

repeat() {
    for _ in $(seq "$1"); do "${@:2}" >/dev/null; done
}

measure_start() {
    local count
    count=$(batch_size)
    bench_cluster
    sample "$count" 1 1 8 | as_options | cost_of_jobs 'Start a GPU job, empty nodes'
    start_afresh
    sample "$count" 2 1 8 | as_options --gpus= | cost_of_jobs 'The same with --gpus'
    start_afresh
    sample "$count" 2 1 8 | as_options '-N1 --gres=gpu:' | cost_of_jobs 'The same with -N1'
    start_afresh
    sdiag --reset >/dev/null
    cost 'Start a task of a job array' $((3 * count)) array_starts $((3 * count))
    start_afresh
    sample "$(wide_batch_size)" 3 16 64 | as_whole_nodes | cost_of_jobs 'Start a GPU job on several nodes'
    start_afresh
    sample "$count" 4 1 8 | awk '{ printf "-c%d -t%d\n", 4 * $1, $2 }' | cost_of_jobs 'Start a job with no GPU'
    cost sinfo 200 repeat 200 sinfo
}

# start_on_new_cluster WHAT [COMMAND...]: the command runs first, unless Slurm is plain.
start_on_new_cluster() {
    bench_cluster
    [[ ${CLUSTER_PLAIN:-} ]] || "${@:2}"
    sample "$(batch_size)" 1 1 4 | as_options | cost_of_jobs "$1"
}

# Plain Slurm has neither, and does the same in each row.
measure_modes() {
    alone start_on_new_cluster 'Start a job of 1 to 4 GPUs'
    MORE_KEYS=ChunkMode=prefer alone start_on_new_cluster 'The same, ChunkMode=prefer'
    start_on_new_cluster 'The same, a drained GPU on every node' drain_every_node
}

# group_lines KEY SIZE: a line of topology.conf for each SIZE nodes.
group_lines() {
    local first
    for ((first = 1; first <= NODES; first += $2)); do
        echo "$1=s$((first / $2)) Nodes=$(node_range "$first" $((first + $2 - 1 < NODES ? first + $2 - 1 : NODES)))"
    done
}

# Jobs of one node, of a few, and of up to 256, each kind on a cluster that is empty again.
cost_in_topology() {
    local count wide=$((NODES < 1024 ? NODES / 4 : 256))
    count=$(batch_size)
    cluster_start_controller
    sample "$count" 1 1 8 | as_options | cost_of_jobs "Start a GPU job, $1"
    start_afresh
    sample "$(wide_batch_size)" 3 16 64 | as_whole_nodes | cost_of_jobs "The same on 2 to 8 nodes, $1"
    start_afresh
    sample $((NODES / wide)) 4 $((wide < 32 ? 8 * wide : 256)) $((8 * wide)) | as_whole_nodes |
        cost_of_jobs "The same on 32 to 256 nodes, $1"
}

# Switches of 20 nodes, under one more.
measure_tree() {
    bench_configure TopologyPlugin=topology/tree
    group_lines SwitchName 20 >topology.conf
    echo "SwitchName=top Switches=s[0-$(((NODES - 1) / 20))]" >>topology.conf
    cost_in_topology tree
}

# Blocks of 16 nodes, which pair up into ever larger ones.
measure_block() {
    slurm_from 24.05 || return 0
    bench_configure TopologyPlugin=topology/block
    group_lines BlockName 16 >topology.conf
    echo BlockSizes=16,32,64,128,256 >>topology.conf
    cost_in_topology blocks
}

# Fills every GPU with random jobs. Keeping each array to a few nodes makes that quick.
fill() {
    local first last others
    for ((first = 1; first <= NODES; first += GROUP)); do
        last=$((first + GROUP - 1 < NODES ? first + GROUP - 1 : NODES))
        others=()
        ((first > 1)) && others+=("$(node_range 1 $((first - 1)))")
        ((last < NODES)) && others+=("$(node_range $((last + 1)) "$NODES")")
        sample $((8 * GROUP)) "$first" 1 8 | awk -v left=$((8 * (last - first + 1))) -v more="-x $(
            IFS=,
            echo "${others[*]}"
        )" '
            $1 <= left { left -= $1; key = $1 " " NR % 4; tasks[key]++; minutes[key] = $2 }
            END {
                if (left) { tasks["1 x"] = left; minutes["1 x"] = 600 }
                for (key in tasks) {
                    split(key, part, " ")
                    printf "%d --array=1-%d --gres=gpu:%d -c%d -t%d %s\n", part[1], tasks[key], part[1],
                        4 * part[1], minutes[key], more
                }
            }' | sort -k1,1rn -k2 | cut -d' ' -f2-
    done | sed 's/$/ job.sh/' | xargs -L1 sbatch -Q -o /dev/null
    wait_until is_filled
}

is_filled() {
    sleep 1
    none_in PD
}

# So that saving what came before is not put down to what is measured.
jobs_are_saved() {
    sleep 1
    [[ -z $(find state/job_state -newermt '6 seconds ago') ]]
}

backfill_figure() {
    sdiag | awk -v label="$1" '/^Backfilling/ { on = 1 } on && index($0, label ":") { print $NF; exit }'
}

backfill_has_cycled() {
    sleep 1
    (($(backfill_figure 'Total cycles') > 0 && $(backfill_figure 'Last depth cycle') >= 1000))
}

measure_backfill() {
    bench_cluster
    fill
    sample 40 5 1 8 | as_options | sed 's/^/--hold -J queued --array=1-25 /' | submit_each
    scontrol release "$(squeue -h -n queued -o %F | sort -u | paste -sd,)"
    sdiag --reset >/dev/null
    wait_until backfill_has_cycled
    printf 'One backfill cycle, 1000 jobs wait\t%se-6\ts\n' "$(backfill_figure 'Last cycle')"
}

fill_nine_tenths() {
    fill
    squeue -hr -o %i | sort -V | awk 'NR % 10 == 0' | xargs scancel
    wait_until none_in CG
    wait_until jobs_are_saved
}

busy_batch_size() {
    echo $(($(batch_size) / (NODES < 1000 ? 5 : 1)))
}

measure_busy() {
    bench_cluster
    fill_nine_tenths
    sample "$(busy_batch_size)" 6 1 8 | as_options | cost_of_jobs 'Start a GPU job, 90% full'
}

measure_preempt() {
    bench_configure PreemptType=preempt/partition_prio PreemptMode=CANCEL
    cluster_add 'PartitionName=high Nodes=ALL PriorityTier=2 PreemptMode=OFF'
    cluster_start_controller
    fill
    wait_until jobs_are_saved
    sample 10 7 1 8 | as_options | sed 's/^/-p high /' | cost_of_jobs 'Preempt for a GPU job'
}

estimate() {
    sbatch --test-only "$@" job.sh 2>&1 | grep -q 'to start at'
}

refuse() {
    ! sbatch -Q -o /dev/null "$@" job.sh 2>/dev/null
}

# Requests that fail on nearly every node: eight sockets with a GPU each, whose CPUs are all in use.
measure_failing() {
    local gpu lines=() keys=ChunkSizes=1,2,4,8
    [[ ${CLUSTER_PLAIN:-} ]] && keys=''
    bench_configure
    sed -i 's/CoresPerSocket=32/Sockets=8 CoresPerSocket=8/' "$SLURM_CONF"
    for gpu in {0..7}; do
        lines+=("Name=gpu Type=a100 File=@$gpu Cores=$((8 * gpu))-$((8 * gpu + 7)) $keys")
    done
    cluster_gres "${lines[@]}"
    cluster_start_controller
    sdiag --reset >/dev/null
    sample 20 8 1 1 | awk -v nodes=$((NODES / 20)) '{ printf "-N%d --ntasks-per-node=64 -t%d\n", nodes, $2 }' >options
    start_each
    cost 'Estimate a bound job, CPUs full' 10 repeat 10 estimate --gres=gpu:1 -c2 --gres-flags=enforce-binding
    cost 'Estimate a total, CPUs full' 10 repeat 10 estimate -n64 --gpus-per-task=1 -c8
    cost 'Refuse a total that lacks cores' 10 repeat 10 refuse -n64 --gpus-per-task=1 -c8 --ntasks-per-socket=2 -N4
    cost 'Refuse a bound job' 10 repeat 10 refuse -n1 --gpus=1 -c9 --gres-flags=enforce-binding
}
