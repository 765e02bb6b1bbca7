# SPDX-License-Identifier: GPL-2.0-or-later
# Prometheus alerts for the metrics of "gpu-chunk status --prometheus". See monitoring.md.
groups:
  - name: gpu-chunk
    rules:
      - alert: GpuChunkMetricsMissing
        expr: absent(gpu_chunk_nodes)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: gpu-chunk status writes no metrics, so no other alert of this group can fire.

      - alert: GpuChunkLayoutsLost
        expr: >-
          gpu_chunk_nodes{chunked="false"} > gpu_chunk_nodes{chunked="false"} offset 1h
          and ignoring (chunked)
          gpu_chunk_nodes{chunked="true"} < gpu_chunk_nodes{chunked="true"} offset 1h
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Nodes that had chunks an hour ago show none. Run gpu-chunk check.

      - alert: GpuChunkGpusStranded
        expr: gpu_chunk_stranded_gpus / sum without (state) (gpu_chunk_gpus) > 0.1
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of the GPUs are free, but in no chunk that a waiting job needs."

      - alert: GpuChunkGpuDrainedLong
        expr: time() - gpu_chunk_drained_since_seconds > 3 * 86400
        labels:
          severity: info
        annotations:
          summary: "GPU {{ $labels.gpu }} of {{ $labels.node }} has been drained for over three days: {{ $labels.reason }}"

      # Where ChunkMode=prefer is in use some jobs are unaligned by design: drop this one.
      - alert: GpuChunkJobsUnaligned
        expr: gpu_chunk_running_jobs{aligned="false"} > gpu_chunk_running_jobs{aligned="false"} offset 1h
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: More running jobs hold GPUs that are no chunk than an hour ago.
