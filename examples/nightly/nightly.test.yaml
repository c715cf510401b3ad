workflow: nightly
mocks:
  nightly_split: {output: {items: [1, 2, 3]}}
  nightly_process: {output: {result: {sites: 3, kwh: 6}}}
  nightly_reduce: {output: {result: {sites: 3, kwh: 6}}}
tests:
  - name: gives each shard its sites and the night
    input: {param: {date: 2027-01-31}}
    expect:
      output: {result: {kwh: 6}}
      tasks:
        nightly_process: {inputs: [{param: {date: 2027-01-31}, items: [1, 2, 3]}]}
  - name: adds nothing up if a meter is broken
    mocks:
      nightly_process: {status: FAILED_WITH_TERMINAL_ERROR, reason: the meter of site 2 is broken}
    expect:
      status: FAILED
      tasks:
        nightly_reduce: {attempts: 0}
