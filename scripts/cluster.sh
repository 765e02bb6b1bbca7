# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# A private Slurm cluster on loopback, for the demo, the tests and the benchmarks. It has its own
# munge key, ports, configuration and state, all under $CLUSTER, and needs root.
#
#   GC_BUILD        the build directory, which says which Slurm to use
#   GC_PLUGINS      our plugins, if not those of the build
#   GC_PRELOAD      the daemons' LD_PRELOAD, if not our library alone
#   GC_CONTROLLER_PRELOAD   what slurmctld preloads as well
#   CLUSTER_PLAIN   if not empty, the cluster is plain Slurm

# shellcheck source=/dev/null
source "${GC_BUILD:?}/testsuite/build.env"
: "${GC_PLUGINS:=$GC_BUILD/plugins}"
export PATH=$GC_BUILD:$GC_SLURM_PREFIX/bin:$GC_SLURM_PREFIX/sbin:$PATH:/usr/sbin

CLUSTER_PORTS=40

# slurm_from RELEASE: whether this Slurm is at least RELEASE, as in 23.11.
slurm_from() {
    local have=${GC_SLURM_RELEASE%.*}
    ((${have/./} >= ${1/./}))
}

# wait_until COMMAND...: polls until it succeeds, for up to $WAIT_SECONDS.
wait_until() {
    local deadline=$((SECONDS + ${WAIT_SECONDS:-60}))
    until "$@"; do
        if ((SECONDS > deadline)); then
            echo "timed out waiting until: $*" >&2
            return 1
        fi
        sleep 0.05
    done
}

# Slurm binds to the address of the host's name. Where that is not loopback, a script starts again
# with this under a private host name: cluster_confine "$0" "$@"
cluster_confine() {
    if ((EUID != 0)); then
        echo "$1: a private cluster needs root" >&2
        exit 1
    fi
    [[ $(getent ahostsv4 "$(uname -n)") == 127.* ]] && return
    exec unshare --uts bash -c 'hostname localhost && exec "$@"' - "$@"
}

# A block of ports below the ephemeral range, ours for as long as the lock file stays open.
cluster_claim_ports() {
    while :; do
        CLUSTER_PORT=$((20000 + RANDOM % 300 * CLUSTER_PORTS))
        exec {CLUSTER_LOCK}>"/run/lock/gpu-chunk-ports.$CLUSTER_PORT"
        flock -n "$CLUSTER_LOCK" &&
            [[ -z $(ss -Hltn "sport >= $CLUSTER_PORT and sport < $((CLUSTER_PORT + CLUSTER_PORTS))") ]] &&
            return
        exec {CLUSTER_LOCK}>&-
    done
}

cluster_create() {
    local plugin_dir=$GC_PLUGINS:$GC_SLURM_PLUGINDIR
    [[ ${CLUSTER_PLAIN:-} ]] && plugin_dir=$GC_SLURM_PLUGINDIR

    CLUSTER=$(mktemp -d -t gpu-chunk.XXXXXX)
    chmod 755 "$CLUSTER"
    mkdir "$CLUSTER"/{state,spool,log,run,dev}
    export CLUSTER SLURM_CONF=$CLUSTER/slurm.conf
    cluster_claim_ports
    CLUSTER_NEXT_PORT=$((CLUSTER_PORT + 4))
    CLUSTER_NODES=()
    cat >"$SLURM_CONF" <<EOF
ClusterName=private
SlurmctldHost=$(uname -n | cut -d. -f1)(127.0.0.1)
SlurmctldPort=$CLUSTER_PORT
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
AuthInfo=socket=$CLUSTER/run/munge
SlurmUser=root
PluginDir=$plugin_dir
StateSaveLocation=$CLUSTER/state
SlurmdSpoolDir=$CLUSTER/spool/%n
SlurmctldPidFile=$CLUSTER/run/slurmctld.pid
SlurmdPidFile=$CLUSTER/run/%n.pid
SlurmctldLogFile=$CLUSTER/log/slurmctld.log
SlurmdLogFile=$CLUSTER/log/%n.log
PlugStackConfig=$CLUSTER/plugstack.conf
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
ReturnToService=2
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
SchedulerType=sched/backfill
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1
GresTypes=gpu
PartitionName=main Nodes=ALL Default=YES
EOF
    if slurm_from 24.05; then
        echo CgroupPlugin=disabled >"$CLUSTER/cgroup.conf"
    else
        echo CgroupPlugin=cgroup/v1 >"$CLUSTER/cgroup.conf"
    fi
}

# cluster_set KEY=VALUE...: sets keys of slurm.conf.
cluster_set() {
    local setting
    for setting; do
        sed -i "/^${setting%%=*}=/d" "$SLURM_CONF"
        echo "$setting" >>"$SLURM_CONF"
    done
}

