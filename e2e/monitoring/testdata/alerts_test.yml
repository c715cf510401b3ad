# For each rule, series that must fire it and series that must not.
rule_files: [../../../deploy/monitoring/alerts.yml]
tests:
  - interval: 30s
    input_series:
      - {series: 'up{job="attacca", instance="bad"}', values: 0x40}
      - {series: 'up{job="attacca", instance="good"}', values: 1x40}
      - {series: 'attacca_store_up{instance="bad"}', values: 0x40}
      - {series: 'attacca_store_up{instance="good"}', values: 1x40}
      - {series: 'attacca_commit_failures_total{instance="full"}', values: 0+1x40}
      - {series: 'attacca_commit_failures_total{instance="good"}', values: 3x40}
      - {series: 'attacca_commit_duration_seconds_bucket{instance="bad", le="2.5"}', values: 0x40}
      - {series: 'attacca_commit_duration_seconds_bucket{instance="bad", le="+Inf"}', values: 0+9x40}
      - {series: 'attacca_commit_duration_seconds_bucket{instance="good", le="0.5"}', values: 0+9x40}
      - {series: 'attacca_commit_duration_seconds_bucket{instance="good", le="+Inf"}', values: 0+9x40}
      - {series: 'attacca_deadline_lag_seconds_bucket{instance="bad", le="60"}', values: 0x40}
      - {series: 'attacca_deadline_lag_seconds_bucket{instance="bad", le="+Inf"}', values: 0+9x40}
      - {series: 'attacca_deadline_lag_seconds_bucket{instance="good", le="1"}', values: 0+9x40}
      - {series: 'attacca_deadline_lag_seconds_bucket{instance="good", le="+Inf"}', values: 0+9x40}
      - {series: 'attacca_http_requests_total{instance="bad", code="503"}', values: 0+9x40}
      - {series: 'attacca_http_requests_total{instance="good", code="404"}', values: 0+9x40}
      - {series: 'attacca_workflows_ended_total{workflow="bad", status="TIMED_OUT"}', values: 0+1x40}
      - {series: 'attacca_workflows_ended_total{workflow="good", status="FAILED"}', values: 0+1x40}
      - {series: 'attacca_workflows_ended_total{workflow="good", status="COMPLETED"}', values: 0+99x40}
      - {series: 'attacca_queue_oldest_seconds{task_type="bad"}', values: 1000x40}
      - {series: 'attacca_queue_oldest_seconds{task_type="paused"}', values: 1000x40}
      - {series: 'attacca_queue_paused{task_type="bad"}', values: 0x40}
      - {series: 'attacca_queue_paused{task_type="paused"}', values: 1x40}
      - {series: 'attacca_queue_last_poll_timestamp_seconds{task_type="bad"}', values: 0x40}
      - {series: 'attacca_queue_tasks{task_type="bad", state="ready"}', values: 5x40}
      - {series: 'attacca_queue_tasks{task_type="bad", state="held"}', values: 0x40}
      - {series: 'attacca_queue_last_poll_timestamp_seconds{task_type="busy"}', values: 0x40}
      - {series: 'attacca_queue_tasks{task_type="busy", state="ready"}', values: 5x40}
      - {series: 'attacca_queue_tasks{task_type="busy", state="held"}', values: 2x40}
      - {series: 'attacca_events_total{handler="bad", status="FAILED"}', values: 0+1x40}
      - {series: 'attacca_events_total{handler="good", status="SKIPPED"}', values: 0+1x40}
      - {series: 'attacca_callbacks_total{job="bad", result="given_up"}', values: 0+1x40}
      - {series: 'attacca_callbacks_total{job="good", result="retried"}', values: 0+1x40}
    promql_expr_test:
      - expr: sum without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {value: 1, labels: '{alertname="AttaccaNodeDown", job="attacca", instance="bad"}'}
          - {value: 1, labels: '{alertname="AttaccaStoreFailing", instance="bad"}'}
          - {value: 1, labels: '{alertname="AttaccaStoreFailing", instance="full"}'}
          - {value: 1, labels: '{alertname="AttaccaCommitsSlow", instance="bad"}'}
          - {value: 1, labels: '{alertname="AttaccaDeadlinesLate", instance="bad"}'}
          - {value: 1, labels: '{alertname="AttaccaRequestsFailing", instance="bad"}'}
          - {value: 1, labels: '{alertname="AttaccaWorkflowFailing", workflow="bad"}'}
          - {value: 1, labels: '{alertname="AttaccaQueueOld", task_type="bad"}'}
          - {value: 1, labels: '{alertname="AttaccaNoPoller", task_type="bad"}'}
          - {value: 1, labels: '{alertname="AttaccaHandlerFailing", handler="bad"}'}
          - {value: 1, labels: '{alertname="AttaccaCallbacksGivenUp", job="bad"}'}
