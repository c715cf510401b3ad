{name: flaky, retryCount: 2, retryLogic: EXPONENTIAL_BACKOFF, retryDelaySeconds: 60, responseTimeoutSeconds: 600, pollTimeoutSeconds: 900, timeoutPolicy: RETRY}
---
{name: one, tasks: [{name: flaky, taskReferenceName: a}], outputParameters: {got: "${a.output.v}"}}
---
{name: limited, timeoutSeconds: 86400, timeoutPolicy: TIME_OUT_WF, tasks: [{name: h, taskReferenceName: h, type: HUMAN}]}
---
{name: dated, tasks: [{name: w, taskReferenceName: w, type: WAIT, inputParameters: {until: "2020-03-01 00:00 UTC"}}]}
---
workflow: one
tests:
  - name: by attempt, with the delays of retries
    mocks: {a: [{reason: busy}, {status: FAILED}, {output: {v: 1}, takes: 5s}]}
    expect: {output: {got: 1.0}, takes: 3m5s, path: [a], tasks: {a: {attempts: 3}}}
  - name: the last mock repeats
    mocks: {flaky: {reason: busy}}
    expect: {status: FAILED, reason: busy, tasks: {a: {attempts: 3, status: FAILED, reason: busy}}}
  - name: a terminal error is not retried
    mocks: {a: {status: FAILED_WITH_TERMINAL_ERROR}}
    expect: {status: FAILED, takes: 0s}
  - name: a silent worker times out
    mocks: {a: [{status: IN_PROGRESS}, {output: {v: 2}}]}
    expect: {output: {got: 2}, takes: 11m}
  - name: a late result is not used
    mocks: {a: [{takes: 1h, output: {v: 1}}, {output: {v: 2}}]}
    expect: {output: {got: 2}, takes: 11m}
  - name: no worker polls
    mocks: {a: [{status: SCHEDULED}, {}]}
    expect: {takes: 16m}
  - name: nobody answers
    workflow: limited
    steps:
      - {after: 23h, expect: {status: RUNNING}}
    expect: {status: TIMED_OUT, takes: 1d}
  - name: no time passes for a run that should be open
    workflow: limited
    expect: {status: RUNNING, takes: 0s}
  - name: a date
    workflow: dated
    now: 2020-02-01T00:00:00Z
    expect: {takes: 29d}
  - name: a mock ends a timed wait
    workflow: dated
    now: 2020-02-01T00:00:00Z
    mocks: {w: {takes: 1h}}
    expect: {takes: 1h}