# cluster_add LINE...: appends to slurm.conf.
cluster_add() {
    printf '%s\n' "$@" >>"$SLURM_CONF"
}

# cluster_nodes NAMES SETTING...: nodes that each get a slurmd. The default is 2 sockets of 8 cores.
cluster_nodes() {
    local name
    for name in $(scontrol show hostnames "$1"); do
        cluster_add "NodeName=DEFAULT Sockets=2 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=16000" \
            "NodeName=$name NodeAddr=127.0.0.1 Port=$((CLUSTER_NEXT_PORT++)) ${*:2}"
        CLUSTER_NODES+=("$name")
    done
}

# cluster_sleeping_nodes NAMES SETTING...: cloud nodes with no slurmd. Their jobs hold GPUs for as
# long as they stay CONFIGURING.
cluster_sleeping_nodes() {
    cluster_set ResumeProgram=/bin/true SuspendProgram=/bin/true SuspendTime=60000 \
        ResumeTimeout=60000 ResumeRate=0 PrivateData=cloud
    cluster_add "NodeName=DEFAULT Sockets=2 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=16000" \
        "NodeName=$1 State=CLOUD $(cluster_no_address) ${*:2}"
}

# Slurm calls on sleeping nodes too. This keeps it from looking up their names, which may be real.
cluster_no_address() {
    echo "NodeAddr=127.0.0.2 Port=$((CLUSTER_PORT + CLUSTER_PORTS - 1))"
}

# cluster_devices PATH...: stand-ins for device files.
cluster_devices() {
    local path
    for path; do
        mkdir -p "${path%/*}"
        ln -sf /dev/null "$path"
    done
}

# cluster_gres LINE...: writes gres.conf. @ stands for $CLUSTER/dev/gpu, of which 0 to 15 exist.
cluster_gres() {
    [[ -L $CLUSTER/dev/gpu0 ]] || cluster_devices "$CLUSTER"/dev/gpu{0..15}
    printf '%s\n' "${@//@/$CLUSTER/dev/gpu}" >"$CLUSTER/gres.conf"
}

# cluster_daemon COMMAND...: runs a daemon in the foreground, as its systemd drop-in would.
cluster_daemon() {
    if [[ ${CLUSTER_PLAIN:-} ]]; then
        "$@"
    else
        LD_PRELOAD=${GC_PRELOAD-$GC_PLUGINS/libgpu_chunk_keys.so} "$@"
    fi
}

# cluster_spawn NAME COMMAND...: the same in the background. bats waits for descriptor 3 to close.
cluster_spawn() {
    (cd "$CLUSTER" && cluster_daemon setsid --fork "${@:2}") </dev/null >>"$CLUSTER/log/$1.out" 2>&1 3>&-
}

cluster_start_munge() {
    [[ -S $CLUSTER/run/munge ]] && return
    (umask 077 && head -c 128 /dev/urandom >"$CLUSTER/munge.key")
    munged --force --socket="$CLUSTER/run/munge" --key-file="$CLUSTER/munge.key" \
        --pid-file="$CLUSTER/run/munged.pid" --log-file="$CLUSTER/log/munged.log" \
        --seed-file="$CLUSTER/run/munged.seed" 2>>"$CLUSTER/log/munged.out" 3>&-
}

cluster_listens() {
    [[ $(ss -Hltn "sport = $1") ]]
}

# Starts MariaDB and slurmdbd. Call it before the controller starts.
cluster_start_accounting() {
    local database=(--no-defaults --user=root --datadir="$CLUSTER/db" --tmpdir="$CLUSTER/run"
        --innodb-log-file-size=8M --innodb-flush-log-at-trx-commit=0)

    [[ -d $CLUSTER/db ]] && return
    mariadb-install-db "${database[@]}" --skip-test-db --auth-root-authentication-method=normal \
        >"$CLUSTER/log/mariadb-install.out" 2>&1
    # An empty database. Creating it makes slurmdbd reuse a handle that MariaDB 11.8's client has cleared.
    mkdir "$CLUSTER/db/slurm_acct_db"
    cluster_start_munge
    CLUSTER_PLAIN=1 cluster_spawn mariadbd mariadbd "${database[@]}" --bind-address=127.0.0.1 \
        --port=$((CLUSTER_PORT + 2)) --socket="$CLUSTER/run/db"
    install -m 600 /dev/stdin "$CLUSTER/slurmdbd.conf" <<EOF
AuthInfo=socket=$CLUSTER/run/munge
CommunicationParameters=NoInAddrAny
DbdHost=localhost
DbdPort=$((CLUSTER_PORT + 3))
LogFile=$CLUSTER/log/slurmdbd.log
PidFile=$CLUSTER/run/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StoragePort=$((CLUSTER_PORT + 2))
EOF
    cluster_set AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=127.0.0.1 \
        AccountingStoragePort=$((CLUSTER_PORT + 3)) "AccountingStoragePass=$CLUSTER/run/munge" \
        AccountingStorageTRES=gres/gpu
    wait_until cluster_listens $((CLUSTER_PORT + 2))
    CLUSTER_PLAIN=1 cluster_spawn slurmdbd slurmdbd -D
    wait_until cluster_listens $((CLUSTER_PORT + 3))
}

