#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The .deb under a real systemd, with Debian's own units. scripts/test-packages runs these, and
# gives GC_DEB, and GC_UPDATED_DEB for the Slurm GC_UPDATE that apt offers. That test comes last.

load ../cluster/helpers

KEYS_LIBRARY=/usr/lib/slurm-gpu-chunk/libgpu_chunk_keys.so

setup_file() {
    same "$(</run/systemd/container)" gpu-chunk
    # Packages restart their services, as on a real machine.
    mount --bind /bin/true /usr/sbin/policy-rc.d
}

setup() {
    CLUSTER_PLAIN=1 cluster_create
    cd "$CLUSTER" || return
    cluster_set SlurmUser=slurm
    cluster_nodes n1 NodeHostname=localhost Gres=gpu:8
    cluster_gres 'Name=gpu File=@[0-7]'
    cluster_start_munge
    chown slurm state log run
    mount --bind "$CLUSTER" /etc/slurm
    echo 'SLURMD_OPTIONS="-N n1"' >/etc/default/slurmd
    restart_services
    apt_get install "$GC_DEB"
}

teardown() {
    [[ ${BATS_TEST_COMPLETED:-} ]] || journalctl --no-pager -n 30 -u slurmd -u slurmctld
    systemctl stop slurmd slurmctld
    cluster_set "PluginDir=$GC_SLURM_PLUGINDIR"
    apt_get purge slurm-gpu-chunk
    rm -rf /etc/systemd/system/slurm{d,ctld}.service.d
    systemctl daemon-reload
    umount /etc/slurm
    cluster_destroy
}

apt_get() {
    env -u SLURM_CONF DEBIAN_FRONTEND=noninteractive apt-get -qq -o Dpkg::Use-Pty=0 "$@"
}

restart_services() {
    systemctl reset-failed
    systemctl restart slurmctld
    systemctl restart slurmd
    wait_until cluster_node_is_up n1
}

switch_on() {
    cluster_set "PluginDir=/usr/lib/slurm-gpu-chunk:$GC_SLURM_PLUGINDIR"
    restart_services
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    scontrol reconfigure
    wait_until node_shows n1 GresChunks
}

main_pid() {
    systemctl show --value -p MainPID "$1"
}

preload_of() {
    tr '\0' '\n' <"/proc/$(main_pid "$1")/environ" | sed -n 's/^LD_PRELOAD=//p'
}

# drop_in LINE: what "systemctl edit" writes, for both daemons.
drop_in() {
    local unit
    for unit in slurmctld slurmd; do
        printf '[Service]\n%s\n' "$1" |
            install -D -m 644 /dev/stdin "/etc/systemd/system/$unit.service.d/override.conf"
    done
    systemctl daemon-reload
}

# both_preload VALUE: after a restart the daemons have exactly this, and chunks work.
both_preload() {
    restart_services
    same "$(preload_of slurmctld) $(preload_of slurmd)" "$1 $1"
    gets n1:0,4 --gres=gpu:2
}

@test "a site's LD_PRELOAD and ours are both in force" {
    switch_on
    both_preload "$KEYS_LIBRARY"

    drop_in 'Environment="LD_PRELOAD=libanl.so.1 libutil.so.1"'
    both_preload "$KEYS_LIBRARY:libanl.so.1 libutil.so.1"
    has "$(<"/proc/$(main_pid slurmd)/maps")" libanl.so

    echo LD_PRELOAD=libutil.so.1 >site.env
    drop_in "EnvironmentFile=$CLUSTER/site.env"
    both_preload "$KEYS_LIBRARY:libutil.so.1"

    drop_in ''
    echo LD_PRELOAD=libanl.so.1 >>/etc/default/slurmd
    restart_services
    same "$(preload_of slurmctld) $(preload_of slurmd)" "$KEYS_LIBRARY $KEYS_LIBRARY:libanl.so.1"
    same "$(srun --gres=gpu:2 printenv LD_PRELOAD 2>/dev/null)" ''
}

@test "slurmd -G runs by hand with the preload" {
    switch_on
    run -0 env "LD_PRELOAD=$KEYS_LIBRARY" slurmd -N n1 -G
    has "$output" 'GresChunks=gpu:sizes=1/2/4/8;order=0/4/2/6/1/5/3/7'
}

@test "the package is removed only when that loses no job" {
    switch_on
    JOB_SCRIPT='until [ -e removed ]; do sleep 0.1; done; srun touch step-ran' holds n1:0,4 --gres=gpu:2
    local running=$JOB

    cluster_gres 'Name=gpu File=@[0-7]'
    scontrol reconfigure
    wait_until node_lacks n1 GresChunks
    run ! apt_get remove slurm-gpu-chunk
    has "$output" 'PluginDir in /etc/slurm/slurm.conf names /usr/lib/slurm-gpu-chunk'

    cluster_set "PluginDir=$GC_SLURM_PLUGINDIR"
    run ! apt_get remove slurm-gpu-chunk
    has "$output" 'Restart slurmd first'
    srun --gres=gpu:3 true

    restart_services
    apt_get remove slurm-gpu-chunk
    [[ ! -e /usr/lib/slurm-gpu-chunk ]]
    srun --gres=gpu:3 true
    touch removed
    wait_until job_is "$running" COMPLETED
    [[ -e step-ran ]]

    restart_services
    same "$(preload_of slurmctld)$(preload_of slurmd)" ''
}

@test "an update of Slurm is one apt transaction, under a running job" {
    switch_on
    holds n1:0,4 --gres=gpu:2
    local running=$JOB controller node
    controller=$(main_pid slurmctld) node=$(main_pid slurmd)

    apt_get install --no-remove "$GC_UPDATED_DEB"
    same "$(dpkg-query -W -f '${Version} ' slurmd slurmctld)" "$GC_UPDATE $GC_UPDATE "
    [[ $(main_pid slurmctld) != "$controller" && $(main_pid slurmd) != "$node" ]]
    systemctl is-active slurmctld
    systemctl is-active slurmd
    holds n1:2,6 --gres=gpu:2
    job_is "$running" RUNNING
}
