#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The keys are never accepted and then ignored.

load helpers

chunked_node() {
    cluster_nodes n1 Gres=gpu:8
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    mkdir spool/n1
}

both_stop() {
    daemon_stops "$1" slurmd -D -N n1
    daemon_stops "$1" slurmctld -D
}

# with_foreign PLUGIN: a copy of our plugins in which that one is for the next micro release.
with_foreign() {
    local offset
    cp -r "$GC_PLUGINS" plugins
    GC_PLUGINS=$CLUSTER/plugins
    cluster_set "PluginDir=$GC_PLUGINS:$GC_SLURM_PLUGINDIR"
    offset=$(objdump -DF -j .rodata "plugins/$1" |
        grep -oP '^\w+ <plugin_version(@@Base)?> .File Offset: \K0x\w+')
    printf '%b' "\\x$(printf %x $((${GC_SLURM_RELEASE##*.} + 1)))" |
        dd of="plugins/$1" bs=1 seek=$((offset)) conv=notrunc status=none
}

@test "PluginDir without our directory stops both daemons" {
    chunked_node
    cluster_set "PluginDir=$GC_SLURM_PLUGINDIR"
    both_stop "set PluginDir=$GC_PLUGINS:$GC_SLURM_PLUGINDIR"
}

@test "PluginDir with our directory last stops both daemons" {
    chunked_node
    cluster_set "PluginDir=$GC_SLURM_PLUGINDIR:$GC_PLUGINS"
    both_stop "set PluginDir=$GC_PLUGINS:$GC_SLURM_PLUGINDIR"
}

@test "keys in an included file count as keys" {
    chunked_node
    mv gres.conf gpus.conf
    echo 'Include gpus.conf' >gres.conf
    cluster_set "PluginDir=$GC_SLURM_PLUGINDIR"
    both_stop 'set PluginDir='
}

@test "another SelectType stops both daemons" {
    chunked_node
    cluster_set SelectType=select/linear SelectTypeParameters=CR_Memory
    both_stop 'set SelectType=select/cons_tres'
}

@test "sched/builtin stops both daemons" {
    chunked_node
    cluster_set SchedulerType=sched/builtin
    both_stop 'set SchedulerType=sched/backfill'
}

@test "a gres plugin for another Slurm stops both daemons" {
    chunked_node
    with_foreign gres_gpu.so
    both_stop 'gres_gpu.so was built for another Slurm release'
}

@test "a select plugin for another Slurm stops the controller" {
    chunked_node
    with_foreign select_cons_tres.so
    daemon_stops 'select_cons_tres.so was built for another Slurm release' slurmctld -D
}

@test "without the preload neither daemon starts" {
    chunked_node
    GC_PRELOAD='' daemon_stops 'unrecognized key: ChunkSizes' slurmd -D -N n1
    GC_PRELOAD='' daemon_stops 'LD_PRELOAD=' slurmctld -D
}

@test "chunks that only the state file knows of guard the controller too" {
    gpu_cluster n1
    wait_until grep -qs sizes= state/gpu_chunk_state
    cluster_stop_daemon slurmctld
    cluster_gres 'Name=gpu File=@[0-7]'
    GC_PRELOAD='' daemon_stops 'start slurmctld with LD_PRELOAD=' slurmctld -D
    cluster_set "PluginDir=$GC_SLURM_PLUGINDIR"
    daemon_stops 'set PluginDir=' slurmctld -D
}

@test "a controller without our plugins drains a chunked node" {
    cluster_nodes n1 Gres=gpu:8
    cluster_gres 'Name=gpu File=@[0-7]'
    cluster_set "PluginDir=$GC_SLURM_PLUGINDIR"
    CLUSTER_PLAIN=1 cluster_start_controller
    cluster_set "PluginDir=$GC_PLUGINS:$GC_SLURM_PLUGINDIR"
    cluster_gres "Name=gpu File=@[0-7] $PERMUTED"
    cluster_start_node n1
    wait_until node_shows n1 'Could not unpack gres data'
    node_shows n1 DRAIN
}

@test "with no keys, either half of the install alone is plain Slurm" {
    GC_PRELOAD='' gpu_cluster n1 ''
    gets n1:0,1,2 --gres=gpu:3
    cluster_stop_daemon n1
    cluster_stop_daemon slurmctld
    cluster_set "PluginDir=$GC_SLURM_PLUGINDIR"
    cluster_start
    gets n1:0,1,2 --gres=gpu:3
}

# configure_with MAJOR MINOR MICRO
configure_with() {
    mkdir -p source/src/slurmctld
    printf '  Major:\t%s\n  Minor:\t%s\n  Micro:\t%s\n' "$@" >source/META
    run ! "$BATS_TEST_DIRNAME/../../configure" --with-slurm="$GC_SLURM_PREFIX" \
        --with-slurm-source="$CLUSTER/source"
}

@test "configure refuses the source of another release, and of one with the keys built in" {
    IFS=. read -r major minor micro <<<"$GC_SLURM_RELEASE"
    configure_with "$major" "$minor" $((micro + 1))
    has "$output" "but the installed Slurm is $GC_SLURM_RELEASE"
    configure_with 26 11 0
    has "$output" 'has ChunkSizes and ChunkOrder built in'
}

exports_of() {
    nm -D --defined-only "$GC_PLUGINS/$1" | awk '{ print $3 }' | LC_ALL=C sort | xargs
}

@test "only the entry points are exported" {
    same "$(exports_of gres_gpu.so)" 'gpu_chunk_daemon_hooks gres_p_node_config_load plugin_version'
    same "$(exports_of select_cons_tres.so)" \
        "fini gpu_chunk_layout_of init plugin_version $(echo select_p_{job_{expand,fini,resized,resume,suspend,test},node_init,reconfigure,select_nodeinfo_set{,_all}})"
    same "$(exports_of job_submit_gpu_chunk.so)" \
        'fini init job_modify job_submit plugin_name plugin_type plugin_version'
    same "$(exports_of libgpu_chunk_keys.so)" \
        'fopen gpu_chunk_keys_follow gpu_chunk_keys_show gres_g_node_config_load gres_init gres_node_config_pack gres_node_config_unpack gres_node_config_validate slurm_send_rc_msg'
}
