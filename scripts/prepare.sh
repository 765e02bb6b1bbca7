# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# From a fresh Debian machine to a build, for the scripts beside this one. To use another Slurm or
# other options, configure a build directory yourself and name it in GC_BUILD.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# install_packages NAME...: installs those that are missing. It starts no service, and leaves a
# Slurm that is already there at its version.
install_packages() {
    local name slurm missing=()
    slurm=$(dpkg-query -W -f '${Version}' slurm-wlm-basic-plugins 2>/dev/null) || :
    for name; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] && continue
        [[ $slurm && $name == *slurm* ]] && name+="=$slurm"
        missing+=("$name")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        echo "$0: run this as root, or first install: ${missing[*]}" >&2
        exit 1
    fi
    echo "Installing ${missing[*]}"
    apt-get -qq update
    SYSTEMD_OFFLINE=1 DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends --no-remove "${missing[@]}" >/dev/null
}

# prepare_build [PACKAGE...]: installs, configures and builds, and exports GC_BUILD.
prepare_build() {
    if [[ -z ${GC_BUILD:-} ]]; then
        if command -v scontrol >/dev/null && ! dpkg-query -L slurm-client &>/dev/null; then
            echo "$0: this machine's Slurm is not Debian's: configure a build for it" \
                "(see docs/install.md) and name that directory in GC_BUILD" >&2
            exit 1
        fi
        GC_BUILD=$TOP/build
        install_packages autoconf automake gcc libc6-dev make pkgconf dpkg-dev check libhwloc-dev \
            libdrm-dev libjson-c-dev libslurm-dev slurm-client slurmctld slurmd munge iproute2 \
            procps jq "$@"
        "$TOP/scripts/slurm-source" "$GC_BUILD/slurm"
        [[ -x $TOP/configure ]] || (cd "$TOP" && autoreconf -i 2>&1 | sed '/installing/d')
        if [[ ! $GC_BUILD/Makefile -nt $GC_BUILD/slurm/.version ]]; then
            (cd "$GC_BUILD" && ../configure -q --with-slurm-source=slurm ${CI:+--enable-werror})
        fi
    fi
    GC_BUILD=$(cd "$GC_BUILD" && pwd)
    export GC_BUILD
    echo "Building in $GC_BUILD"
    make -s -C "$GC_BUILD" -j"$(nproc)" V=0 >/dev/null
}

# run_bats ARGUMENT...: runs tests, and ends with their counts.
run_bats() {
    local status=0
    # The tests mostly wait for daemons, so many can run at once.
    bats --formatter tap --print-output-on-failure --jobs "${GC_JOBS:-$((3 * $(nproc)))}" "$@" |
        tee "$GC_BUILD/bats.tap" || status=$?
    awk '/^not ok/ { failed++ } /^ok/ { / # skip/ ? skipped++ : passed++ }
        END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }' "$GC_BUILD/bats.tap"
    return "$status"
}

run_unit_tests() {
    make -s -C "$GC_BUILD" -j"$(nproc)" check VERBOSE=1 | grep -v '^  [A-Z]\+ '
}

# Puts promtool in the build directory. Debian 12 has it only in the package of the Prometheus server,
# whose install would enable a service, so the package is unpacked and not installed.
prepare_promtool() {
    local work package=prometheus
    command -v promtool >/dev/null || [[ -x $GC_BUILD/promtool ]] && return
    work=$(mktemp -d)
    [[ $(apt-cache madison prometheus) ]] || apt-get -qq update
    [[ $(apt-cache madison promtool) ]] && package=promtool
    (cd "$work" && apt-get -qq -o APT::Sandbox::User=root download "$package")
    dpkg-deb --fsys-tarfile "$work"/*.deb | tar -xC "$work" ./usr/bin/promtool
    mv "$work/usr/bin/promtool" "$GC_BUILD"
    rm -r "$work"
}
