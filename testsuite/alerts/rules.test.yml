# SPDX-License-Identifier: GPL-2.0-or-later
# For "promtool test rules". Each alert has a case in which it fires and one in which it must not.
rule_files:
  - ../../etc/gpu-chunk.rules.yml
evaluation_interval: 5m
tests:
  - interval: 5m
    input_series:
      # Two nodes lose their chunks in cluster a, and cluster b gains two that never had any.
      - {series: 'gpu_chunk_nodes{instance="a",chunked="true"}', values: 10x23 8x12}
      - {series: 'gpu_chunk_nodes{instance="a",chunked="false"}', values: 0x23 2x12}
      - {series: 'gpu_chunk_nodes{instance="b",chunked="true"}', values: 10x36}
      - {series: 'gpu_chunk_nodes{instance="b",chunked="false"}', values: 0x23 2x12}
      - {series: 'gpu_chunk_gpus{type="a100",state="free"}', values: 20x36}
      - {series: 'gpu_chunk_gpus{type="a100",state="allocated"}', values: 60x36}
      - {series: 'gpu_chunk_stranded_gpus{type="a100"}', values: 16x36}
      - {series: 'gpu_chunk_gpus{type="t4",state="free"}', values: 80x36}
      - {series: 'gpu_chunk_stranded_gpus{type="t4"}', values: 8x36}
      # The jobs of cluster b started before its chunks, and are ending.
      - {series: 'gpu_chunk_running_jobs{instance="a",aligned="false"}', values: 0x23 1x12}
      - {series: 'gpu_chunk_running_jobs{instance="b",aligned="false"}', values: 40-1x36}
    alert_rule_test:
      - {eval_time: 150m, alertname: GpuChunkMetricsMissing, exp_alerts: []}
      - eval_time: 210m
        alertname: GpuChunkMetricsMissing
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: gpu-chunk status writes no metrics, so no other alert of this group can fire.
      - eval_time: 150m
        alertname: GpuChunkLayoutsLost
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, chunked: "false"}
            exp_annotations:
              summary: Nodes that had chunks an hour ago show none. Run gpu-chunk check.
      - {eval_time: 30m, alertname: GpuChunkGpusStranded, exp_alerts: []}
      - eval_time: 150m
        alertname: GpuChunkGpusStranded
        exp_alerts:
          - exp_labels: {severity: warning, type: a100}
            exp_annotations:
              summary: 20% of the GPUs are free, but in no chunk that a waiting job needs.
      - eval_time: 150m
        alertname: GpuChunkJobsUnaligned
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, aligned: "false"}
            exp_annotations:
              summary: More running jobs hold GPUs that are no chunk than an hour ago.

  - interval: 5m
    input_series:
      - {series: 'gpu_chunk_drained_since_seconds{node="n1",gpu="3",reason="ECC"}', values: 0x900}
      - {series: 'gpu_chunk_drained_since_seconds{node="n2",gpu="0",reason="fan"}', values: 86400x900}
    alert_rule_test:
      - eval_time: 73h
        alertname: GpuChunkGpuDrainedLong
        exp_alerts:
          - exp_labels: {severity: info, node: n1, gpu: "3", reason: ECC}
            exp_annotations:
              summary: "GPU 3 of n1 has been drained for over three days: ECC"