# cluster_start_controller [OPTION...]
# shellcheck disable=SC2120
cluster_start_controller() {
    cluster_start_munge
    # Without slurmdbd, the main scheduler of 23.11 and 24.05 finds every job's account invalid.
    [[ $GC_SLURM_RELEASE =~ ^(23\.11|24\.05)\. ]] && cluster_start_accounting
    GC_PRELOAD=${GC_PRELOAD-$GC_PLUGINS/libgpu_chunk_keys.so}${GC_CONTROLLER_PRELOAD:+ $GC_CONTROLLER_PRELOAD} \
        cluster_spawn slurmctld slurmctld -D "$@"
    wait_until cluster_listens "$CLUSTER_PORT"
    wait_until squeue -h >/dev/null
}

# cluster_start_node NAME [OPTION...]
cluster_start_node() {
    mkdir -p "$CLUSTER/spool/$1"
    cluster_spawn "$1" slurmd -D -N "$@"
}

# A node that was drained as it registered counts too.
cluster_node_is_up() {
    local state
    state=$(scontrol show node "$1" 2>/dev/null) || return
    [[ $state == *INVALID_REG* || ! $state =~ SlurmdStartTime=None|NOT_RESPONDING|UNKNOWN ]]
}

cluster_start() {
    local name
    cluster_start_controller
    for name in "${CLUSTER_NODES[@]}"; do
        cluster_start_node "$name"
    done
    for name in "${CLUSTER_NODES[@]}"; do
        wait_until cluster_node_is_up "$name"
    done
}

cluster_has_ended() {
    [[ ! -e /proc/$1 || $(<"/proc/$1/stat") == *') Z '* ]] 2>/dev/null
}

# After a reconfigure, later releases run under a new process id.
cluster_daemons_run() {
    local name
    for name in slurmctld "${CLUSTER_NODES[@]}"; do
        [[ -s $CLUSTER/run/$name.pid ]] && ! cluster_has_ended "$(<"$CLUSTER/run/$name.pid")" || return
    done
}

# cluster_has_stopped NAME PID. A slurmd of 22.05 that is told to stop while it reconfigures goes on to
# wait for a connection, with or without our plugins, so it is told again.
cluster_has_stopped() {
    cluster_has_ended "$2" && return
    [[ $1 == slurm* ]] || kill -TERM "$2" 2>/dev/null
    return 1
}

# cluster_stop_daemon NAME [SIGNAL]: NAME is slurmctld or a node.
cluster_stop_daemon() {
    local pid
    pid=$(<"$CLUSTER/run/$1.pid")
    kill -"${2:-TERM}" "$pid"
    wait_until cluster_has_stopped "$1" "$pid"
}

cluster_with_descendants() {
    local pid children
    for pid; do
        echo "$pid"
        mapfile -t children < <(pgrep -P "$pid")
        cluster_with_descendants "${children[@]}"
    done
}

# The cluster's daemons and steps are the programs of these names that hold one of its logs open.
cluster_processes() {
    local pid
    for pid in $(pgrep ^slurm; pgrep -x munged; pgrep -x mariadbd); do
        if [[ $(readlink /proc/"$pid"/fd/* 2>/dev/null) == *"$CLUSTER/log/"* ]]; then
            cluster_with_descendants "$pid"
        fi
    done
}

cluster_kill_all() {
    local pids
    mapfile -t pids < <(cluster_processes)
    ((${#pids[@]})) || return 0
    kill -KILL "${pids[@]}" 2>/dev/null
    return 1
}

cluster_destroy() {
    [[ ${CLUSTER:-} ]] || return 0
    wait_until cluster_kill_all
    rm -rf "$CLUSTER"
    exec {CLUSTER_LOCK}>&-
    unset CLUSTER
}

job_has_left() {
    [[ -z $(squeue -h -j "$1" 2>/dev/null) ]]
}

# job_gpus ID: where a job's GPUs are, as in "n1:0,1 n2:4,5".
job_gpus() {
    local line indexes node placed=()
    while read -r line; do
        indexes=$(grep -oP 'gpu[^(]*\(IDX:\K[-,0-9]+' <<<"$line" | paste -sd,)
        [[ $indexes ]] || continue
        indexes=$(scontrol show hostnames "[$indexes]" | sort -n | paste -sd,)
        line=${line#Nodes=}
        for node in $(scontrol show hostnames "${line%% *}"); do
            placed+=("$node:$indexes")
        done
    done < <(scontrol -d show job "$1" | grep '^ *Nodes=')
    echo "${placed[*]}"
}
