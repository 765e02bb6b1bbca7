#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# With no chunk keys, our merge against that of plain Slurm, on generated nodes.

load helpers
load machines

export HWLOC_SYNTHETIC='package:2 core:8 pu:1'

# links_row RANK COUNT: sets ROW.
links_row() {
    local i
    ROW=
    for ((i = 0; i < $2; i++)); do
        ROW+=${ROW:+,}$((i == $1 ? -1 : (i ^ $1) % 3))
    done
}

# configure_gpu: adds to gres.conf what generate's variables say of one GPU, or something else.
configure_gpu() {
    local how line="Name=gpu ${type:+Type=$type} $flags"
    draw how plain plain cores links "${faults[@]}"
    case $how in
    plain) echo "$line $key=$file" ;;
    cores) echo "$line $key=$file Cores=$cores" ;;
    links) echo "$line $key=$file Links=$ROW" ;;
    other-cores) echo "$line $key=$file Cores=0-15" ;;
    other-links) echo "$line $key=$file Links=7,-1" ;;
    undetected) echo "$line File=$CLUSTER/dev/gpu$((40 + i))" ;;
    unclaimed) return ;;
    esac >>gres.conf
    counts[${type:--}]=$((${counts[${type:--}]:-0} + 1))
}

# generate SEED [FAULT...]: writes gres.conf and fake_gpus.conf, and sets GRES for slurm.conf.
generate() {
    local i count typed linked flags name type cores file key tail minors ranks faults=("${@:2}")
    local -A counts=()
    seed_draws "$1"
    draw count 2 3 4 6 12
    draw typed yes yes ''
    draw linked yes yes ''
    draw flags '' '' Flags=amd_gpu_env Flags=nvidia_gpu_env,opencl_env Flags=no_gpu_env
    shuffle minors "$count"
    shuffle ranks "$count"
    : >gres.conf 2>fake_gpus.conf
    for ((i = 0; i < count; i++)); do
        draw name nvidia_a10:a10 nvidia_a100:a100 NVIDIA_A100:a100 t4:t4 ${2:+'(null):t4' t4:v100}
        draw cores 0-7 8-15
        draw tail '' '|(null)|nvidia_gpu_env' "|GPU-$i|nvidia_gpu_env" '|(null)|amd_gpu_env'
        draw key File File File File MultipleFiles
        type=${typed:+${name#*:}} file=$CLUSTER/dev/gpu${minors[i]}
        [[ $key == File ]] || file+=,$CLUSTER/dev/gpu$((20 + i))
        links_row "${ranks[i]}" "$count"
        configure_gpu
        [[ $linked ]] || ROW='(null)'
        [[ $2 ]] && draw cores "$cores" "$cores" "$cores" '(null)'
        echo "${name%:*}|16|$cores|$ROW|$file$tail" >>fake_gpus.conf
    done
    draw tail keep keep keep drop
    [[ $tail == keep ]] || : >gres.conf
    GRES=
    for type in "${!counts[@]}"; do
        draw i 0 0 ${2:+1}
        GRES+=${GRES:+,}gpu:$type:$((counts[$type] + i))
    done
    GRES=${GRES//:-:/:}
}

# twins SEED [FAULT...]: the node ourSEED and the node plainSEED, each with files of its own.
twins() {
    local node
    generate "$@"
    for node in "our$1" "plain$1"; do
        mkdir "$node"
        cp gres.conf fake_gpus.conf cgroup.conf "$node"
        cluster_add "NodeName=$node NodeAddr=127.0.0.1 Port=$((CLUSTER_NEXT_PORT++))\
 Sockets=2 CoresPerSocket=8 RealMemory=16000 ${GRES:+Gres=$GRES}"
    done
    rm gres.conf fake_gpus.conf
}

# as NODE COMMAND...: runs one of the cluster's functions as that node would.
as() {
    local plain=
    cp slurm.conf "$1"
    if [[ $1 == plain* ]]; then
        plain=1
        sed -i "s|^PluginDir=.*|PluginDir=$GC_SLURM_PLUGINDIR|" "$1/slurm.conf"
    fi
    SLURM_CONF=$CLUSTER/$1/slurm.conf CLUSTER_PLAIN=$plain "${@:2}"
}

# What "slurmd -G" makes of a node.
listing() {
    { as "$1" slurmd_lists "$1" 2>&1 || echo "Gres Name=failed"; } |
        grep -o 'Gres Name=.*' || :
}

# compare_listings FIRST LAST. Bats' tracing of each command would take most of the time.
compare_listings() (
    local seed records=0 ours
    trap - DEBUG
    cluster_start_munge
    cluster_devices dev/gpu{0..51}
    for ((seed = $1; seed <= $2; seed++)); do
        twins "$seed" other-cores other-links undetected unclaimed
        ours=$(listing "our$seed")
        same "$ours" "$(listing "plain$seed")" || { tail -n 20 "our$seed"/{gres,fake_gpus}.conf && false; }
        records=$((records + $(grep -c File= <<<"$ours" || :)))
    done
    ((records > 2 * ($2 - $1)))
)

@test "slurmd -G lists the same GPUs" {
    compare_listings 1 "${GC_SEEDS:-40}"
}

# The GPU variables that a job for two GPUs has on a node, everywhere.
environments() {
    local job
    job=$(sbatch --parsable -w "$1" -n2 --gres=gpu:2 -o /dev/null --wrap "./record batch
        srun -n1 ./record step; srun -n1 --gres=gpu:1 ./record part
        srun -n2 --gpu-bind=map_gpu:1,0 ./record task")
    wait_until test -s "$1.epilog_slurmd"
    wait_until job_has_left "$job"
    grep . "$1".{prolog_slurmd,batch,step0,part0,task0,task1,epilog_slurmd} | sed "s/^$1//"
}

@test "jobs, steps, tasks, prologs and epilogs get the same variables" {
    local seed node seeds=(1 2 3 4 5 6) runs=()
    cat >record <<EOF
#!/bin/sh
case \$1 in batch | '') place=\${1:-\$SLURM_SCRIPT_CONTEXT} ;; *) place=\$1\$SLURM_PROCID ;; esac
{ echo ran; env | grep -E '^(CUDA|ROCR|GPU_DEVICE|ZE_|SLURM_(JOB_GPUS|STEP_GPUS|GPUS_ON))' | sort; } \
    >$CLUSTER/\$SLURMD_NODENAME.\$place
EOF
    chmod +x record
    cluster_set "Prolog=$CLUSTER/record" "Epilog=$CLUSTER/record" DebugFlags=NO_CONF_HASH
    cluster_devices dev/gpu{0..31}
    for seed in "${seeds[@]}"; do
        twins "$seed"
    done
    cluster_start_controller
    for node in "${seeds[@]/#/our}" "${seeds[@]/#/plain}"; do
        as "$node" cluster_start_node "$node"
        { wait_until cluster_node_is_up "$node" && environments "$node"; } >"$node.all" &
        runs+=($!)
    done
    for node in "${runs[@]}"; do
        wait "$node"
    done
    for seed in "${seeds[@]}"; do
        same "$(<"our$seed.all")" "$(<"plain$seed.all")"
        has "$(<"our$seed.all")" .batch:SLURM_GPUS_ON_NODE=2
        logged "our$seed" 'gpu_chunk: version'
        run ! logged "plain$seed" gpu_chunk:
    done
    has "$(cat our*.all)" .task1:CUDA_VISIBLE_DEVICES=
    has "$(cat our*.all)" .epilog_slurmd:ROCR_VISIBLE_DEVICES=
}
