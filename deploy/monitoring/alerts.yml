# Prometheus alert rules for Attacca. The thresholds are a start: fit them to your work.
groups:
  - name: attacca-server
    rules:
      - alert: AttaccaNodeDown
        expr: up{job="attacca"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"

      - alert: AttaccaStoreFailing
        expr: attacca_store_up == 0 or rate(attacca_commit_failures_total[1m]) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot read or write its store{{ with $labels.namespace }} in {{ . }}{{ end }}"

      - alert: AttaccaCommitsSlow
        expr: histogram_quantile(0.99, rate(attacca_commit_duration_seconds_bucket[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Commits take over 1 s on {{ $labels.instance }}{{ with $labels.namespace }} in {{ . }}{{ end }}"

      - alert: AttaccaDeadlinesLate
        expr: histogram_quantile(0.9, rate(attacca_deadline_lag_seconds_bucket[5m])) > 10
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Timeouts, retries and waits fire over 10 s late on {{ $labels.instance }}{{ with $labels.namespace }} in {{ . }}{{ end }}"

      - alert: AttaccaRequestsFailing
        expr: |
          sum by (job, instance) (rate(attacca_http_requests_total{code=~"5..|429"}[5m]))
            / sum by (job, instance) (rate(attacca_http_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} fails or sheds over 5% of its requests"

  - name: attacca-work
    rules:
      - alert: AttaccaWorkflowFailing
        expr: |
          sum by (job, namespace, workflow) (rate(attacca_workflows_ended_total{status=~"FAILED|TIMED_OUT"}[15m]))
            / sum by (job, namespace, workflow) (rate(attacca_workflows_ended_total[15m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over 10% of the runs of {{ $labels.workflow }} fail{{ with $labels.namespace }} in {{ . }}{{ end }}"

      - alert: AttaccaQueueOld
        expr: max by (job, namespace, task_type, domain) (attacca_queue_oldest_seconds > 900 unless attacca_queue_paused == 1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A {{ $labels.task_type }} task has been ready for over 15 minutes{{ with $labels.namespace }} in {{ . }}{{ end }}"

      - alert: AttaccaNoPoller
        expr: |
          max by (job, namespace, task_type, domain) (
            time() - attacca_queue_last_poll_timestamp_seconds > 120
              and ignoring (state) attacca_queue_tasks{state="ready"} > 0
              and ignoring (state) attacca_queue_tasks{state="held"} == 0
              unless attacca_queue_paused == 1
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.task_type }} tasks are ready, and no worker asks for them{{ with $labels.namespace }} in {{ . }}{{ end }}"

      - alert: AttaccaHandlerFailing
        expr: sum by (job, namespace, handler) (increase(attacca_events_total{status="FAILED"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "The event handler {{ $labels.handler }} has failed{{ with $labels.namespace }} in {{ . }}{{ end }}; see /api/event/log"

      - alert: AttaccaCallbacksGivenUp
        expr: sum by (job, namespace) (increase(attacca_callbacks_total{result="given_up"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A callback or alert was given up{{ with $labels.namespace }} in {{ . }}{{ end }}"
