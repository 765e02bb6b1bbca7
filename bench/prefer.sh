# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# How many jobs ChunkMode=prefer leaves unaligned, under the churn of placement.sh.

# unaligned_in SHAPE: how many of the jobs for 2 and 4 GPUs that started were in no chunk.
unaligned_in() {
    churn_seeds "$1" | awk '{ several += $3; aligned += $4 } END { print several - aligned " of " several }'
}

measure_prefer() {
    local live shape
    echo '| Jobs at a time | Unaligned, plain Slurm | With ChunkMode=prefer |'
    for live in 18 24; do
        shape="6 8 2 32 $live 2 8 32 6"
        echo "| $live | $(CLUSTER_PLAIN=1 unaligned_in "$shape") |" \
            "$(CHURN_MODE=prefer unaligned_in "$shape") |"
    done
}
