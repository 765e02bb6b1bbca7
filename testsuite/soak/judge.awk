# SPDX-License-Identifier: GPL-2.0-or-later
# Judges a soak from Slurm's job completion log and from snapshots of "scontrol -o -d show".
# It shares no code with the plugins.

function fault(text) {
    print "fault: " text
    faults++
}

function field(name, text) {
    if (!match(" " text, " " name "=[^ ]*"))
        return ""
    return substr(" " text, RSTART + length(name) + 2, RLENGTH - length(name) - 2)
}

# Turns "0-2,5" into the keys of `set`, and returns how many there are.
function expand(list, set,    parts, ends, i, n, count) {
    split("", set)
    for (i = split(list, parts, ","); i; i--) {
        split(parts[i] "-" parts[i], ends, "-")
        for (n = ends[1] + 0; n <= ends[2] + 0; n++) {
            set[n] = 1
            count++
        }
    }
    return count
}

# The list in "gpu:2(IDX:0,4)", or the GPUs with shares taken in "shard:1(0/2,1/2)".
function indexes(text,    shares, i, list) {
    gsub(/^.*\((IDX:)?|\).*$/, "", text)
    if (text !~ /\//)
        return text
    for (i = split(text, shares, ","); i; i--)
        if (shares[i] !~ /^0\//)
            list = (i - 1) (list == "" ? "" : ",") list
    return list
}

# Whether the GPUs are whole smallest chunks inside one chunk, which without rounding they fill.
function aligned(layout, gpus, count,    sizes, order, n, i, span, chunk, in_unit) {
    if (layout == "")
        return 1
    gsub(/[:;]/, " ", layout)
    n = split(field("order", layout), order, "/")
    span = n
    for (i = split(field("sizes", layout), sizes, "/"); i; i--)
        if (sizes[i] + 0 >= count)
            span = sizes[i] + 0
    if (span != count && field("round", layout) != "up")
        return 0
    chunk = -1
    for (i = 0; i < n; i++) {
        if (!(order[i + 1] in gpus))
            continue
        if (chunk >= 0 && chunk != int(i / span))
            return 0
        chunk = int(i / span)
        in_unit[int(i / sizes[1])]++
    }
    for (i in in_unit)
        if (in_unit[i] != sizes[1])
            return 0
    return 1
}

function judge_placement(job, node, list,    gpus, count, key, parts) {
    count = expand(list, gpus)
    placements++
    for (key in shown_in) {
        split(key, parts, SUBSEP)
        if (parts[1] == node && shown_in[key] >= snapshot - 1 && aligned(parts[2], gpus, count))
            return
    }
    fault("job " job " holds GPUs " list " of " node ", which are no chunk")
}

# Times are in whole seconds, so within the second of a drain the snapshot that follows it tells.
function judge_start(job, start, node, gpu) {
    if (!((node, gpu) in drained_at) || (job, node, gpu) in start_judged)
        return
    start_judged[job, node, gpu] = 1
    if (start > drained_at[node, gpu] || (start == drained_at[node, gpu] && snapshot > drained_in[node, gpu]))
        fault("job " job " started on GPU " gpu " of " node ", which was drained")
}

function hold(job, start, node, list, shares,    gpus, gpu) {
    expand(list, gpus)
    for (gpu in gpus) {
        judge_start(job, start, node, gpu)
        if ((node, gpu) in holder && !(shares && shared[node, gpu]))
            fault("jobs " holder[node, gpu] " and " job " both hold GPU " gpu " of " node)
        holder[node, gpu] = job
        shared[node, gpu] = shares
    }
    if (!shares && !((job, node, list) in judged))
        judged[job, node, list] = waiting[job, node, list] = 1
}

FILENAME == ARGV[1] {
    ended[field("JobId", $0)] = ended[field("ArrayJobId", $0)] = 1
    next
}

$1 == "Submitted" { submitted[$2] = 1 }
$1 == "Snapshot" { snapshot++; split("", holder) }
$1 == "Finally" { finally = 1 }

$1 == "Drained" && !(($2, $3) in drained_at) {
    drained_at[$2, $3] = $4
    drained_in[$2, $3] = snapshot + 1
    drains++
}

$1 == "Resumed" {
    for (gpu = 0; gpu < 8; gpu++)
        delete drained_at[$2, gpu]
}

/^NodeName=/ {
    sub(/ Comment=/, " ")
    node = field("NodeName", $0)
    shown_in[node, field("GresChunks", $0)] = snapshot
    for (gpu = 0; gpu < 8 && field("GresChunks", $0) != ""; gpu++)
        if (((node, gpu) in drained_at) != (("," field("GresDrained", $0)) ~ ("," gpu ";")))
            fault(node " is wrong about whether GPU " gpu " is drained")
    if (finally && (field("CPUAlloc", $0) + field("AllocMem", $0) || field("GresUsed", $0) ~ /:[1-9][0-9]*\(/))
        fault("counts are not back to zero: " field("NodeName", $0) " " field("GresUsed", $0))
}

/^JobId=/ {
    for (i = 2; i <= NF; i++) {
        if ($i ~ /^Nodes=/) {
            names = $i
            gsub(/^Nodes=|[n[\]]/, "", names)
        } else if ($i ~ /^GRES=(gpu|shard).*(IDX:[0-9]|\/)/) {
            list = indexes($i)
            expand(names, numbers)
            for (number in numbers)
                hold(field("JobId", $1), field("StartTime", $0), "n" number, list, $i ~ /^GRES=shard/)
        }
    }
}

$1 == "Done" {
    for (key in waiting) {
        split(key, parts, SUBSEP)
        judge_placement(parts[1], parts[2], parts[3])
    }
    split("", waiting)
}

END {
    for (job in submitted) {
        jobs++
        if (!(job in ended))
            fault("job " job " is lost")
    }
    if (!finally || !placements)
        fault("the record is incomplete")
    printf "%d jobs, %d placements judged, %d drains, %d faults\n", jobs, placements, drains, faults
    exit faults != 0
}
