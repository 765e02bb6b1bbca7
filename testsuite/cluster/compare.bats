#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A short run of the differential fuzzer, which starts clusters of its own.

load helpers

@test "random requests fare as well as on plain Slurm" {
    run -0 "$BATS_TEST_DIRNAME/../../scripts/compare" --requests 512 --per-setup 64 --seed 1 --jobs 2
    has "$output" '512 requests, '
    has "$output" ', 0 findings'
}
