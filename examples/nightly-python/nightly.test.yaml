workflow: python_nightly
mocks:
  python_nightly_split: {output: {items: [1, 2, 3]}}
  python_nightly_reduce: {output: {result: 6}}
tests:
  - name: tries a shard again, and then adds up
    partition: 2027-01-31
    mocks:
      python_nightly_process:
        - reason: the meters do not answer
        - output: {result: 6}
    expect:
      output: {result: 6}
      tasks:
        python_nightly_process: {attempts: 2, input: {items: [1, 2, 3]}}
  - name: adds nothing up if a meter is broken
    mocks:
      python_nightly_process: {status: FAILED_WITH_TERMINAL_ERROR, reason: the meter of site 2 is broken}
    expect:
      status: FAILED
      tasks:
        python_nightly_reduce: {attempts: 0}
