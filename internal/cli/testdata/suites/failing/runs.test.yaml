workflow: order
tests:
  - name: differences
    mocks: {charge: {output: {total: 12345678901234567891}}}
    expect:
      output: {total: 12345678901234567890, lines: [1, "2"], totl: 1}
      path: [sum, charge]
      takes: 1h
      tasks:
        charge: {attempts: 2, input: {}}
        chrage: {attempts: 0}
  - name: an unexpected failure
    mocks: {charge: {status: FAILED_WITH_TERMINAL_ERROR, reason: declined}}
    expect: {tasks: {sum: {input: {a: 1}}}}
  - name: no mock
  - name: a misspelt mock
    mocks: {chagre: {}}
  - name: mocks that nothing takes
    mocks: {charge: {}, sum: {}, charge__2: {}, refund: {}}
  - name: the wrong sort of mock
    mocks: {charge: {response: {}}}
  - name: a misspelt workflow
    workflow: ordr
  - name: stuck
    workflow: review
  - name: a misspelt approval
    workflow: review
    steps: [{approve: {task: aks}}]
  - name: an answer that breaks the form
    workflow: review
    steps: [{approve: {task: ask}}]
  - name: an event without a handler
    workflow: review
    steps: [{event: {name: "conductor:x"}}]
